import secrets
import shutil
import tempfile

import psycopg
import pytest

from tests.projects import open_workspace
from tests.servers import run_postgres, start_postgres, stop_postgres
from tests.system_packages import find_postgres, is_root


@pytest.fixture(scope="session")
def postgres():
    """A server of our own, on a socket in its own folder. Gives that folder."""
    if find_postgres() is None:
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        if is_root():
            shutil.chown(folder, "postgres")
        run_postgres(folder, "initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "-N")
        start_postgres(folder)
        yield folder
        stop_postgres(folder)


@pytest.fixture
def postgres_url(postgres):
    """A schema of its own, which is far quicker to make and to drop than a database."""

    def execute(statement):  # On a new connection, because a test may restart the server.
        with psycopg.connect(host=postgres, user="test", dbname="postgres", autocommit=True) as connection:
            connection.execute(statement)

    name = f"test_{secrets.token_hex(6)}"
    execute(f"CREATE SCHEMA {name}")
    yield f"postgres://test@/postgres?host={postgres}&options=-csearch_path%3D{name}"
    execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=["sqlite", "postgresql"])
def workspace(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    opened = open_workspace(tmp_path / "home", url)
    yield opened
    opened.engine.dispose()
