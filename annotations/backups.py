"""Backing a workspace up, restoring it, and moving its database from SQLite to PostgreSQL."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DataError, IntegrityError
from sqlmodel import Session, col, delete, select, update

from annotations.jobs.requests import ACTIVE
from annotations.people.rights import has_accounts
from annotations.storage import rows, schema
from annotations.storage.archive import artefact_keys, open_archive, write_archive
from annotations.storage.tables.documents import CorpusRow
from annotations.storage.tables.jobs import JobRow, WorkerRow
from annotations.storage.tables.projects import ProjectRow
from annotations.storage.tables.runs import RunRow
from annotations.storage.workspace import Workspace, explained_failures
from core.errors import InputError

_INTERRUPTED = "This was under way when the backup was taken. Start it again."


def back_up(workspace: Workspace, path: Path) -> list[str]:
    """Holds nobody up. Returns the keys of the artefacts that could not be copied because they are lost."""
    with explained_failures():
        return write_archive(workspace.engine, workspace.artefacts, path)


def restore(workspace: Workspace, path: Path) -> list[str]:
    """Into an unused workspace, whole or not at all. Returns the keys of the artefacts that it then lacks."""
    with open_archive(path) as archive:
        with workspace.reading() as session:
            _require_unused(session)
        archive.copy_artefacts(workspace.artefacts)
        _replace_tables(workspace, archive.revision, archive.copy_table)
    with workspace.writing() as session:
        _end_interrupted_work(session)
        keys = artefact_keys(session.connection(), schema.tables_at(schema.latest_revision()))
    return sorted(key for key in keys if not workspace.artefacts.exists(key))


def move_database(source: Workspace, url: str) -> None:
    """Copies the SQLite database to an unused PostgreSQL one. The artefacts stay where they are."""
    if not url.startswith(("postgres://", "postgresql://", "postgresql+")):
        raise InputError("Name a PostgreSQL database, such as postgresql://user@host/name.")
    with source.reading() as session:
        if not _is_used(session):
            raise InputError(f"The workspace {source.home} has nothing to move. Set COREFDESK_HOME to the one in use.")
    target = Workspace(source.settings.model_copy(update={"database_url": url}))
    try:
        with source.writing() as session:  # Nothing can be written meanwhile, and so be left behind.

            def copy(connection: Connection, table: Table) -> None:
                stored = chain.from_iterable(rows.read_batches(session.connection(), table))
                rows.write_rows(connection, table, table.columns.keys(), stored)
                rows.set_last_id(connection, table, rows.last_id(session.connection(), table))

            _replace_tables(target, schema.latest_revision(), copy)
    finally:
        target.engine.dispose()


def _is_used(session: Session) -> bool:
    return has_accounts(session) or session.exec(select(ProjectRow.id).limit(1)).first() is not None


def _require_unused(session: Session) -> None:
    if _is_used(session):
        raise InputError(
            "The target already has projects or accounts, and nothing was changed. Choose an empty one: a new folder "
            "in COREFDESK_HOME for SQLite, or a new database in DATABASE_URL for PostgreSQL."
        )


def _replace_tables(workspace: Workspace, revision: str, copy: Callable[[Connection, Table], None]) -> None:
    """Builds the tables of that format, has `copy` fill each, and migrates them."""
    try:
        with workspace.rebuilding() as connection:
            with Session(connection) as session:
                _require_unused(session)
            schema.drop_tables(connection)
            schema.upgrade(connection, revision)
            for table in schema.tables_at(revision):
                copy(connection, table)
            schema.upgrade(connection)
            if not workspace.is_sqlite:
                connection.exec_driver_sql(f"ANALYZE {', '.join(t.name for t in ProjectRow.metadata.sorted_tables)}")
    except (DataError, IntegrityError) as error:
        raise InputError(f"The database refused a row, and nothing was changed: {error.orig}") from error


def _end_interrupted_work(session: Session) -> None:
    """A backup has neither uploads nor checkpoints, so no job can carry on."""
    failed = update(JobRow).where(col(JobRow.state).in_(ACTIVE) | col(JobRow.can_resume))
    session.exec(failed.values(state="failed", message=_INTERRUPTED, fraction=None, can_resume=False))
    session.exec(delete(RunRow).where(col(RunRow.manifest).is_(None)))
    session.exec(delete(CorpusRow).where(col(CorpusRow.report).is_(None)))
    session.exec(delete(WorkerRow))
