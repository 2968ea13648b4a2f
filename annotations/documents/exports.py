"""Writing a project's documents and labels to a file."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sqlmodel import Session, col, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import HAS_LABELS, StoredDocument, read_chains, stored_documents
from annotations.labelling.gold import gold_document, has_histories, without_histories
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.finished import run_row
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import PredictionRow, RunDocumentRow
from core.documents import Document, Pair
from core.errors import InputError
from core.formats.writing import output_format, write_documents


@dataclass(frozen=True)
class Contents:
    """Gold, and with `judgements` everyone's labels and every decision. With a `run`, its predictions instead."""

    judgements: bool = False
    unlabelled: bool = False
    run: int | None = None


@dataclass(frozen=True)
class Download:
    token: str
    name: str
    left_out: list[str]


def export_project(member: Member, path: Path, format: str | None, contents: Contents) -> list[str]:
    """Returns what the format could not hold."""
    holds = output_format(path, format).holds
    with member.reading("adjudicator") as session:
        if contents.run is not None:
            return write_documents(_predicted(session, member, contents.run), path, format)
        needs_review = campaign_of(session, member.project_id).needs_review
        stored = stored_documents(session, member.project_id, *[HAS_LABELS] * (not contents.unlabelled))
        judgements = contents.judgements or ("judgements" in holds and "chains" not in holds)
        documents = (_exported(item, needs_review, judgements, "chains" in holds) for item in stored)
        return write_documents(documents, path, format)


def file_name(format: str, contents: Contents) -> str:
    return ("labels" if contents.run is None else "predictions") + output_format(Path(), format).extension


def scratch_folder(member: Member) -> Path:
    """Returns a folder for an export that is sent at once. If the server is killed first, a deletion still finds it."""
    member.require("adjudicator")
    return member.workspace.artefacts.draft(artefact_key(member, "exports", f"sent-{secrets.token_hex(8)}"))


def prepare_download(member: Member, format: str, contents: Contents) -> Download:
    name = ("labels" if contents.run is None else "predictions") + output_format(Path(), format).extension
    return offer_download(member, name, lambda path: export_project(member, path, format, contents))


def offer_download(member: Member, name: str, write: Callable[[Path], list[str] | None]) -> Download:
    """`write` makes the file, and may say what it left out. A person's new download replaces their last one."""
    member.require("adjudicator")
    artefacts, token = member.workspace.artefacts, secrets.token_hex(8)
    artefacts.delete(artefact_key(member, "exports", member.person.id))
    key = artefact_key(member, "exports", member.person.id, token)
    left_out = write(artefacts.draft(key) / name)
    artefacts.publish(key)
    return Download(token, name, left_out or [])


def download_path(member: Member, token: str) -> Path:
    member.require("adjudicator")
    key = artefact_key(member, "exports", member.person.id, token)
    if not token.isalnum() or not member.workspace.artefacts.exists(key):
        raise InputError("This download has been replaced by a later one. Prepare it again.")
    return next(member.workspace.artefacts.fetch(key).iterdir())


def _exported(stored: StoredDocument, needs_review: bool, judgements: bool, has_chains: bool) -> Document:
    """A document that nobody has worked on leaves as it came, unless only derived pairs can carry its labels."""
    document = gold_document(stored, needs_review)
    if has_chains and not has_histories(document):
        document = replace(document, pairs=stored.imported.pairs)
    return document if judgements else without_histories(document)


def _predicted(session: Session, member: Member, run_id: int) -> Iterator[Document]:
    scored = (PredictionRow.run_id == run_row(session, member, run_id).id, col(PredictionRow.split).is_not(None))
    was_scored = col(DocumentRow.id).in_(select(RunDocumentRow.document_id).where(RunDocumentRow.run_id == run_id))
    for stored in stored_documents(session, member.project_id, was_scored):
        rows = session.exec(
            select(PredictionRow).where(*scored, PredictionRow.document_id == stored.id).order_by(col(PredictionRow.id))
        )
        pairs = tuple(Pair(*row.spans, row.label, row.probability) for row in rows)
        records = session.get_one(RunDocumentRow, (run_id, stored.id)).chains
        chains = None if records is None else read_chains(records, stored.imported.text)
        yield replace(stored.imported, chains=chains, pairs=pairs, split=stored.split)
