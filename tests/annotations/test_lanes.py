import logging
import os

import psutil

from annotations.jobs import requests
from annotations.jobs.lanes import receive, send
from annotations.jobs.workers import list_workers
from annotations.storage.workspace import StorageError
from tests.conftest import BIN
from tests.projects import new_project, open_workspace
from tests.webapp.driving import wait_until


def test_the_queue_reads_an_address_with_spaces_as_the_tables_do(tmp_path, postgres_url):
    url = postgres_url.replace("test@", "test:pass%20word@").replace(
        "-csearch", "-c%20statement_timeout%3D0%20-c%20search"
    )
    workspace = open_workspace(tmp_path, url)
    send(workspace, "quick", 7)
    assert receive(workspace, ["quick"]) == 7
    workspace.engine.dispose()


def test_a_job_that_cannot_be_queued_says_why(tmp_path, monkeypatch, caplog):
    def refuse(*_):
        raise StorageError("The database failed: no such option.")

    admin = new_project(open_workspace(tmp_path))
    monkeypatch.setattr(requests, "send", refuse)
    with caplog.at_level(logging.WARNING):
        job, _ = requests.find_job(admin, requests.submit(admin, "admin", "mine", "Mine"))
    assert (job.state, "no such option" in job.message, "no such option" in caplog.text) == ("queued", True, True)


def test_a_lane_ends_when_the_worker_command_is_killed(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    command = [BIN / "corefdesk", "worker", "--lane", "quick"]
    with psutil.Popen(command, env=os.environ | {"COREFDESK_HOME": str(tmp_path)}) as parent:
        try:
            wait_until(lambda: any(worker.is_live for worker in list_workers(admin)))
            (lane,) = parent.children()
        finally:
            parent.kill()
    wait_until(lambda: not lane.is_running() or lane.status() == psutil.STATUS_ZOMBIE)
    assert [worker.state for worker in list_workers(admin)] == ["stopped"]
