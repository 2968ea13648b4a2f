import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.projects import open_workspace
from tests.system_packages import find_postgres, is_root


@pytest.fixture(scope="session")
def postgres():
    """A server of our own, on a socket in its own folder. Gives that folder."""
    programs = find_postgres()
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        options = {"check": True, "cwd": folder, "stdout": subprocess.DEVNULL}
        if is_root():  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        data = Path(folder) / "data"
        subprocess.run([programs / "initdb", "-D", data, "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], **options)
        control = [programs / "pg_ctl", "-D", data, "-l", Path(folder) / "log", "-w"]
        subprocess.run([*control, "-o", f"-k {folder} -c listen_addresses='' -F", "start"], **options)
        yield folder
        subprocess.run([*control, "-m", "immediate", "stop"], **options)


@pytest.fixture
def postgres_url(postgres):
    """A schema of its own, which is far quicker to make and to drop than a database."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(host=postgres, user="test", dbname="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
        yield f"postgres://test@/postgres?host={postgres}&options=-csearch_path%3D{name}"
        connection.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=["sqlite", "postgresql"])
def workspace(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    opened = open_workspace(tmp_path / "home", url)
    yield opened
    opened.engine.dispose()
