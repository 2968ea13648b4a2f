"""Writing a project's documents and labels to a file."""

import secrets
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.releases import release_documents
from annotations.documents.scheme_alignment import was_only_aligned
from annotations.documents.stored import (
    HAS_LABELS,
    StoredDocument,
    batches,
    document_ids,
    documents_by_id,
    read_chains,
    stored_parse,
)
from annotations.documents.uploads import passing_artefact
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.finished import run_row
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import PredictionRow, RunDocumentRow
from core.documents import Document, Pair, Split
from core.errors import InputError
from core.formats.registry import Format
from core.formats.writing import Export, output_format, write_documents
from core.labels.histories import has_histories, without_histories
from core.text.parses import Parse


@dataclass(frozen=True)
class Contents:
    """Gold, and with `judgements` everyone's labels and every decision. A `run` or a `release` takes its place.

    `split` and `documents` leave out the other documents, and `scored_by` those on which that run was not scored.
    """

    judgements: bool = False
    unlabelled: bool = False
    run: int | None = None
    release: int | None = None
    split: Split | None = None
    documents: Collection[int] | None = None
    scored_by: int | None = None


@dataclass(frozen=True)
class Download:
    token: str
    name: str
    left_out: list[str]


def export_project(
    member: Member, path: Path, format: str | None, contents: Contents, refuse_empty: bool = False
) -> list[str]:
    """Returns what the format could not hold."""
    target = output_format(path, format)
    with member.reading("adjudicator") as session:
        documents = _documents(session, member, contents, target)
        first = list(islice(documents, 1))
        if refuse_empty and not first:
            raise InputError(_why_empty(contents))
        return write_documents(chain(first, documents), path, format)


def file_name(format: str, contents: Contents) -> str:
    return ("labels" if contents.run is None else "predictions") + output_format(Path(), format).extension


def scratch_folder(member: Member) -> Path:
    """Returns a folder for an export that is sent at once. If the server is killed first, a deletion still finds it."""
    member.require("adjudicator")
    return member.workspace.artefacts.draft(artefact_key(member, "exports", f"sent-{secrets.token_hex(8)}"))


def prepare_download(member: Member, format: str, contents: Contents) -> Download:
    """Refuses to offer a file that holds nothing."""

    def write(path: Path) -> list[str]:
        left_out = export_project(member, path, format, contents, refuse_empty=True)
        if not path.stat().st_size:
            raise InputError("These documents have nothing that this format can hold. Choose another format.")
        return left_out

    return offer_download(member, file_name(format, contents), write)


def offer_download(member: Member, name: str, write: Callable[[Path], list[str] | None]) -> Download:
    """`write` makes the file, and may say what it left out. A person's new download replaces their last one."""
    member.require("adjudicator")
    artefacts = member.workspace.artefacts
    artefacts.delete(artefact_key(member, "exports", member.person.id))
    with passing_artefact(member, "exports", member.person.id) as key:
        left_out = write(artefacts.draft(key) / name)
        artefacts.publish(key)
    return Download(key.rpartition("/")[2], name, left_out or [])


def download_path(member: Member, token: str) -> Path:
    member.require("adjudicator")
    key = artefact_key(member, "exports", member.person.id, token)
    if not token.isalnum() or not member.workspace.artefacts.exists(key):
        raise InputError("This download has been replaced by a later one. Prepare it again.")
    return next(member.workspace.artefacts.fetch(key).iterdir())


def _documents(session: Session, member: Member, contents: Contents, target: Format) -> Iterator[Export]:
    """Heads come from the stored parses, and a run's predictions are written in the tokens that gold is written in."""

    def parse(document_id: int, document: Document) -> Parse | None:
        return stored_parse(session, document_id, document) if "heads" in target.holds else None

    if contents.release is not None:
        named = select(DocumentRow.name, DocumentRow.id).filter_by(project_id=member.project_id)
        ids = dict(session.exec(named).all())
        for document in release_documents(member, contents.release):
            if contents.split in (None, document.split) and document.id in ids:
                yield Export(document, parse(ids[document.id], document))
        return
    needs_review = campaign_of(session, member.project_id).needs_review
    judgements = contents.judgements or ("judgements" in target.holds and "chains" not in target.holds)
    gold = partial(_exported, needs_review=needs_review, judgements=judgements, has_chains="chains" in target.holds)
    for batch in batches(_chosen_ids(session, member, contents)):
        for stored in documents_by_id(session, batch, every_version=judgements):
            if contents.run is None:
                yield Export(gold(stored), parse(stored.id, stored.imported))
            else:
                key = gold(stored) if target.counts_tokens else None
                yield Export(_predicted(session, stored, contents.run), parse(stored.id, stored.imported), key)


def _chosen_ids(session: Session, member: Member, contents: Contents) -> list[int]:
    """In import order, so that a run's file and the gold for it line up."""
    conditions: list[ColumnElement[bool]] = []
    if (run_id := contents.scored_by if contents.run is None else contents.run) is not None:
        scored = select(RunDocumentRow.document_id).filter_by(run_id=run_row(session, member, run_id).id)
        conditions.append(col(DocumentRow.id).in_(scored))
    elif not contents.unlabelled:
        conditions.append(HAS_LABELS)
    if contents.split:
        conditions.append(col(DocumentRow.split) == contents.split)
    ids = document_ids(session, member.project_id, *conditions)
    return ids if contents.documents is None else sorted(set(ids).intersection(contents.documents))


def _why_empty(contents: Contents) -> str:
    if contents.unlabelled or (contents.run, contents.release, contents.scored_by) != (None, None, None):
        return "There is no document in this choice, so no file was made."
    return "None of these documents has labels yet, so no file was made. You can export the unlabelled documents."


def _exported(stored: StoredDocument, needs_review: bool, judgements: bool, has_chains: bool) -> Document:
    """A document that nobody has worked on leaves as it came, unless only derived pairs can carry its labels."""
    document = gold_document(stored, needs_review)
    if has_chains and not has_histories(document):
        document = replace(document, pairs=stored.imported.pairs)
    elif has_chains and not judgements and was_only_aligned(document):
        given = {pair.spans for pair in stored.imported.pairs}
        document = replace(document, pairs=tuple(pair for pair in document.pairs if pair.spans in given))
    return document if judgements else without_histories(document)


def _predicted(session: Session, stored: StoredDocument, run_id: int) -> Document:
    scored = select(PredictionRow).filter_by(run_id=run_id, document_id=stored.id)
    rows = session.exec(scored.where(col(PredictionRow.split).is_not(None)).order_by(col(PredictionRow.id)))
    pairs = tuple(Pair(*row.spans, row.label, row.probability) for row in rows)
    records = session.get_one(RunDocumentRow, (run_id, stored.id)).chains
    chains = None if records is None else read_chains(records, stored.imported.text)
    return replace(stored.imported, chains=chains, pairs=pairs, split=stored.split)
