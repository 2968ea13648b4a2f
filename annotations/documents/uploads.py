"""Keeping uploaded files, and other passing copies of users' text, where a deletion finds them."""

import errno
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.workspace import StorageError
from core.formats.io.decoding import storable
from core.formats.io.options import ReadOptions


class Upload(Protocol):
    @property
    def name(self) -> str: ...

    def seek(self, offset: int, /) -> int: ...

    def read(self, size: int = -1, /) -> bytes: ...


@contextmanager
def explained_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise StorageError(
            "The server's disk has no room for this file, so none of it was kept. Make room there, and try again."
        ) from error


@contextmanager
def passing_artefact(member: Member, *parts: object) -> Iterator[str]:
    """Gives a new key under `parts`. If the block fails, what it wrote goes at once, so a full disk has room again."""
    key = artefact_key(member, *parts, secrets.token_hex(8))
    try:
        with explained_full_disk():
            yield key
    except BaseException:
        member.workspace.artefacts.delete(key)
        raise


def stage(member: Member, uploads: Iterable[Upload], splits: Upload | None = None) -> str:
    """Keeps uploads where the worker can get them. Each has a folder of its own, as two may share a name."""
    member.require("admin")
    artefacts = member.workspace.artefacts
    with passing_artefact(member, "uploads") as key:
        for number, upload in enumerate(uploads):
            save(upload, file_folder(artefacts.draft(key), number))
        if splits is not None:
            save(splits, artefacts.draft(key) / "splits")
        artefacts.publish(key)
    return key


def staged(member: Member, key: str, options: dict[str, Any] | None = None) -> tuple[list[Path], ReadOptions]:
    """Returns the staged files and how to read them. They are deleted once the job that names them `upload` is over."""
    folder = member.workspace.artefacts.fetch(key)
    reading = replace(ReadOptions(**options or {}), splits=next(folder.glob("splits/*"), None))
    return sorted(folder.glob("file-*/*")), reading


def file_folder(draft: Path, number: int) -> Path:
    return draft / f"file-{number:06}"


def file_name(upload: Upload) -> str:
    """Returns the browser's name for the file, without any folder, and short enough for any file system."""
    return storable(PureWindowsPath(upload.name).name).lstrip(".")[-60:] or "upload"


def save(upload: Upload, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / file_name(upload)
    upload.seek(0)
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    return path
