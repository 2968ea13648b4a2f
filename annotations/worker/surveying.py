"""The job that finds opinions. An upload is read as the file has it, whatever the project already holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from annotations.documents.stored import stored_parse
from annotations.documents.uploads import staged
from annotations.people.rights import Member
from annotations.runs.choices import Choice
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.surveys.stored import name_when_taken, store_survey
from annotations.worker.claims import Claim
from annotations.worker.importing import Imported, store_corpus
from annotations.worker.models import project_model
from core.documents import Document
from core.errors import InputError
from core.formats.io.problems import Report
from core.formats.io.values import text_digest
from core.formats.native import from_record
from core.formats.reading import read_documents
from core.models.contract import Parsed
from core.opinions.finding_opinions import read_opinions
from core.opinions.products import NoProductsError, product_field
from core.text.parses import Parse
from core.text.parsing import parse_document

_NOTES_SHOWN = 10


class _Chosen(NamedTuple):
    """`keys` are the stored documents. For an upload, `documents` are the file's, in the same order."""

    source: str
    keys: Sequence[int]
    documents: Sequence[Document] = ()
    notes: Sequence[str] = ()


def survey(
    claim: Claim,
    run_id: Choice | None,
    corpus_id: int | None = None,
    arriving: dict[str, Any] | None = None,
    product_column: str | None = None,
    product_kind: str | None = None,
    name: str | None = None,
) -> str:
    chosen = _uploaded(claim, product_column, **arriving) if arriving else _stored(claim.member, corpus_id)
    if not chosen.keys:
        raise InputError("There are no documents to read. Upload some reviews.")
    claim.report("Loading the model")
    model, title, notice = project_model(claim.member, run_id)
    findings = read_opinions(model, _parsed(claim, chosen, product_kind), product_column)
    store_survey(
        claim.member, claim.id, chosen.source, findings.method(title), findings, name, product_column, product_kind
    )
    return "\n".join(filter(None, [findings.summary, notice, *chosen.notes[:_NOTES_SHOWN]]))


def _uploaded(claim: Claim, product_column: str | None, upload: str, options: dict[str, Any], name: str) -> _Chosen:
    """Add to the project the reviews that it lacks."""
    member, report = claim.member, Report()
    documents = list(read_documents(*staged(member, upload, options), report))
    if product_column and not any(product_field(document, product_column) for document in documents):
        raise NoProductsError(product_column)
    notes = [*report.warnings, *(f"Skipped {row}" for row in report.bad_rows)]
    known, names = _known(member), []
    for document in documents:
        digest = text_digest(document.text)
        is_taken = document.id in known and known[document.id][1] != digest
        names.append(name_when_taken(document.id, digest) if is_taken else document.id)
    if new := [
        replace(document, id=free) for document, free in zip(documents, names, strict=True) if free not in known
    ]:
        store_corpus(member, name, new, len(new), False, Imported(notes=notes), claim.report, claim.id)
        known = _known(member)
    return _Chosen(name, [known[stored_as][0] for stored_as in names], documents, notes)


def _known(member: Member) -> dict[str, tuple[int, str]]:
    ours = select(DocumentRow.name, DocumentRow.id, DocumentRow.text_hash).filter_by(project_id=member.project_id)
    with member.reading("admin") as session:
        return {name: (key, digest) for name, key, digest in session.exec(ours)}


def _stored(member: Member, corpus_id: int | None) -> _Chosen:
    ours = select(DocumentRow.id).filter_by(project_id=member.project_id).order_by(col(DocumentRow.id))
    with member.reading("adjudicator") as session:
        keys = session.exec(ours if corpus_id is None else ours.filter_by(corpus_id=corpus_id)).all()
        source = session.get_one(CorpusRow, corpus_id).name if corpus_id and keys else "all the project's documents"
    return _Chosen(source, keys)


def _parsed(claim: Claim, chosen: _Chosen, product_kind: str | None) -> Iterator[Parsed]:
    with claim.member.reading("adjudicator") as session:
        for number, key in enumerate(chosen.keys):
            claim.report(f"Read {number:,} of {len(chosen.keys):,} reviews", number / len(chosen.keys))
            stored = from_record(session.exec(select(DocumentRow.record).filter_by(id=key)).one())
            document = chosen.documents[number] if chosen.documents else stored
            if product_kind:  # The file's own domain stays a column to break down by.
                document = replace(document, domain=product_kind, extra={"domain": document.domain, **document.extra})
            yield document, _parse_of(session, key, stored, document)


def _parse_of(session: Session, key: int, stored: Document, document: Document) -> Parse:
    """The project may hold the review with other spacing, or cut into a corpus's own tokens."""
    if all(getattr(stored, part) == getattr(document, part) for part in ("text", "turns", "tokens", "sentences")):
        return stored_parse(session, key, stored)
    return parse_document(document)
