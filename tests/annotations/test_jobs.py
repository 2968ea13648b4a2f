import time
from dataclasses import replace

import pytest

from annotations import knowledge
from annotations.documents.exports import Contents, export_project
from annotations.jobs.lanes import receive
from annotations.jobs.requests import cancel, recent_jobs
from annotations.jobs.workers import SILENCE_SECONDS
from annotations.labelling import adjudication, agreement
from annotations.projects import start_demo
from annotations.runs.finished import comparable_runs, delete_run, list_runs
from annotations.runs.training_requests import start_training
from annotations.worker.claims import claim, recover
from annotations.worker.loop import do_next
from core.errors import CancelledError, InputError
from core.formats.reading import read_documents
from core.knowledge.curation import Edit
from core.models.pairs.config import PRESETS
from tests.projects import (
    add_documents,
    finish_jobs,
    label_next,
    labelled_demo_documents,
    new_project,
    one_pair_documents,
    upload_of,
)

QUICK = PRESETS["quick"].config
RULES = replace(QUICK, variant="rules")


@pytest.fixture
def admin(workspace):
    return new_project(workspace, labelled_demo_documents()[:20])


def after_a_silence(monkeypatch):
    later = time.time() + SILENCE_SECONDS + 1
    monkeypatch.setattr("time.time", lambda: later)


def test_too_few_labels_stop_training_before_anything_is_queued(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    label_next(admin, "yes")
    with pytest.raises(InputError, match="Too few labels"):
        start_training(admin, ["general"], [QUICK])
    assert recent_jobs(admin, ["train"]) == []


def test_a_double_click_trains_once_and_mining_does_not_wait_for_it(admin):
    assert start_training(admin, ["kettle"], [RULES]) == start_training(admin, ["kettle"], [RULES])
    knowledge.start_mining(admin)
    do_next(admin.workspace, "quick")
    assert [job.state for kind in ("mine", "train") for job in recent_jobs(admin, [kind])] == ["done", "queued"]
    finish_jobs(admin, "train")
    assert len(list_runs(admin)) == 1


def test_a_run_trains_on_the_labels_of_the_moment_it_was_asked_for(admin, tmp_path):
    start_training(admin, ["kettle"], [RULES])
    add_documents(admin, [replace(labelled_demo_documents()[12], id="late")])
    start_training(admin, ["kettle"], [RULES])
    finish_jobs(admin, "train")
    second, first = list_runs(admin)
    assert first.snapshot != second.snapshot
    assert comparable_runs([first, second]) == []
    export_project(admin, tmp_path / "out.jsonl", None, Contents(run=first.id))
    assert [document.id for document in read_documents(tmp_path / "out.jsonl")] == [
        f"kettle-{n}" for n in range(11, 16)
    ]
    delete_run(admin, first.id)
    assert list_runs(admin) == [second]


def test_a_run_records_its_knowledge_and_an_edit_changes_the_version(admin):
    start_training(admin, ["kettle"], [RULES])
    finish_jobs(admin, "train")
    knowledge.start_base_upload(
        admin, "general", upload_of("triples.tsv", "UsedFor\tkettle\tboil water\nIsA\tlid\tcover\n")
    )
    knowledge.start_base_upload(
        admin, "affect", upload_of("affect.tsv", "concept\tpleasantness\tpolarity\nloud\t-0.2\t-0.4\n")
    )
    assert finish_jobs(admin, "knowledge_base").state == "done"
    knowledge.save_edit(admin, Edit("kettle", "kestrel", "jug", "add"))
    start_training(admin, ["kettle"], [RULES])
    finish_jobs(admin, "train")
    second, first = (run.manifest["knowledge"] for run in list_runs(admin))
    assert first != second
    knowledge.remove_base(admin, "general")
    assert list(knowledge.list_sources(admin).bases) == ["affect"]


def test_a_click_on_a_stale_page_neither_replaces_nor_undoes_another_edit_of_the_phrase(admin):
    pin, block = (Edit("kettle", "lid", "hinge", action) for action in ("pin", "block"))
    knowledge.save_edit(admin, block, replaces=False)
    knowledge.save_edit(admin, block, replaces=False)
    with pytest.raises(InputError, match="just blocked “hinge”"):
        knowledge.save_edit(admin, pin, replaces=False)
    with pytest.raises(InputError, match="just blocked “hinge”"):
        knowledge.undo_edit(admin, pin)
    assert knowledge.list_edits(admin) == [block]
    knowledge.undo_edit(admin, block)
    knowledge.undo_edit(admin, block)
    assert knowledge.list_edits(admin) == []


def test_mining_leaves_out_dev_and_test(admin):
    knowledge.start_mining(admin)
    finish_jobs(admin, "mine")
    with knowledge.mined_domain(admin, "kettle") as mined:
        assert set(mined.documents.values()) == {f"kettle-{n:02}" for n in (*range(1, 11), *range(16, 21))}
    add_documents(admin, one_pair_documents(1))
    assert knowledge.list_sources(admin).outdated


def test_an_encoder_that_cannot_be_had_fails_the_job_with_its_name(admin, tmp_path):
    start_training(admin, ["kettle"], [replace(QUICK, encoder=str(tmp_path / "absent"))])
    job = finish_jobs(admin, "train")
    assert (job.state, list_runs(admin)) == ("failed", [])
    assert "absent" in job.message
    assert "unexpectedly" not in job.message


def test_a_waiting_job_that_is_cancelled_never_runs(admin):
    cancel(admin, knowledge.start_mining(admin))
    assert finish_jobs(admin, "mine").state == "cancelled"
    assert knowledge.list_sources(admin).mined == {}


def test_a_silent_workers_job_goes_to_another_and_the_first_must_stop(admin, monkeypatch):
    job_id = knowledge.start_mining(admin)
    silent = claim(admin.workspace, receive(admin.workspace, ["quick"]))
    assert claim(admin.workspace, job_id) is None
    recover(admin.workspace, "quick")
    assert recent_jobs(admin, ["mine"])[0].state == "running"
    after_a_silence(monkeypatch)
    recover(admin.workspace, "quick")
    assert finish_jobs(admin, "mine").state == "done"
    silent.end("failed", "Too late.")
    assert recent_jobs(admin, ["mine"])[0].state == "done"
    with pytest.raises(CancelledError):
        silent.report("Still here")


def test_a_job_that_keeps_killing_its_worker_is_given_up(admin, monkeypatch):
    knowledge.start_mining(admin)
    while job_id := receive(admin.workspace, ["quick"]):
        claim(admin.workspace, job_id)
        after_a_silence(monkeypatch)
        recover(admin.workspace, "quick")
    (job,) = recent_jobs(admin, ["mine"])
    assert (job.state, job.message[:23]) == ("failed", "The worker died 3 times")


@pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
def test_the_demo_has_disagreements_knowledge_and_a_trained_model(workspace):
    member = start_demo(new_project(workspace).person)
    assert finish_jobs(member, "demo").state == finish_jobs(member, "train").state == "done"
    cases = adjudication.cases(member)
    assert 0.5 < agreement.agreement_report(member).overall.pairs["model-labelled A", "model-labelled B"].kappa < 1
    assert sum(case.needs_decision for case in cases) > 5
    with knowledge.mined_domain(member, "kettle") as mined:
        assert "kettle" in [row.phrase for row in mined.rank("Kestrel") if row.kind_of]
    (group,) = comparable_runs(list_runs(member))
    losses = [epoch["loss"] for epoch in group["default"].metrics["history"]]
    assert losses[-1] < losses[0]
