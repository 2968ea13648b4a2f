"""A newcomer asks the built-in model, adapts it, and takes the run and its answers along."""

import json

import pytest
from playwright.sync_api import expect

from annotations.runs.finished import list_runs
from annotations.storage.tables.jobs import WorkerRow
from tests.annotations.test_runs import KETTLE, join_two_chains
from tests.core.models.samples import reviews
from tests.projects import add_documents, finish_jobs, new_project, open_workspace
from tests.webapp.driving import App, press, rows, sees, type_in, upload, view

MARKUP = "<b>5$</b> *x* :smile:"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The test's own process does the jobs, which spares two workers their start."""
    with App(tmp_path_factory.mktemp("app"), COREFDESK_LOCAL_WORKER="false") as running:
        running.workspace = open_workspace(running.home)
        yield running
    assert "Traceback" not in running.log("web"), running.log("web")


def downloaded(page):
    press(page, "Prepare the file")
    with page.expect_download() as download:
        page.locator("a.cd-button").click()
    return download.value.path()


def test_the_builtin_model_answers_with_nothing_trained(app, visit, tmp_path):
    admin = new_project(app.workspace, [{"id": "raw", "text": KETTLE}], "New")
    page = visit(f"{app.url}/what_if?project={admin.project_id}")
    sees(page, "Waiting for the worker")
    finish_jobs(admin, "what_if")
    sees(page, "a kettle · It")

    (tmp_path / "new.csv").write_text(f"id,review\n{MARKUP},I got a lamp. It hums.\n")
    page.goto(f"{app.url}/train?project={admin.project_id}&view=resolve")
    upload(page, tmp_path / "new.csv", "Reviews or threads")
    sees(page, "new.csv")
    page.get_by_role("button", name="Resolve", exact=True).dblclick()
    sees(page, "No worker is running")
    finish_jobs(admin, "resolve_file")
    sees(page, "1 chain in 1 document")
    sees(page, MARKUP)
    page.reload()
    assert json.loads(downloaded(page).read_text())["chains"][0]["mentions"] == [[6, 12], [14, 16]]


def test_a_small_project_adapts_it_and_the_run_is_renamed_scored_again_and_moved(app, visit, tmp_path):
    admin = new_project(app.workspace, reviews(train=3, dev=0, test=1), "Small")
    page = visit(f"{app.url}/train?project={admin.project_id}")
    expect(page.get_by_role("combobox", name="Preset")).to_have_value("Adapt")
    type_in(page, "Name of the run", "First")
    page.get_by_role("button", name="Train", exact=True).dblclick()
    sees(page, "No worker is running")
    finish_jobs(admin, "train_chains")
    sees(page, "First: Trained. Test CoNLL F1 is")
    (run,) = list_runs(admin)

    view(page, "Runs")
    sees(page, "Score the built-in model")
    finish_jobs(admin, "baseline")
    sees(page, "Built-in model")
    join_two_chains(admin, "r3")
    page.reload()
    press(page, "Score it again")
    sees(page, "No worker is running")
    finish_jobs(admin, "score_run")
    expect(page.get_by_text("Gold has changed")).to_have_count(0)
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Name", exact=True).press("Enter")
    sees(page, f"{run.id}. {MARKUP}")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Download").click()
    (tmp_path / "moved.zip").write_bytes(downloaded(page).read_bytes())

    other = new_project(app.workspace, reviews(train=0, dev=0, test=1), "Other")
    page.goto(f"{app.url}/train?project={other.project_id}&view=add-a-run&from=from-a-file")
    upload(page, tmp_path / "moved.zip", "A downloaded run")
    sees(page, "moved.zip")
    press(page, "Add it to this project")
    sees(page, "No worker is running")
    finish_jobs(other, "upload_run")
    sees(page, "Added as run")
    view(page, "Runs")
    assert rows(page, "Started")[0][0].endswith(". moved")


def test_a_gpu_changes_the_preset_and_one_that_cannot_be_used_says_why(app, visit):
    admin = new_project(app.workspace, name="Large")
    add_documents(admin, reviews(train=51, dev=0, test=0))
    with app.workspace.writing() as session:
        session.add(WorkerRow(host="old", lane="training", devices=["cpu"], unusable={"cuda": "It has no kernels."}))
        session.add(WorkerRow(host="new", lane="training", devices=["cuda", "cpu"], updated=2**40))
    page = visit(f"{app.url}/train?project={admin.project_id}")
    sees(page, "The GPU of old cannot be used: It has no kernels.")
    expect(page.get_by_role("combobox", name="Preset")).to_have_value("GPU")
