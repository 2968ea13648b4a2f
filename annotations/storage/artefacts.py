"""Uploads, snapshots, knowledge and runs: files too large for the database, in a folder or at any fsspec URL."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from core.errors import SetupError

# Object storage cannot rename a folder, so a marker says that an upload has finished.
_COMPLETE = ".complete"


class Artefacts:
    """An artefact is a folder with a key. It is written locally, published once, and then never changes."""

    def __init__(self, url: str, cache: Path) -> None:
        try:
            self._files, self._root = fsspec.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise SetupError(f"Cannot keep artefacts at COREFDESK_ARTEFACTS_URL: {error}") from None
        self._is_remote = not isinstance(self._files, LocalFileSystem)
        self._local = cache if self._is_remote else Path(self._root)

    def draft(self, key: str) -> Path:
        """The folder to write the artefact in. It is the same after a restart, so that work can resume."""
        folder = self._local / "drafts" / key
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def publish(self, key: str) -> None:
        """Make the draft the artefact, unless someone else has published it first."""
        draft = self.draft(key)
        if self._is_remote:
            for file in filter(Path.is_file, draft.rglob("*")):
                self._files.put_file(str(file), f"{self._root}/{key}/{file.relative_to(draft).as_posix()}")
            self._files.touch(f"{self._root}/{key}{_COMPLETE}")
        self._adopt(draft, key)

    def exists(self, key: str) -> bool:
        return (self._local / key).is_dir() or (
            self._is_remote and self._files.exists(f"{self._root}/{key}{_COMPLETE}")
        )

    def fetch(self, key: str) -> Path:
        if not self.exists(key):
            raise SetupError(f"The artefact {key} is missing from {self._root}. Restore it from a backup.")
        if not (self._local / key).is_dir():
            download = self.draft(f"downloads/{secrets.token_hex(8)}")
            self._files.get(f"{self._root}/{key}/", str(download), recursive=True)
            self._adopt(download, key)
        return self._local / key

    def delete(self, key: str) -> None:
        for folder in (self._local / key, self._local / "drafts" / key):
            shutil.rmtree(folder, ignore_errors=True)
        if self._is_remote:
            for path in (f"{self._root}/{key}{_COMPLETE}", f"{self._root}/{key}"):
                with suppress(FileNotFoundError):
                    self._files.rm(path, recursive=True)

    def _adopt(self, folder: Path, key: str) -> None:
        target = self._local / key
        if target.is_dir():
            shutil.rmtree(folder)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
