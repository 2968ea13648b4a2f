"""Uploads, the jobs that import them, and what has been imported."""

import secrets
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from sqlmodel import col, func, select

from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.typed_text import required
from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.reading import Preview, ReadOptions, preview


class Upload(Protocol):
    @property
    def name(self) -> str: ...

    def seek(self, offset: int, /) -> int: ...

    def read(self, size: int = -1, /) -> bytes: ...


@dataclass(frozen=True)
class Corpus:
    """`notes` are the warnings and skipped rows of its import."""

    id: int
    name: str
    documents: int
    notes: list[str]
    imported: float


def preview_upload(member: Member, upload: Upload, options: ReadOptions) -> Preview:
    member.require("admin")
    with TemporaryDirectory() as folder:
        return preview(_save(upload, Path(folder)), options)


def start_import(
    member: Member, uploads: Iterable[Upload], options: ReadOptions, splits: Upload | None, for_labelling: bool
) -> int:
    """Documents that are not `for_labelling` only feed knowledge mining."""
    arguments = import_arguments(member, list(uploads), options, splits)
    return submit(member, "admin", "import", f"Import {arguments['name']}", for_labelling=for_labelling, **arguments)


def import_arguments(
    member: Member, uploads: Sequence[Upload], options: ReadOptions, splits: Upload | None = None
) -> dict[str, Any]:
    """Stages the files, and returns what a job needs to import them."""
    name = ", ".join(_file_name(upload) for upload in uploads)[:200]
    return {"upload": stage(member, uploads, splits), "options": _plain(options), "name": name}


def start_run_import(member: Member, uploads: Sequence[Upload], name: str) -> int:
    """Another system's predictions, as a run."""
    name = required(name, "a name for the run")
    if not uploads:
        raise InputError("Choose a file of predictions.")
    return submit(member, "admin", "import_run", f"Import the run {name}", upload=stage(member, uploads), name=name)


def stage(member: Member, uploads: Iterable[Upload], splits: Upload | None = None) -> str:
    """Keep uploads where the worker can get them. Each has a folder of its own, as two may share a name."""
    member.require("admin")
    key, artefacts = artefact_key(member, "uploads", secrets.token_hex(8)), member.workspace.artefacts
    for number, upload in enumerate(uploads):
        _save(upload, artefacts.draft(key) / f"file-{number:06}")
    if splits is not None:
        _save(splits, artefacts.draft(key) / "splits")
    artefacts.publish(key)
    return key


def staged(member: Member, key: str, options: dict[str, Any] | None = None) -> tuple[list[Path], ReadOptions]:
    """The staged files and how to read them. They are deleted once the job that names them `upload` is over."""
    folder = member.workspace.artefacts.fetch(key)
    reading = replace(ReadOptions(**options or {}), splits=next(folder.glob("splits/*"), None))
    return sorted(folder.glob("file-*/*")), reading


def list_corpora(member: Member) -> list[Corpus]:
    with member.reading("adjudicator") as session:
        count = select(func.count()).where(DocumentRow.corpus_id == CorpusRow.id).scalar_subquery()
        finished = select(CorpusRow, count).where(
            CorpusRow.project_id == member.project_id, col(CorpusRow.report).is_not(None)
        )
        rows = session.exec(finished.order_by(col(CorpusRow.id).desc()))
        return [Corpus(row.id, row.name, size, (row.report or {})["notes"], row.updated) for row, size in rows]


def _plain(options: ReadOptions) -> dict[str, Any]:
    return {name: value for name, value in asdict(options).items() if name != "splits"}


def _file_name(upload: Upload) -> str:
    """The browser's name for the file, without any folder, and short enough for any file system."""
    return storable(PureWindowsPath(upload.name).name).lstrip(".")[-60:] or "upload"


def _save(upload: Upload, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / _file_name(upload)
    upload.seek(0)
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    return path
