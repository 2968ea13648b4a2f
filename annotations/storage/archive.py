"""A backup's file: a zip with a manifest, each table's rows as JSON Lines, and the artefacts. Nothing is held whole."""

import json
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import Connection, Engine, Table, select

from annotations.storage import rows, schema
from annotations.storage.artefacts import Artefacts
from core.errors import CorefdeskError, InputError, SetupError
from core.formats.writing import replacing

_FORMAT, _FORMAT_VERSION = "corefdesk backup", 1
_MANIFEST = "manifest.json"
_ATTEMPTS = 5


class _OvertakenError(CorefdeskError):
    """An artefact was deleted or replaced between the reading of its row and its own."""


def write_archive(engine: Engine, artefacts: Artefacts | None, path: Path) -> list[str]:
    """The database as of one moment, with the artefacts that it named then. Returns those that the store has lost."""
    for _ in range(_ATTEMPTS):
        try:
            with replacing(path) as file:
                os.chmod(file.name, 0o600)  # noqa: PTH101  # It holds password hashes.
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    lost = _fill(archive, engine, artefacts)
                file.flush()
                os.fsync(file.fileno())
        except _OvertakenError:
            continue
        return lost
    raise CorefdeskError("Runs or knowledge kept being replaced during the backup. Try again when the app is quieter.")


def artefact_keys(connection: Connection, tables: list[Table]) -> set[str]:
    """A run that has no manifest yet has no artefact yet."""
    keys: set[str] = set()
    for table in (table for table in tables if "artefact" in table.columns):
        finished = [table.columns.manifest.is_not(None)] if "manifest" in table.columns else []
        keys.update(
            connection.scalars(select(table.columns.artefact).where(table.columns.artefact.is_not(None), *finished))
        )
    return keys


def _fill(archive: zipfile.ZipFile, engine: Engine, artefacts: Artefacts | None) -> list[str]:
    with rows.frozen(engine) as connection:
        revision = schema.current_revision(connection)
        assert revision is not None
        tables = schema.tables_at(revision)
        described = {table.name: _add_table(archive, connection, table) for table in tables}
        keys = sorted(artefact_keys(connection, tables))
    kept = [key for key in keys if artefacts and _add_artefact(archive, artefacts, key)]
    lost = sorted(set(keys) - set(kept)) if artefacts else []
    with engine.connect() as connection:
        if artefacts and not artefact_keys(connection, tables).issuperset(keys):
            raise _OvertakenError
    manifest = {"format": _FORMAT, "format_version": _FORMAT_VERSION, "revision": revision, "created": time.time()}
    archive.writestr(_MANIFEST, json.dumps(manifest | {"tables": described, "artefacts": kept}, indent=1))
    return lost


def _add_table(archive: zipfile.ZipFile, connection: Connection, table: Table) -> dict[str, Any]:
    count = 0
    with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as entry:
        for batch in rows.read_batches(connection, table):
            entry.write("".join(f"{json.dumps(row)}\n" for row in batch).encode())
            count += len(batch)
    return {"columns": table.columns.keys(), "rows": count, "last_id": rows.last_id(connection, table)}


def _add_artefact(archive: zipfile.ZipFile, artefacts: Artefacts, key: str) -> bool:
    try:
        for name, file in artefacts.files(key):
            stored = zipfile.ZipInfo(f"artefacts/{key}/{name}")  # Weights do not shrink, and the rest is gzipped.
            with archive.open(stored, "w", force_zip64=True) as entry:
                shutil.copyfileobj(file, entry, 2**20)
    except (SetupError, FileNotFoundError):
        return False
    return True


class Archive:
    """Use `open_archive`."""

    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive = archive
        manifest = json.loads(archive.read(_MANIFEST)) if _MANIFEST in archive.namelist() else None
        if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
            raise InputError(f"{path} is not a backup. Give a file that `corefdesk backup` wrote.")
        if manifest["format_version"] > _FORMAT_VERSION:
            raise SetupError(f"{path} was written by a newer Corefdesk. Upgrade Corefdesk.")
        schema.check_revision(manifest["revision"], f"The workspace in {path}")
        self.revision: str = manifest["revision"]
        self._tables, self._keys = manifest["tables"], manifest["artefacts"]

    def copy_table(self, connection: Connection, table: Table) -> None:
        described = self._tables[table.name]
        with self._archive.open(f"tables/{table.name}.jsonl") as entry:
            count = rows.write_rows(connection, table, described["columns"], map(json.loads, entry))
        if count != described["rows"]:
            raise ValueError(f"the table {table.name} has {count:,} of {described['rows']:,} rows")
        rows.set_last_id(connection, table, described["last_id"])

    def copy_artefacts(self, artefacts: Artefacts) -> None:
        names = self._archive.namelist()
        for key in self._keys:
            if not artefacts.exists(_inside(key)):
                prefix = f"artefacts/{key}/"
                for name in (name for name in names if name.startswith(prefix)):
                    target = artefacts.draft(key) / _inside(name.removeprefix(prefix))
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with self._archive.open(name) as entry, target.open("wb") as file:
                        shutil.copyfileobj(entry, file, 2**20)
                artefacts.publish(key)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Turns the many ways in which a damaged file fails into one message."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield Archive(archive, path)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole backup ({error}). Copy it again, or use an earlier one.") from error


def _inside(name: str) -> str:
    if not name or name.startswith("/") or ".." in PurePosixPath(name).parts or "\\" in name or ":" in name:
        raise ValueError(f"{name!r} would be written outside the workspace")
    return name
