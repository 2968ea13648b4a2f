"""Starting imports, and the list of those that have finished."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePath
from typing import Any

from sqlmodel import Session, col, func, select

from annotations.documents.uploads import Upload, explained_full_disk, file_folder, file_name, save, stage
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.typed_text import required
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.formats.previews import Preview, guarded_preview

Columns = dict[str, str | None]


@dataclass(frozen=True)
class Corpus:
    """`notes` are the warnings and skipped rows of its import."""

    id: int
    name: str
    documents: int
    notes: list[str]
    imported: float


def preview_upload(member: Member, upload: Upload, options: ReadOptions, beside: Sequence[Upload] = ()) -> Preview:
    """Of the files `beside` it, those that can be its other half are read too: brat's labels, or long tweets' texts."""
    member.require("admin")
    files = [upload, *(other for other in beside if other is not upload and _belong_together(upload, other))]
    key, artefacts = artefact_key(member, "uploads", secrets.token_hex(8)), member.workspace.artefacts
    try:
        with explained_full_disk():
            paths = [save(file, file_folder(artefacts.draft(key), number)) for number, file in enumerate(files)]
        return guarded_preview(paths, options)
    finally:
        artefacts.delete(key)


def start_import(
    member: Member,
    uploads: Iterable[Upload],
    options: ReadOptions,
    splits: Upload | None,
    for_labelling: bool,
    columns: Sequence[Columns] = (),
) -> int:
    """Documents that are not `for_labelling` only feed knowledge mining. `columns` has each file's own choices."""
    arguments = import_arguments(member, list(uploads), options, splits) | {"columns": list(columns)}
    return _submit(member, "import", f"Import {arguments['name']}", for_labelling=for_labelling, **arguments)


def import_arguments(
    member: Member, uploads: Sequence[Upload], options: ReadOptions, splits: Upload | None = None
) -> dict[str, Any]:
    """Stages the files, and returns what a job needs to import them."""
    name = ", ".join(map(file_name, uploads))[:200]
    plain = {option: value for option, value in asdict(options).items() if option != "splits"}
    return {"upload": stage(member, uploads, splits), "options": plain, "name": name}


def start_run_import(member: Member, uploads: Sequence[Upload], name: str) -> int:
    """Imports another system's predictions, as a run."""
    name = required(name, "a name for the run")
    if not uploads:
        raise InputError("Choose a file of predictions.")
    return _submit(member, "import_run", f"Import the run {name}", upload=stage(member, uploads), name=name)


def list_corpora(member: Member) -> list[Corpus]:
    with member.reading("adjudicator") as session:
        count = select(func.count()).where(DocumentRow.corpus_id == CorpusRow.id).scalar_subquery()
        finished = select(CorpusRow, count).where(
            CorpusRow.project_id == member.project_id, col(CorpusRow.report).is_not(None)
        )
        rows = session.exec(finished.order_by(col(CorpusRow.id).desc()))
        return [Corpus(row.id, row.name, size, (row.report or {})["notes"], row.updated) for row, size in rows]


def rename_corpus(member: Member, corpus_id: int, name: str) -> None:
    name = required(name, "a name for the import")
    with member.writing("admin") as session:
        corpus_row(session, member, corpus_id).name = name


def corpus_row(session: Session, member: Member, corpus_id: int) -> CorpusRow:
    corpus = session.get(CorpusRow, corpus_id)
    if corpus is None or corpus.project_id != member.project_id or corpus.report is None:
        raise InputError("That import is no longer in this project.")
    return corpus


def _belong_together(one: Upload, other: Upload) -> bool:
    first, second = (PurePath(file_name(upload).lower()) for upload in (one, other))
    suffixes = {first.suffix, second.suffix}
    return suffixes == {".js"} or (suffixes == {".txt", ".ann"} and first.stem == second.stem)


def _submit(member: Member, kind: str, title: str, **arguments: Any) -> int:
    """An upload can leave the disk too full for its job's row. No job would then ever delete it."""
    try:
        return submit(member, "admin", kind, title, **arguments)
    except BaseException:
        member.workspace.artefacts.delete(arguments["upload"])
        raise
