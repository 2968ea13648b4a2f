"""A run's folder as one zip file, to carry it to another workspace."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from core.errors import InputError
from core.models.runs import MANIFEST

# Weights, settings and vocabularies. Nothing of these kinds is executed or unpickled.
_SUFFIXES = (".json", ".safetensors", ".txt", ".model")
_MOST_BYTES, _MOST_FILES = 16 * 2**30, 10_000


def pack_run(folder: Path, path: Path) -> None:
    """Stores the files as they are, because weights do not compress."""
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and _belongs(name := PurePosixPath(file.relative_to(folder).as_posix())):
                archive.write(file, str(name))


def unpack_run(path: Path, folder: Path) -> None:
    """The run may lie in a folder within the zip, as it does when a file manager packed it."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = {PurePosixPath(entry.filename): entry for entry in archive.infolist() if not entry.is_dir()}
            entries = {name: entry for name, entry in entries.items() if _belongs(name)}
            roots = [name.parent for name in entries if name.name == MANIFEST]
            if len(roots) != 1:
                raise InputError(f"{path.name} must hold one run, with its {MANIFEST}, and it holds {len(roots)}.")
            entries = {name: entry for name, entry in entries.items() if name.is_relative_to(roots[0])}
            if len(entries) > _MOST_FILES or sum(entry.file_size for entry in entries.values()) > _MOST_BYTES:
                raise InputError(f"{path.name} unpacks to over {_MOST_BYTES // 2**30} GB or {_MOST_FILES:,} files.")
            for name, entry in entries.items():
                target = folder / name.relative_to(roots[0])
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, target.open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{path.name} is not a readable zip file ({error}). Upload a run's folder, zipped.") from None


def _belongs(name: PurePosixPath) -> bool:
    """Hidden files, a Mac's side files and any path that leads out of the folder are no part of a run."""
    is_plain = not any(part.startswith((".", "/", "__MACOSX")) or {"\\", ":"} & set(part) for part in name.parts)
    return is_plain and name.suffix in _SUFFIXES
