"""A local Dask cluster, whose workers are processes with folders of their own."""

import subprocess
from dataclasses import replace

import pytest
from distributed import Client, LocalCluster

from annotations.documents.exports import Contents, export_project
from annotations.storage.workspace import Workspace
from core import cluster as spreading
from core.errors import InputError, SetupError
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.knowledge.lookup import Knowledge, bundle_knowledge
from core.knowledge.shards import mine_documents, mine_parsed
from core.models.pairs.config import PairConfig
from core.models.pairs.training import train
from core.settings import Settings
from core.text.parsing import parse_documents
from tests.conftest import BIN
from tests.core.models.samples import reviews
from tests.corefdesk.test_train import invoke
from tests.projects import labelled_demo_documents, new_project
from tests.webapp.driving import wait_until

LOCAL = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False}, "dashboard_address": "127.0.0.1:0"}
DOCUMENTS = [replace(document, split=None) for document in labelled_demo_documents()]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, with the workers' processes by name."""
    with LocalCluster(n_workers=0, **LOCAL) as scheduler, Client(scheduler, set_as_default=False) as client:
        command = [BIN / "dask", "worker", client.scheduler.address, "--no-nanny", "--no-dashboard", "--nthreads=2"]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--local-directory=."]
        client.processes = {
            name: subprocess.Popen([*command, "--name", name], cwd=tmp_path_factory.mktemp(name)) for name in "ab"
        }
        client.wait_for_workers(2, timeout=180)
        yield client
        for process in client.processes.values():
            process.kill()
            process.wait()


@pytest.fixture
def address(cluster, monkeypatch):
    monkeypatch.setattr(spreading, "_CHUNK", 4)
    return cluster.scheduler.address


@pytest.fixture(scope="module")
def alone():
    return mine_documents(DOCUMENTS, None)


def test_knowledge_mined_on_a_cluster_equals_that_of_one_process(address, alone):
    mined = mine_documents(DOCUMENTS, address)
    assert mined == alone == mine_parsed(zip(DOCUMENTS, parse_documents(DOCUMENTS), strict=True), address)
    assert bundle_knowledge(mined).version == bundle_knowledge(alone).version


def test_and_still_does_when_a_worker_is_killed_with_work_in_hand(cluster, address, alone):
    def documents():
        yield from DOCUMENTS[:12]
        holder = wait_until(lambda: next((worker for worker, keys in cluster.has_what().items() if keys), None))
        cluster.processes[cluster.scheduler_info()["workers"][holder]["name"]].kill()
        yield from DOCUMENTS[12:]

    assert mine_documents(documents(), address) == alone
    assert len(cluster.nthreads()) == 1


def test_a_workspace_imports_on_the_cluster_what_it_would_by_itself(cluster, address, tmp_path):
    def exported(name, **settings):
        admin = new_project(Workspace(Settings(home=tmp_path / name, **settings)), DOCUMENTS[:10])
        export_project(admin, tmp_path / f"{name}.jsonl", None, Contents(unlabelled=True))
        return (tmp_path / f"{name}.jsonl").read_text()

    before = cluster.cluster.scheduler.n_tasks
    assert exported("spread", cluster=address) == exported("alone")
    assert cluster.cluster.scheduler.n_tasks == before + 3


def test_prediction_ships_the_run_and_a_workers_error_reads_as_at_home(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The workers cannot see this folder by that name.
    documents, config = reviews(), PairConfig(variant="review-cr", per_domain=True)
    train(documents, list(parse_documents(documents)), config, tmp_path / "run", Knowledge())
    write_documents(documents, tmp_path / "in.jsonl")
    invoke("predict", "run", "in.jsonl", "--output", "alone.jsonl", "--explain")
    invoke("predict", "run", "in.jsonl", "--output", "spread.jsonl", "--explain", "--cluster", address)
    assert (tmp_path / "spread.jsonl").read_text() == (tmp_path / "alone.jsonl").read_text()

    write_documents([replace(documents[0], domain="fan")], tmp_path / "in.jsonl")
    with pytest.raises(InputError, match="has the domain fan"):
        invoke("predict", "run", "in.jsonl", "--output", "spread.jsonl", "--cluster", address)
    assert len(list(read_documents([tmp_path / "spread.jsonl"]))) == len(documents)


def test_a_cluster_without_workers_or_a_wrong_address_is_named(monkeypatch):
    monkeypatch.setattr(spreading, "_WORKERLESS_SECONDS", 0.1)
    with LocalCluster(n_workers=0, **LOCAL) as empty, pytest.raises(SetupError, match="has no workers"):
        address = empty.scheduler_address
        mine_documents(DOCUMENTS, address)
    monkeypatch.setattr(spreading, "_CONNECT_SECONDS", 1)
    with pytest.raises(SetupError, match="No Dask scheduler answers"):
        mine_documents(DOCUMENTS, address)
