"""The database's format: its revisions, and the way from one to another."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, create_engine

from annotations.storage.triggers import drop_triggers
from core.errors import SetupError

MIGRATIONS = Path(__file__).with_name("migrations")
_VERSION_TABLE = "alembic_version"
_LOCK = 0x636F7265


def latest_revision() -> str:
    return _revisions(MIGRATIONS)[0]


def check_revision(revision: str, subject: str) -> None:
    if revision not in _revisions(MIGRATIONS):
        raise SetupError(
            f"{subject} has format {revision}, from a newer Corefdesk; this one reads up to {latest_revision()}. "
            "Upgrade Corefdesk."
        )


def current_revision(connection: Connection) -> str | None:
    """None for an empty database. Refuses one from a newer release."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None:
        check_revision(revision, "This workspace")
    return revision


def lock_schema(connection: Connection) -> None:
    """Until the transaction ends. On SQLite its write lock does that."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Leaves the database without triggers."""
    drop_triggers(connection)
    config = _config(MIGRATIONS)
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


@cache
def tables_at(revision: str) -> list[Table]:
    """Each after those that it refers to. The database itself is not asked, as it may hold others' tables too."""
    metadata, engine = MetaData(), create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, revision)
        metadata.reflect(connection)
    engine.dispose()
    return [table for table in metadata.sorted_tables if table.name != _VERSION_TABLE]


def drop_tables(connection: Connection) -> None:
    """Of a database in the latest format."""
    drop_triggers(connection)
    for table in reversed(tables_at(latest_revision())):
        table.drop(connection)
    connection.exec_driver_sql(f"DROP TABLE {_VERSION_TABLE}")


def _config(folder: Path) -> Config:
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


@cache
def _revisions(folder: Path) -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config(folder)).walk_revisions()]
