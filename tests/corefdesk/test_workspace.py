import json
import subprocess

import pytest

from annotations.campaigns.progress import project_progress
from annotations.documents.imports import start_import
from annotations.jobs.requests import recent_jobs
from annotations.people.sign_in import sign_in
from core.formats.io.options import ReadOptions
from tests.conftest import BIN
from tests.projects import new_project, one_pair_documents, open_workspace, upload_of
from tests.webapp.driving import wait_until


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path / "home"))
    return open_workspace(tmp_path / "home")


def test_a_killed_import_shows_nothing_and_the_next_one_goes_through(command, workspace, tmp_path):
    admin, path = new_project(workspace), tmp_path / "many.jsonl"
    path.write_text("\n".join(map(json.dumps, one_pair_documents(600))))

    def has_stored_some():
        with workspace.reading() as session:
            return session.connection().exec_driver_sql("SELECT count(*) FROM document").scalar()

    with subprocess.Popen([BIN / "corefdesk", "import", path]) as process:
        wait_until(has_stored_some)
        process.kill()
    assert project_progress(admin).documents == 0
    assert command.json("import", path)["added"] == 600
    command.ok("export", "--output", tmp_path / "out.jsonl")
    assert command.json("stats", tmp_path / "out.jsonl")["documents"] == 600
    assert "has 'Kettles'" in command.error("export", "--project", "Other", "--output", tmp_path / "out.jsonl")


def test_accounts_are_made_and_reset_from_the_command_line(command, workspace):
    for subcommand, password in (("add", "the first password"), ("reset-password", "the second password")):
        subprocess.run([BIN / "corefdesk", "users", subcommand, "ann"], input=f"{password}\n", text=True, check=True)
        assert sign_in(workspace, "ann", password)
    assert command.ok("users", "list").stdout.split()[-3:] == ["ann", "yes", "yes"]


def test_a_worker_of_its_own_does_queued_jobs(workspace):
    admin = new_project(workspace)
    start_import(admin, [upload_of("a.jsonl", one_pair_documents(2))], ReadOptions(), None, True)
    with subprocess.Popen([BIN / "corefdesk", "worker", "--lane", "quick"]) as worker:
        try:
            wait_until(lambda: not recent_jobs(admin, ["import"])[0].is_active)
        finally:
            worker.terminate()
    assert project_progress(admin).documents == 2
