"""Importing documents: check them all, then parse and store them out of sight, then show them in one step."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, delete, select, update

from annotations.campaigns.campaign import campaign_of, refresh_open, reset_priorities
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.documents.imports import staged
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.workspace import StorageError
from annotations.worker.claims import Claim
from annotations.worker.storing import prepare_all, store
from core.cluster import spread
from core.documents import SPLITS, Document
from core.errors import InputError
from core.formats.io.report import Tally
from core.formats.io.values import text_digest
from core.formats.reading import ReadOptions, Report, read_documents

OnProgress = Callable[[str, float | None], None]

# Short transactions, so that annotators never wait for an import.
_CHUNK = 20
_ABANDONED_SECONDS = 3600


@dataclass
class Imported:
    added: int = 0
    already_there: int = 0
    pairs: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        said = f"Imported {self.added:,} documents with {self.pairs:,} pairs."
        said += f" {self.already_there:,} were already in the project." * bool(self.already_there)
        return said + f" Skipped {self.skipped:,} bad rows." * bool(self.skipped)


def import_upload(claim: Claim, upload: str, options: dict[str, Any], name: str, for_labelling: bool) -> str:
    paths, reading = staged(claim.member, upload, options)
    imported = import_files(claim.member, paths, reading, name, for_labelling, claim.report, claim.id)
    return "\n".join([imported.summary, *imported.notes[:10]])


def import_files(
    member: Member,
    paths: list[Path],
    options: ReadOptions,
    name: str,
    for_labelling: bool,
    on_progress: OnProgress,
    job_id: int | None = None,
) -> Imported:
    """Reads the files twice: a bad row then stops the import in seconds, before any parsing, and memory stays level."""
    report, imported = Report(), Imported()
    new = _new_names(member, read_documents(paths, options, report), options.skip_bad_rows, imported, on_progress)
    imported.skipped += report.bad_row_count
    imported.notes += [*report.warnings, *(f"Skipped {row}" for row in report.bad_rows)]
    if new:
        documents = (document for document in read_documents(paths, options) if document.id in new)
        store_corpus(member, name, documents, len(new), for_labelling, imported, on_progress, job_id)
    return imported


def store_corpus(
    member: Member,
    name: str,
    documents: Iterable[Document],
    total: int,
    for_labelling: bool,
    imported: Imported,
    on_progress: OnProgress,
    job_id: int | None = None,
) -> None:
    corpus = _begin_corpus(member, name, job_id)
    ours = col(CorpusRow.id) == corpus.id
    try:
        for chunk in _chunks(spread(prepare_all, documents, member.workspace.settings.cluster)):
            with member.writing("admin") as session:
                for item in chunk:
                    store(session, corpus.id, item, for_labelling)
                session.exec(update(CorpusRow).where(ours).values(updated=time.time()))
            refresh_summaries(member, corpus.id)
            imported.added += len(chunk)
            imported.pairs += sum(len(item.pairs) for item in chunk)
            on_progress(f"Parsed {imported.added:,} of {total:,} documents", imported.added / total)
        with member.writing("admin") as session:
            _publish(session, member.project_id, corpus.id)
            session.exec(update(CorpusRow).where(ours).values(report={"notes": imported.notes}))
    except BaseException:
        with suppress(StorageError), member.writing("admin") as session:
            session.exec(delete(CorpusRow).where(ours, col(CorpusRow.report).is_(None)))
        raise
    refresh_summaries(member)
    refresh_suggestions(member)


def _begin_corpus(member: Member, name: str, job_id: int | None) -> CorpusRow:
    """Drops what a dead worker had stored for this job, and any import that was abandoned long ago."""
    abandoned = col(CorpusRow.updated) < time.time() - _ABANDONED_SECONDS
    if job_id is not None:
        abandoned |= col(CorpusRow.job_id) == job_id
    with member.writing("admin") as session:
        session.exec(delete(CorpusRow).where(col(CorpusRow.report).is_(None), abandoned))
        session.add(corpus := CorpusRow(project_id=member.project_id, name=name, job_id=job_id))
    return corpus


def _chunks(items: Iterator[Any]) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(items, _CHUNK)), [])


def _new_names(
    member: Member, documents: Iterable[Document], skip: bool, imported: Imported, on_progress: OnProgress
) -> set[str]:
    """The ids that the project does not have yet."""
    with member.reading("admin") as session:
        stored = select(DocumentRow.name, DocumentRow.text_hash, DocumentRow.came_labelled)
        rows = session.exec(stored.where(DocumentRow.project_id == member.project_id)).all()
    known = {name: (text_hash, came_labelled) for name, text_hash, came_labelled in rows}
    texts = {text_hash for text_hash, _ in known.values()}
    new, odd = set(), Tally()
    for number, document in enumerate(documents):
        on_progress(f"Checked {number:,} documents", None)
        digest = text_digest(document.text)
        if document.id not in known:
            new.add(document.id)
            odd.add("Documents that repeat a text already in the project, all kept", document.id, digest in texts)
        elif known[document.id][0] == digest:
            imported.already_there += 1
            gained = document.is_labelled and not known[document.id][1]
            odd.add("Documents already in the project, so their labels in this file were not read", document.id, gained)
        elif skip:
            imported.skipped += 1
            odd.add("Skipped, because the project has that id with another text", document.id)
        else:
            raise InputError(
                f"The project already has the id {document.id!r}, with another text. Nothing was imported. Change the "
                "ids, choose no id column (--id-column ''), or choose to skip bad rows (--skip-bad-rows)."
            )
    imported.notes += odd.lines()
    return new


def _publish(session: Session, project_id: int, corpus_id: int) -> None:
    arriving = col(DocumentRow.corpus_id) == corpus_id
    names = select(DocumentRow.name).where(DocumentRow.project_id == project_id)
    session.exec(delete(DocumentRow).where(arriving, col(DocumentRow.name).in_(names)))  # An import ran beside ours.
    session.exec(update(DocumentRow).where(arriving).values(project_id=project_id))
    _follow_given_splits(session, project_id)
    campaign = campaign_of(session, project_id)
    reset_priorities(session, campaign, arriving)
    refresh_open(session, campaign, arriving)


def _follow_given_splits(session: Session, project_id: int) -> None:
    """A split that we chose gives way to one that a file gave to the same text or conversation, test before train."""
    ours = col(DocumentRow.project_id) == project_id
    for link in (col(DocumentRow.text_hash), col(DocumentRow.conversation)):
        for split in SPLITS:
            given = select(link).where(ours, col(DocumentRow.split_given), DocumentRow.split == split)
            chosen = update(DocumentRow).where(ours, ~col(DocumentRow.split_given), link.in_(given))
            session.exec(chosen.values(split=split).execution_options(synchronize_session=False))
