"""Uploads, snapshots, knowledge and runs: files too large for the database, in a folder or at any fsspec URL."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from core.errors import CorefdeskError, SetupError
from core.settings import Settings

# Object storage cannot rename a folder, so a marker says that an upload has finished.
_COMPLETE = ".complete"
_DRAFTS = "drafts"
_ABANDONED_SECONDS = 3600


class StoreError(CorefdeskError):
    """The remote store cannot be reached or written. Trying again later may work."""


class Artefacts:
    """An artefact is a folder with a key. It is written locally, published once, and then never changes."""

    def __init__(self, url: str, cache: Path) -> None:
        try:
            # Other machines write here too, so no listing may be remembered.
            self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise SetupError(f"Cannot keep artefacts at COREFDESK_ARTEFACTS_URL: {error}") from None
        self.is_remote = not isinstance(self._files, LocalFileSystem)
        self.place = self._files.unstrip_protocol(self._root) if self.is_remote else self._root
        self._local = cache if self.is_remote else Path(self._root)

    @classmethod
    def of(cls, settings: Settings) -> "Artefacts":
        return cls(settings.artefacts_url or str(settings.home / "artefacts"), settings.home / "cache")

    def draft(self, key: str) -> Path:
        """The folder to write the artefact in. It is the same after a restart, so that work can resume."""
        folder = self._local / _DRAFTS / key
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def publish(self, key: str) -> None:
        """Make the draft the artefact, unless someone else has published it first."""
        draft = self.draft(key)
        if self.is_remote:
            with self._explained():
                for file in filter(Path.is_file, draft.rglob("*")):
                    self._files.put_file(str(file), f"{self._root}/{key}/{file.relative_to(draft).as_posix()}")
                self._files.pipe_file(f"{self._root}/{key}{_COMPLETE}", b"")
        self._adopt(draft, key)

    def exists(self, key: str) -> bool:
        with self._explained():
            return (self._local / key).is_dir() or (
                self.is_remote and self._files.exists(f"{self._root}/{key}{_COMPLETE}")
            )

    def fetch(self, key: str) -> Path:
        if not (self._local / key).is_dir():
            with self._download() as folder:
                with self._explained():
                    for name in self._names(key):
                        (folder / name).parent.mkdir(parents=True, exist_ok=True)
                        self._files.get_file(f"{self._root}/{key}/{name}", str(folder / name))
                self._adopt(folder, key)
        return self._local / key

    def files(self, key: str) -> Iterator[tuple[str, IO[bytes]]]:
        """Each file's name within the artefact and its content, straight from the store."""
        with self._explained():
            for name in self._names(key):
                with self._files.open(f"{self._root}/{key}/{name}", "rb") as file:
                    yield name, file

    def delete(self, key: str) -> None:
        """Also every artefact whose key continues this one."""
        for folder in (self._local / key, self._local / _DRAFTS / key):
            shutil.rmtree(folder, ignore_errors=True)
        if self.is_remote:
            for path in (f"{self._root}/{key}{_COMPLETE}", f"{self._root}/{key}"):
                with self._explained(), suppress(FileNotFoundError):
                    self._files.rm(path, recursive=True)

    def local_bytes(self) -> int:
        return sum(status.st_size for status in _statuses(self._local))

    def clear_drafts(self, keep: Collection[str]) -> None:
        """Deletes this machine's drafts that nothing has written to for an hour, but for those keys."""
        drafts, kept = self._local / _DRAFTS, {self._local / _DRAFTS / key for key in keep}
        # A key is a project, a kind and a name.
        for draft in {*drafts.glob("*/*/*")} - kept:
            if all(status.st_mtime < time.time() - _ABANDONED_SECONDS for status in _statuses(draft)):
                shutil.rmtree(draft, ignore_errors=True) if draft.is_dir() else draft.unlink(missing_ok=True)

    def clear_cache(self) -> None:
        """Deletes this machine's copies of remote artefacts, which are fetched again when needed."""
        if self.is_remote:
            for folder in {*self._local.glob("*")} - {self._local / _DRAFTS}:
                with self._download() as away:  # Half a copy must never be taken for a whole one.
                    folder.rename(away / "copy")

    def _names(self, key: str) -> list[str]:
        if not self.exists(key):
            raise SetupError(f"The artefact {key} is missing from {self.place}. Restore it from a backup.")
        folder = f"{self._root}/{key}/"
        return [path.removeprefix(folder) for path in self._files.find(folder) if not path.endswith("/")]

    @contextmanager
    def _download(self) -> Iterator[Path]:
        folder = self.draft(f"cache/downloads/{secrets.token_hex(8)}")
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except CorefdeskError:
            raise
        except Exception as error:  # Each store's client has errors of its own.
            if not self.is_remote or getattr(error, "errno", None) == errno.ENOSPC:
                raise
            raise StoreError(
                f"The artefact store {self.place} failed ({str(error) or type(error).__name__}). Check that it runs, "
                "that the bucket exists, and this machine's credentials."
            ) from error

    def _adopt(self, folder: Path, key: str) -> None:
        target = self._local / key
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            folder.rename(target)
        except OSError:
            if not target.is_dir():
                raise
            shutil.rmtree(folder)


def _statuses(folder: Path) -> Iterator[os.stat_result]:
    for path in (folder, *folder.rglob("*")):
        with suppress(FileNotFoundError):
            yield path.lstat()
