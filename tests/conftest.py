import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = os.environ.get("COREFDESK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COREFDESK_DATA does not name a folder of corpora")
    return Path(folder)


class Command:
    """Runs the installed `corefdesk` command in a process of its own."""

    def run(self, *arguments):
        result = subprocess.run([BIN / "corefdesk", *map(str, arguments)], capture_output=True, text=True, check=False)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def ok(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self.ok(*arguments, "--json").stdout)

    def error(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode != 0
        return result.stderr


@pytest.fixture(scope="session")
def command():
    return Command()


@pytest.fixture(scope="session", autouse=True)
def _own_workspace(tmp_path_factory):
    """No test, and no process that one starts, touches the user's own workspace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFDESK_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("DATABASE_URL", raising=False)
        for name in ("DATABASE_URL", "ARTEFACTS_URL", "LOCAL_WORKER", "CLUSTER"):
            patch.delenv(f"COREFDESK_{name}", raising=False)
        yield


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here. {report.longrepr[2]}"
    return report


def pytest_collection_modifyitems(items):
    """Slow files first, so that the processes that share the tests finish together."""
    slow = ("tests/webapp/", "tests/annotations/", "tests/corefdesk/", "tests/core/models/", "")
    items.sort(key=lambda item: next(rank for rank, folder in enumerate(slow) if item.nodeid.startswith(folder)))
