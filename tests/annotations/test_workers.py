"""Which worker gets which job. Workers only claim to have a GPU here: no test runs on one."""

import json
import threading

import pytest
from typer.testing import CliRunner

from annotations.jobs.lanes import receive
from annotations.jobs.requests import find_job, known_devices, recent_jobs, submit
from annotations.jobs.workers import list_workers, queues_for
from annotations.runs.resolve_requests import start_resolving
from annotations.worker import claims, loop
from annotations.worker.presence import present
from core.text.parsing import load_pipeline
from corefdesk._cli.main import app
from tests.annotations.test_faults import in_mid_import, on_sqlite, queue_import
from tests.annotations.test_jobs import after_a_silence
from tests.core.models.samples import MINILM
from tests.projects import new_project


def ask_for(admin, device, kind="train"):
    return submit(admin, "admin", kind, device, config={"device": device})


def taken(workspace, *devices):
    return list(iter(lambda: receive(workspace, queues_for(workspace, "training", devices)), None))


@pytest.mark.parametrize("kind", ["train", "train_chains"])
def test_a_job_for_a_gpu_goes_only_to_a_worker_that_has_it(workspace, kind):
    admin = new_project(workspace)
    cuda, mps, auto, cpu = (ask_for(admin, device, kind) for device in ("cuda", "mps", "auto", "cpu"))
    with present(workspace, "training", ["cuda", "cpu"], threading.Event()):
        assert [(worker.devices, worker.state) for worker in list_workers(admin)] == [(["cuda", "cpu"], "idle")]
        assert find_job(admin, cuda)[0].message == "Waiting for a worker with a GPU."
        assert find_job(admin, mps)[0].message.startswith("No running worker has MPS")
        assert taken(workspace, "cpu") == [cpu]
        assert taken(workspace, "cuda", "cpu") == [cuda, auto]


@on_sqlite
def test_once_the_gpu_has_gone_auto_takes_the_cpu_and_cuda_waits_and_says_why(workspace, monkeypatch):
    admin = new_project(workspace)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "gpu-box")
        with present(workspace, "training", ["cuda", "cpu"], threading.Event()):
            cuda, auto = ask_for(admin, "cuda"), ask_for(admin, "auto")
    assert ([worker.state for worker in list_workers(admin)], known_devices(admin)) == (["stopped"], ["cuda", "cpu"])
    assert taken(workspace, "cpu") == [auto]
    assert find_job(admin, cuda)[0].message.startswith("No running worker has CUDA")

    after_a_silence(monkeypatch)
    claims.recover(workspace, "training")
    assert taken(workspace, "cuda", "cpu") == [cuda, auto]  # The one message of each, and the lost one again.


@on_sqlite
def test_a_question_is_answered_while_an_import_runs(workspace, monkeypatch):
    admin = new_project(workspace)
    queue_import(admin, 50)
    monkeypatch.setattr(claims, "_PAUSE_SECONDS", 0)
    in_mid_import(monkeypatch, lambda: start_resolving(admin, [{"text": "I got a kettle. It leaks."}], None))
    loop.do_next(workspace, "quick")
    assert [recent_jobs(admin, [kind])[0].state for kind in ("resolve", "import")] == ["done", "done"]


def doctor(encoder, **settings):
    result = CliRunner().invoke(app, ["doctor", "--json", "--encoder", encoder], env=settings, catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def test_the_doctor_finds_a_sound_installation_sound():
    status, found = doctor(MINILM)
    assert (status, list(found)) == (0, ["database", "artefacts", "worker", "parser", "encoder", "builtin", "device"])


def test_the_doctor_names_every_fault_with_its_remedy(tmp_path):
    settings = {"DATABASE_URL": f"postgresql://test@/none?host={tmp_path}", "COREFDESK_ARTEFACTS_URL": "nowhere://x"}
    load_pipeline.cache_clear()
    status, found = doctor(str(tmp_path), COREFDESK_SPACY_MODEL="absent", **settings)
    remedies = {
        "database": "Check DATABASE_URL",
        "artefacts": "COREFDESK_ARTEFACTS_URL",
        "worker": "Mend that first",
        "parser": "corefdesk setup",
        "encoder": "Give the name of a model",
    }
    assert status == 1
    assert [part for part, remedy in remedies.items() if remedy not in found[part]["message"]] == []
    _, found = doctor(MINILM, COREFDESK_LOCAL_WORKER="false", COREFDESK_HOME=str(tmp_path))
    assert "Run `corefdesk worker`" in found["worker"]["message"]
