"""Both databases leave deleted rows in their files until the space is needed. This rewrites the files without them."""

import sqlite3
from contextlib import closing
from typing import Any

from sqlalchemy.exc import OperationalError

from annotations.storage.tables.projects import ProjectRow
from annotations.storage.workspace import StorageError, Workspace

_WAIT_SECONDS = 20


def scrub(workspace: Workspace) -> None:
    """Writers wait for it."""
    try:
        _scrub_sqlite(workspace) if workspace.is_sqlite else _scrub_postgresql(workspace)
    except (sqlite3.OperationalError, OperationalError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        raise StorageError(
            f"The rows are deleted, but the database's files may still hold traces of them ({cause}). "
            "Run `corefdesk delete traces` once exports and backups have ended."
        ) from error


def _scrub_sqlite(workspace: Workspace) -> None:
    with closing(workspace.engine.raw_connection()) as pooled:
        connection: Any = pooled.driver_connection
        connection.execute("VACUUM")
        is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise sqlite3.OperationalError("someone is still reading the old pages")


def _scrub_postgresql(workspace: Workspace) -> None:
    with workspace.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # The setting must not reach its next user.
        connection.exec_driver_sql(f"SET lock_timeout = '{_WAIT_SECONDS}s'")
        for table in ProjectRow.metadata.sorted_tables:
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {table.name}")
