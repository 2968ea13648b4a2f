"""A workspace: one database and one store of artefacts."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlmodel import Session

from annotations.storage import schema
from annotations.storage.archive import write_archive
from annotations.storage.artefacts import Artefacts
from annotations.storage.triggers import create_triggers, drop_triggers
from core.errors import CorefdeskError, InputError, SetupError
from core.settings import Settings, read_settings

_BUSY_SECONDS = 60


class StorageError(CorefdeskError):
    """The database cannot be reached or written. Trying again later may work."""


class Workspace:
    """Opening one creates it, or migrates it to this release's format."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.home = self.settings.home
        try:
            self.home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot use {self.home} as the workspace: {error.strerror}. Set COREFDESK_HOME."
            ) from None
        self.artefacts = Artefacts.of(self.settings)
        self.engine = _engine(self.settings)
        self._for_writes = self.engine.execution_options(corefdesk_writes=True)
        # SQLite makes a waiting writer sleep and retry; a lock wakes this process's next writer at once.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        self._migrate()

    @property
    def is_sqlite(self) -> bool:
        return self.engine.dialect.name == "sqlite"

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with explained_failures(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction. On SQLite it takes the write lock first, so what it reads cannot go stale."""
        with (
            explained_failures(),
            self._writer,
            Session(self._for_writes, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def rebuilding(self) -> Iterator[Connection]:
        """One transaction that may change the tables. It ends with the triggers in place."""
        with explained_failures(), self._writer, self._for_writes.connect() as connection:
            if self.is_sqlite:  # To alter a table SQLite drops it, which would delete every row that refers to it.
                driver: Any = connection.connection.driver_connection
                driver.execute("PRAGMA foreign_keys = OFF")
                connection.detach()
            with connection.begin():
                schema.lock_schema(connection)
                yield connection
                drop_triggers(connection)
                create_triggers(connection)

    def _migrate(self) -> None:
        with self.reading() as session:
            if schema.current_revision(session.connection()) == schema.latest_revision():
                return
        with self.rebuilding() as connection:
            revision = schema.current_revision(connection)  # Another process may have been first.
            if revision not in (None, schema.latest_revision()):
                self._back_up_format(revision)
            schema.upgrade(connection)

    def _back_up_format(self, revision: str | None) -> None:
        """The database alone, as a migration changes no artefact. It goes among them, which outlast this machine."""
        key = f"backups/before-upgrades/format-{revision}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}"
        try:
            write_archive(self.engine, None, self.artefacts.draft(key) / "database.zip")
            self.artefacts.publish(key)
        except OSError as error:
            raise StorageError(
                f"The workspace needs an upgrade, and the backup before it failed: {error}. Nothing was changed."
            ) from error
        logging.getLogger(__name__).warning(
            "Upgrading the workspace. Its backup is in %s/%s", self.artefacts.place, key
        )


@contextmanager
def explained_failures() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise StorageError(f"The database failed: {str(error.orig).splitlines()[0]}.") from error


def _engine(settings: Settings) -> Engine:
    try:
        url = make_url(settings.database_url or URL.create("sqlite", database=str(settings.home / "corefdesk.db")))
    except (ArgumentError, ValueError):
        raise InputError("DATABASE_URL is not a database address such as postgresql://user@host/name.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        try:
            return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, max_overflow=30)
        except ImportError:
            raise SetupError("PostgreSQL needs its driver. Run `pip install 'psycopg[binary]'`.") from None
    if url.get_backend_name() != "sqlite":
        raise InputError(f"DATABASE_URL names {url.get_backend_name()}. Corefdesk runs on SQLite or PostgreSQL.")
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # The driver's own BEGIN comes too late to protect a read before a write.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _begin_sqlite(connection: Connection) -> None:
    writes = connection.get_execution_options().get("corefdesk_writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
