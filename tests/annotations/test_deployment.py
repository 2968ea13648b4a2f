"""The Procfile under honcho: web and worker have a folder each, and share only PostgreSQL and an S3 server."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import httpx
import psutil
import pytest
from sqlmodel import func, select, update

from annotations.jobs.requests import find_job
from annotations.jobs.workers import SILENCE_SECONDS, list_workers
from annotations.people.tokens import create_token
from annotations.runs.training_requests import start_training
from annotations.storage.artefacts import Artefacts, StoreError
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.runs import RunRow
from annotations.storage.workspace import Workspace
from core.formats.native import to_record
from core.models.loading import load_model
from core.models.pairs.config import PRESETS
from tests.conftest import BIN, ROOT
from tests.projects import labelled_demo_documents, new_project, one_pair_documents
from tests.servers import s3_server, start_postgres, stop_postgres
from tests.webapp.driving import answers, free_port, wait_until


@pytest.fixture
def s3(tmp_path, monkeypatch):
    with s3_server(tmp_path / "s3") as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield tmp_path / "s3" / "lab"
    pytest.importorskip("s3fs").S3FileSystem.clear_instance_cache()


@contextmanager
def honcho(name, folder, **environment):
    """One of the Procfile's processes. Gives a function that reads its log."""
    (home := folder / name).mkdir()
    own = {"COREFDESK_HOME": str(home), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **environment}
    command = [BIN / "honcho", "--procfile", ROOT / "Procfile", "start", name]
    log = folder / f"{name}.log"
    with log.open("wb") as output:
        process = psutil.Popen(command, cwd=home, env=os.environ | own, stdout=output, stderr=subprocess.STDOUT)
    try:
        yield process, log.read_text
    finally:
        with suppress(psutil.NoSuchProcess):
            children = process.children(recursive=True)
            process.terminate()
            process.wait()
            for child in psutil.wait_procs(children, timeout=10)[1]:
                child.kill()
        print(log.read_text())  # noqa: T201  Shown when the test fails.
    assert "Traceback" not in log.read_text()


def stored_documents(session):
    return session.exec(select(func.count(DocumentRow.id))).one()


def kill_in_mid_import(admin, log):
    def has_killed():
        with admin.writing("admin") as session:  # The import waits for this lock, so it cannot finish unseen.
            time.sleep(0.5)
            if stored := stored_documents(session):
                psutil.Process(int(re.search(r"The quick worker is process (\d+)", log())[1])).kill()
            return stored

    wait_until(has_killed)
    wait_until(lambda: "Starting another" in log())
    with admin.writing("admin") as session:
        session.exec(update(JobRow).values(updated=time.time() - SILENCE_SECONDS))


def test_a_deployment_imports_trains_and_predicts_through_faults(tmp_path, monkeypatch, s3, postgres, postgres_url):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    with honcho("release", tmp_path) as (release, _):
        assert release.wait() == 0
    admin, port = new_project(Workspace()), free_port()
    token = {"Authorization": f"Bearer {create_token(admin.person, 'test')}"}
    api = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1/projects/1", headers=token, trust_env=False, timeout=None
    )

    def ended(job):
        return api.get(f"/jobs/{job}", params={"wait": 180}).json()

    with honcho("web", tmp_path, PORT=str(port)) as (_, web_log):
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/_stcore/health"))
        records = [*map(to_record, labelled_demo_documents()[:20]), *one_pair_documents(180)]
        job = api.post("/imports", params={"name": "a.jsonl"}, content="\n".join(map(json.dumps, records))).json()
        assert job["message"].startswith("No worker is running")
        assert list(s3.rglob("a.jsonl"))

        with honcho("worker", tmp_path) as (_, log):
            kill_in_mid_import(admin, log)
            assert "The job will carry on" in api.get(f"/jobs/{job['id']}").json()["message"]
            assert ended(job["id"])["message"].startswith("Imported 200 documents")
            with admin.reading("admin") as session:
                assert stored_documents(session) == 200
            wait_until(lambda: not list(s3.rglob("a.jsonl")))

            stop_postgres(postgres)
            refused = api.get("/jobs")
            wait_until(lambda: "Trying again" in log())
            start_postgres(postgres)
            assert (refused.status_code, refused.json()["error"][:19]) == (503, "The database failed")

            (training,) = start_training(admin, ["kettle"], [replace(PRESETS["quick"].config, variant="review-cr")])
            assert ended(training)["state"] == "done", find_job(admin, training)
            asked = api.post("/predictions", json={"run": 1, "documents": [{"text": "I got a kettle. It leaks."}]})
            assert ended(asked.json()["id"])["result"]["documents"][0]["pairs"]
            assert {worker.lane for worker in list_workers(admin) if worker.is_live} == {"quick", "training"}
        assert log().count("worker is process") == 3
        assert "Network URL" not in web_log()  # Streamlit would have asked an outside service for the rest.

    with admin.reading("admin") as session:
        run = session.get_one(RunRow, 1)
    assert load_model(admin.workspace.artefacts.fetch(run.artefact)).learnt
    assert not list((tmp_path / "web").rglob("manifest.json"))
    admin.workspace.engine.dispose()


def test_a_store_serves_what_another_machine_wrote_and_names_its_failures(tmp_path, s3, monkeypatch):
    here, there = (Artefacts("s3://lab/own", tmp_path / name) for name in ("here", "there"))
    assert not there.exists("p/uploads/1")
    (here.draft("p/uploads/1") / "odd [1]*é.csv").write_text("text")
    here.publish("p/uploads/1")
    assert [(name, file.read()) for name, file in there.files("p/uploads/1")] == [("odd [1]*é.csv", b"text")]
    there.fetch("p/uploads/1")
    there.clear_cache()
    assert not list((tmp_path / "there").rglob("*.csv"))
    assert (there.fetch("p/uploads/1") / "odd [1]*é.csv").read_text() == "text"
    there.delete("p")
    assert not [path for path in s3.rglob("*") if path.is_file()]

    with pytest.raises(StoreError, match="s3://absent failed"):
        Artefacts("s3://absent", tmp_path / "here").publish("p/uploads/2")
