"""The job that finds opinions, after importing the reviews if they are new."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlmodel import col, select

from annotations.documents.imports import staged
from annotations.documents.stored import stored_parse
from annotations.runs.finished import run_row
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.surveys import store_survey
from annotations.worker.claims import Claim
from annotations.worker.importing import import_files
from annotations.worker.predicting import run_resolver
from core.errors import InputError
from core.formats.io.values import text_digest
from core.formats.native import from_record
from core.formats.reading import read_documents
from core.models.resolving import RULES_TITLE, Parsed, resolve_parsed
from core.opinions.extraction import find_opinions


def survey(
    claim: Claim,
    run_id: int | None,
    corpus_id: int | None = None,
    arriving: dict[str, Any] | None = None,
    product_column: str | None = None,
) -> str:
    member, notes = claim.member, list[str]()
    source, keys = _import(claim, notes, **arriving) if arriving else _choose(claim, corpus_id)
    if not keys:
        raise InputError("There are no documents to read. Upload some reviews.")
    resolver, title = None, RULES_TITLE
    if run_id is not None:
        claim.report("Loading the model")
        resolver = run_resolver(member, run_id)
        with member.reading("adjudicator") as session:
            title = f"the project's model, run {run_id} ({run_row(session, member, run_id).name})"
    findings = find_opinions(resolve_parsed(resolver, _parsed(claim, keys)), product_column)
    store_survey(member, claim.id, source, title, findings)
    return "\n".join([findings.summary, *notes[:10]])


def _import(claim: Claim, notes: list[str], upload: str, options: dict[str, Any], name: str) -> tuple[str, list[int]]:
    """The file's documents, also those that an earlier import brought."""
    member = claim.member
    paths, reading = staged(member, upload, options)
    notes += import_files(member, paths, reading, name, False, claim.report, claim.id).notes
    wanted = {(document.id, text_digest(document.text)) for document in read_documents(paths, reading)}
    ours = select(DocumentRow.id, DocumentRow.name, DocumentRow.text_hash).filter_by(project_id=member.project_id)
    with member.reading("adjudicator") as session:
        return name, sorted(key for key, *identity in session.exec(ours) if tuple(identity) in wanted)


def _choose(claim: Claim, corpus_id: int | None) -> tuple[str, Sequence[int]]:
    ours = select(DocumentRow.id).filter_by(project_id=claim.member.project_id).order_by(col(DocumentRow.id))
    with claim.member.reading("adjudicator") as session:
        keys = session.exec(ours if corpus_id is None else ours.filter_by(corpus_id=corpus_id)).all()
        source = session.get_one(CorpusRow, corpus_id).name if corpus_id and keys else "all the project's documents"
    return source, keys


def _parsed(claim: Claim, keys: Sequence[int]) -> Iterator[Parsed]:
    with claim.member.reading("adjudicator") as session:
        for number, key in enumerate(keys):
            claim.report(f"Read the opinions of {number:,} of {len(keys):,} documents", number / len(keys))
            document = from_record(session.exec(select(DocumentRow.record).filter_by(id=key)).one())
            yield document, stored_parse(session, key, document)
