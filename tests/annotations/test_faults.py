"""Each fault ends with nothing lost, no job left running, and a message that says what happened.

Processes are killed in test_deployment.py, and in the browser tests test_loop.py and test_annotate.py.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub
import pytest
from sqlalchemy import event
from sqlmodel import func, select

from annotations.documents.imports import start_import
from annotations.jobs.clearing import clear_workspace
from annotations.jobs.lanes import receive
from annotations.jobs.requests import cancel, recent_jobs, resume
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.workspace import StorageError
from annotations.worker import claims, importing, loop
from core.errors import InputError
from core.formats.reading import ReadOptions
from core.models.training import checkpoints
from tests.annotations.test_jobs import QUICK, RULES, after_a_silence
from tests.core.models.samples import reviews, write_small_encoder
from tests.projects import answer_to, finish_jobs, new_project, one_pair_documents, send, take, upload_of
from tests.servers import start_postgres, stop_postgres

on_sqlite = pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("workspace", ["postgresql"], indirect=True)


def queue_import(admin, count):
    return start_import(admin, [upload_of("a.jsonl", one_pair_documents(count))], ReadOptions(), None, True)


def stored_documents(admin):
    """Hidden ones too."""
    with admin.reading("admin") as session:
        return session.exec(select(func.count(DocumentRow.id))).one()


def files(workspace):
    return {path.name for path in workspace.home.rglob("*") if path.is_file()}


def in_mid_import(monkeypatch, fault):
    """Once, after the first chunk is stored."""
    faults, refresh = [fault], importing.refresh_summaries
    monkeypatch.setattr(importing, "refresh_summaries", lambda *given: faults.pop()() if faults else refresh(*given))


@on_postgresql
def test_an_import_carries_on_after_the_database_restarts(workspace, postgres, monkeypatch):
    admin = new_project(workspace)
    queue_import(admin, 50)
    in_mid_import(monkeypatch, lambda: stop_postgres(postgres))
    monkeypatch.setattr(claims._log, "warning", lambda *_: start_postgres(postgres))
    job = finish_jobs(admin, "import")
    assert job.state == "queued"
    assert job.message.startswith("The database failed")
    after_a_silence(monkeypatch)
    claims.recover(workspace, "quick")
    assert finish_jobs(admin, "import").message.startswith("Imported 50 documents")
    assert (stored_documents(admin), "a.jsonl" in files(workspace)) == (50, False)


@on_sqlite
def test_a_full_database_refuses_labels_and_stops_an_import_and_both_can_be_done_again(workspace):
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    admin = new_project(workspace, [{"id": "first", "text": "A lamp came. It works."}])
    label = answer_to(take(admin), 0, "yes", note="long " * 400)
    job_id, pages = queue_import(admin, 100), 1  # SQLite takes a limit below the file's size for that size.
    event.listen(workspace.engine, "checkout", limit)
    job = finish_jobs(admin, "import")
    assert (job.state, job.can_resume) == ("failed", True)
    assert "is full" in job.message
    with pytest.raises(StorageError, match="disk is full"):
        for number in range(1000):
            send(admin, label := label | {"id": f"label{number}"})

    pages = 2**30
    assert not send(admin, label)["refused"]
    resume(admin, job_id)
    assert finish_jobs(admin, "import").message.startswith("Imported 100 documents")
    assert stored_documents(admin) == 101


@on_sqlite
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full to stand for a full disk")
def test_training_stops_at_a_full_disk_and_resumes_from_its_checkpoint(workspace, tmp_path, monkeypatch):
    def room_for_one(tensors, path, metadata):
        Path("/dev/full").write_bytes(b"0") if path.with_suffix(".safetensors").exists() else save(
            tensors, path, metadata
        )

    admin, save = new_project(workspace, reviews(train=8, dev=4, test=0)), checkpoints.save_file
    config = replace(QUICK, encoder=write_small_encoder(tmp_path / "encoder"), frozen_epochs=2, epochs=0, width=8)
    kept, given_up = start_training(admin, ["kettle", "lamp"], [config, replace(config, seed=1)])
    with monkeypatch.context() as full:
        full.setattr(checkpoints, "save_file", room_for_one)
        job = finish_jobs(admin, "train")
    assert (job.state, job.can_resume, list_runs(admin)) == ("failed", True, [])
    assert "is full" in job.message

    after_an_hour(workspace)
    assert clear_workspace(workspace, checkpoints=False).resumable == 2
    resume(admin, kept)
    assert clear_workspace(workspace, checkpoints=True).freed_bytes > 0
    assert len(list(workspace.home.rglob("checkpoint.safetensors"))) == 1
    with pytest.raises(InputError, match="nothing to resume"):
        resume(admin, given_up)

    said = []
    monkeypatch.setattr(claims.Claim, "report", lambda _, message, fraction=None: said.append(message))
    assert finish_jobs(admin, "train").state == "done"
    assert {message for message in said if "epoch" in message} == {"Training, epoch 2"}
    assert [row["epoch"] for row in list_runs(admin)[0].metrics["history"]] == [1, 2]
    assert "checkpoint.safetensors" not in files(workspace)


def after_an_hour(workspace):
    for path in (workspace.home / "artefacts").rglob("*"):
        os.utime(path, (time.time() - 3601,) * 2)


@on_sqlite
def test_cleaning_takes_abandoned_drafts_and_leaves_fresh_ones_and_artefacts(workspace):
    artefacts = workspace.artefacts
    for name in ("abandoned", "published"):
        (artefacts.draft(f"p/runs/{name}") / name).write_text("x" * 1000)
    artefacts.publish("p/runs/published")
    after_an_hour(workspace)
    (artefacts.draft("p/runs/fresh") / "fresh").touch()
    assert clear_workspace(workspace, checkpoints=True).freed_bytes >= 1000
    assert files(workspace) & {"abandoned", "published", "fresh"} == {"published", "fresh"}


@on_sqlite
def test_an_encoder_that_cannot_be_downloaded_fails_the_job_and_says_so(workspace, monkeypatch):
    class Blocked(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    admin, asked = new_project(workspace, reviews()), []
    with HTTPServer(("127.0.0.1", 0), Blocked) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address, constants = f"http://127.0.0.1:{hub.server_port}", huggingface_hub.constants
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        start_training(admin, ["kettle"], [replace(QUICK, encoder="lab/encoder")])
        job = finish_jobs(admin, "train")
        hub.shutdown()
    assert asked
    assert (job.state, list_runs(admin)) == ("failed", [])
    assert job.message.startswith("Could not load the encoder lab/encoder")


def test_clicks_on_train_at_the_same_moment_queue_one_job(workspace):
    admin = new_project(workspace, reviews(train=4, dev=0, test=0))
    with ThreadPoolExecutor(4) as clicks:
        queued = list(clicks.map(lambda _: start_training(admin, ["kettle"], [RULES]), range(4)))
    assert queued == [[job.id for job in recent_jobs(admin, ["train"])]] * 4


@on_sqlite
def test_a_dead_workers_job_is_not_shown_as_running_and_can_be_cancelled(workspace, monkeypatch):
    admin = new_project(workspace)
    job_id = queue_import(admin, 1)
    claims.claim(workspace, receive(workspace, ["quick"]))
    after_a_silence(monkeypatch)
    (job,) = recent_jobs(admin, ["import"])
    assert (job.state, job.message[:28]) == ("queued", "The worker stopped answering")
    cancel(admin, job_id)
    assert (recent_jobs(admin, ["import"])[0].state, "a.jsonl" in files(workspace)) == ("cancelled", False)


@on_sqlite
def test_a_worker_that_is_told_to_stop_hands_its_job_on_however_often(workspace, monkeypatch):
    admin = new_project(workspace)
    queue_import(admin, 1)
    for _ in range(4):
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            in_mid_import(patch, sys.exit)
            loop.do_next(workspace, "quick")
    assert finish_jobs(admin, "import").message.startswith("Imported 1 document")
