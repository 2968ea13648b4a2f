"""A run's folder and its manifest. Nothing in it is pickled, and nothing in it names a place outside it."""

import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError

from core import VERSION
from core.errors import InputError
from core.formats.writing import replacing
from core.knowledge.lookup import FILE_NAME as KNOWLEDGE

MANIFEST = "manifest.json"
CHECKPOINT = "checkpoint.safetensors"
# Written last into each model's folder.
OUTCOME = "outcome.json"

_FORMAT, _FORMAT_VERSION = "corefdesk run", 1
_LIBRARIES = ("torch", "transformers", "accelerate", "spacy", "scikit-learn", "numpy")
_IDENTITY = {"task": "kind of model", "config": "settings", "data": "data", "knowledge": "knowledge"}


def read_manifest(folder: Path) -> dict[str, Any]:
    """Its "metrics" are None until training has finished."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a run: it has no {MANIFEST}. Give the folder that training wrote.")
    with reading_run(folder):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
            raise InputError(f"{folder} is not a run: another program wrote its {MANIFEST}. Choose another folder.")
        if manifest["format_version"] > _FORMAT_VERSION:
            raise InputError(
                f"{folder} is a run in format {manifest['format_version']}, written by a newer Corefdesk; this one "
                f"reads format {_FORMAT_VERSION}. Upgrade Corefdesk."
            )
        return {name: manifest[name] for name in (*manifest, *_IDENTITY, "metrics")}


def write_json(path: Path, record: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(record, indent=1, allow_nan=False).encode())


def model_folder(folder: Path, number: int) -> Path:
    return folder / f"model-{number + 1}"


@contextmanager
def reading_run(folder: Path) -> Iterator[None]:
    """Turns the many ways in which a damaged file fails into one message."""
    try:
        yield
    except (FileNotFoundError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(
            f"The run in {folder} is incomplete or damaged ({error}). Copy its whole folder, or train into a new one."
        ) from error


def check_folder(folder: Path) -> None:
    """Refuses a folder in which a run would overwrite something else."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A run needs a folder.")
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    elif taken := [*folder.glob(KNOWLEDGE), *(path for path in folder.glob("model-*") if path.name[6:].isdigit())]:
        raise InputError(f"{folder} is not a run, and a run would overwrite its {taken[0].name}. Choose a new folder.")


@contextmanager
def holding_run(folder: Path, identity: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Locks the folder, and gives its manifest: a new one, or that of the same run begun earlier."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".training.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another training is writing to {folder}. Wait for it, or choose another folder.") from None
    try:
        yield _manifest(folder, json.loads(json.dumps(identity)))
    finally:
        lock.release()


def _manifest(folder: Path, identity: dict[str, Any]) -> dict[str, Any]:
    if (folder / MANIFEST).exists():
        begun = read_manifest(folder)
        differences = [title for name, title in _IDENTITY.items() if begun[name] != identity[name]]
        if not differences:
            return begun
        if begun["metrics"] or any(path.name in (CHECKPOINT, OUTCOME) for path in folder.glob("model-*/*")):
            raise InputError(
                f"{folder} holds a run with other {' and '.join(differences)}. Choose a new folder, or delete this one."
            )
    libraries = {"python": platform.python_version(), "corefdesk": VERSION} | {
        name: version(name) for name in _LIBRARIES
    }
    manifest = {"format": _FORMAT, "format_version": _FORMAT_VERSION, **identity, "libraries": libraries}
    manifest["metrics"] = None
    write_json(folder / MANIFEST, manifest)
    return manifest
