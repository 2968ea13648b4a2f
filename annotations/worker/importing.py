"""Importing documents: check them all, then parse and store them out of sight, then show them in one step."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, delete, select, update

from annotations.campaigns.campaign import campaign_of, refresh_open, reset_priorities
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.documents.differences import Differences, compare, keep_offer
from annotations.documents.imports import Columns
from annotations.documents.search import index_documents
from annotations.documents.stored import documents_by_id
from annotations.documents.uploads import staged
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.workspace import StorageError
from annotations.wording import counted
from annotations.worker.claims import Claim
from annotations.worker.storing import prepare_all, store
from annotations.worker.updating import update_documents
from core.cluster import spread
from core.documents import SPLITS, Document
from core.errors import InputError
from core.formats.io.problems import Tally
from core.formats.io.values import text_digest
from core.formats.reading import ReadOptions, Report, read_documents
from core.formats.typed_digests import typed_digest

OnProgress = Callable[[str, float | None], None]

# Short transactions, so that annotators never wait for an import.
_CHUNK = 20
_CHECKED_TOGETHER = 200
_ABANDONED_SECONDS = 3600
_SHIFTED = "Known documents whose text is spaced differently here, so that their labels could not be read"


@dataclass
class Imported:
    """`differences` are about documents that the project already had. `updated` counts those that took them on."""

    added: int = 0
    already_there: int = 0
    updated: int = 0
    pairs: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    differences: Differences = field(default_factory=Differences)

    @property
    def summary(self) -> str:
        sentences = []
        if self.added:
            with_pairs = f" with {counted(self.pairs, 'pair')}" if self.pairs else ""
            sentences.append(f"Imported {counted(self.added, 'document')}{with_pairs}.")
        if self.updated:
            sentences.append(f"Updated {counted(self.updated, 'document')}.")
        elif differing := len(self.differences.names):
            parts = ", ".join(self.differences.parts)
            sentences.append(f"The file differs from the project on {counted(differing, 'known document')}: {parts}.")
        if same := self.already_there - len(self.differences.names):
            sentences.append(f"The project already had {counted(same, 'document')} just as the file has.")
        if self.skipped:
            sentences.append(f"Skipped {counted(self.skipped, 'bad row')}.")
        return " ".join(sentences)


def import_upload(
    claim: Claim,
    upload: str,
    options: dict[str, Any],
    name: str,
    for_labelling: bool,
    columns: Sequence[Columns] = (),
    update_known: bool = False,
) -> str:
    paths, reading = staged(claim.member, upload, options)
    reading = replace(
        reading, file_columns={str(path): roles for path, roles in zip(paths, columns, strict=False) if roles}
    )
    imported = import_files(claim.member, paths, reading, name, for_labelling, claim.report, claim.id, update_known)
    if imported.differences.names and not update_known:
        differing = _named(paths, reading, imported.differences.names)
        claim.keep(keep_offer(claim.member, name, imported.differences, differing))
    return "\n".join([imported.summary, *imported.notes[:10]])


def import_files(
    member: Member,
    paths: list[Path],
    options: ReadOptions,
    name: str,
    for_labelling: bool,
    on_progress: OnProgress,
    job_id: int | None = None,
    update_known: bool = False,
) -> Imported:
    """Reads the files twice: a bad row then stops the import in seconds, before any parsing, and memory stays level.

    With `update_known`, known documents take on the file's labels, domain, split and columns.
    """
    report, imported = Report(), Imported()
    new = _check(member, read_documents(paths, options, report), options.skip_bad_rows, imported, on_progress)
    imported.skipped += report.bad_row_count
    imported.notes += [*report.warnings, *(f"Skipped {row}" for row in report.bad_rows)]
    if new:
        documents = _named(paths, options, new)
        store_corpus(member, name, documents, len(new), for_labelling, imported, on_progress, job_id)
    if update_known and (differing := imported.differences.names):
        for chunk in _chunks(_named(paths, options, differing)):
            imported.updated += update_documents(member, chunk)
            on_progress(f"Updated {imported.updated:,} of {len(differing):,}", imported.updated / len(differing))
        with member.writing("admin") as session:
            _follow_given_splits(session, member.project_id)
        refresh_summaries(member)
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
                _still_arriving(session, corpus.id).updated = time.time()
                for item in chunk:
                    store(session, corpus.id, item, for_labelling)
                latest = select(DocumentRow.id).filter_by(corpus_id=corpus.id).order_by(col(DocumentRow.id).desc())
                ids = sorted(session.exec(latest.limit(len(chunk))))
                index_documents(session, corpus.id, {key: item.document for key, item in zip(ids, chunk, strict=True)})
            refresh_summaries(member, corpus.id)
            imported.added += len(chunk)
            imported.pairs += sum(len(item.pairs) for item in chunk)
            on_progress(f"Parsed {imported.added:,} of {total:,} documents", imported.added / total)
        with member.writing("admin") as session:
            _still_arriving(session, corpus.id).report = {"notes": imported.notes}
            _publish(session, member.project_id, corpus.id)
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


def _still_arriving(session: Session, corpus_id: int) -> CorpusRow:
    """A deletion drops unfinished imports, which may hold what it deletes. It waits for jobs, but not for commands."""
    corpus = session.get(CorpusRow, corpus_id)
    if corpus is None:
        raise InputError("Someone deleted data from the project meanwhile, so nothing was imported. Import it again.")
    return corpus


def _chunks(items: Iterator[Any], size: int = _CHUNK) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(items, size)), [])


def _named(paths: list[Path], options: ReadOptions, names: set[str]) -> Iterator[Document]:
    return (document for document in read_documents(paths, options) if document.id in names)


def _check(
    member: Member, documents: Iterator[Document], skip: bool, imported: Imported, on_progress: OnProgress
) -> set[str]:
    """Compares the documents that the project has, and returns the ids of the others."""
    with member.reading("admin") as session:
        stored = select(DocumentRow.name, DocumentRow.id, DocumentRow.text_hash)
        rows = session.exec(stored.where(DocumentRow.project_id == member.project_id)).all()
    known = {name: (key, text_hash) for name, key, text_hash in rows}
    texts = {text_hash for _, text_hash in known.values()}
    new, odd, checked = set(), Tally(), 0
    for chunk in _chunks(documents, _CHECKED_TOGETHER):
        on_progress(f"Checked {checked:,} documents", None)
        checked += len(chunk)
        again = {}
        for document in chunk:
            digest = typed_digest(document)
            if document.id not in known:
                new.add(document.id)
                odd.add("Documents that repeat a text already in the project, all kept", document.id, digest in texts)
            elif known[document.id][1] == digest or _has_text(member, known[document.id][0], document.text):
                again[known[document.id][0]] = document
            elif skip:
                imported.skipped += 1
                odd.add("Skipped, because the project has that id with another text", document.id)
            else:
                raise InputError(
                    f"The project already has the id {document.id!r}, with another text. Nothing was imported. Change "
                    "the ids, choose no id column (--id-column ''), or choose to skip bad rows (--skip-bad-rows)."
                )
        imported.already_there += len(again)
        with member.reading("admin") as session:
            for before in documents_by_id(session, list(again)) if again else ():
                after = again[before.id]
                imported.differences.add(compare(before, after))
                is_shifted = after.is_labelled and after.text != before.imported.text
                odd.add(_SHIFTED, after.id, is_shifted)
    imported.notes += odd.lines()
    return new


def _has_text(member: Member, document_id: int, text: str) -> bool:
    """A stored hash is of the text as it was typed, while an export coming back has the text as it was decoded."""
    with member.reading("admin") as session:
        record = session.exec(select(DocumentRow.record).filter_by(id=document_id)).first()
    return record is not None and text_digest(record["text"]) == text_digest(text)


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
