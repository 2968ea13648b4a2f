"""The whole loop in a real browser, from an empty workspace."""

import json
import os
import re
import signal

import pytest
from playwright.sync_api import expect

from annotations.campaigns.campaign import FORMAT_1, change_campaign
from annotations.jobs.requests import recent_jobs
from annotations.people.accounts import operator
from annotations.projects import open_project
from annotations.runs.finished import list_runs
from core.formats.writing import write_documents
from tests.projects import labelled_demo_documents
from tests.webapp.driving import (
    choose,
    go,
    import_file,
    press,
    rows,
    saved,
    sees,
    settle,
    start_labelling,
    type_in,
    upload,
    view,
    wait_until,
)
from webapp.navigation import PAGES


def test_every_page_says_what_to_do_when_it_is_empty(app, visit):
    page = visit(f"{app.url}/errors")
    sees(page, "There is no project yet")
    go(page, "Home")
    page.get_by_label("Name of a new project").fill("Kettles")
    press(page, "Create project")
    sees(page, "Next: import reviews or threads")
    for title in PAGES:
        go(page, title)
        expect(page.locator(".cd-error")).to_have_count(0)
        if title == "What if":  # The built-in model needs no data.
            sees(page, "The model says yes")
            continue
        expect(
            page.locator(".cd-notice:visible, [data-testid=stFileUploader]:visible, [data-testid=stForm]:visible").first
        ).to_be_visible()


def test_import_label_agree_adjudicate_mine_train_inspect(app, visit, tmp_path):
    ann = visit(app.url)
    ann.get_by_label("Name of a new project").fill("Loop")
    press(ann, "Create project")
    admin = open_project(operator(app.workspace), "Loop")
    change_campaign(admin, **FORMAT_1)

    write_documents([d for d in labelled_demo_documents() if d.is_labelled], tmp_path / "labelled.jsonl")
    import_file(ann, tmp_path / "labelled.jsonl")
    (tmp_path / "new.csv").write_text(
        "Title,Body\nA very long title,The Kestrel is a kettle. I love the lid. It is firm and it seals.\n"
    )
    upload(ann, tmp_path / "new.csv")
    choose(ann, "Text column", "Title")
    sees(ann, "A very long title")
    choose(ann, "Text column", "Body")
    type_in(ann, "Domain of documents that name none", "kettle")
    press(ann, "Import")
    sees(ann, "Import new.csv: Imported 1 document")

    ben = visit(ann.url)
    for page, name, keys in ((ann, "ann", "ynnn"), (ben, "ben", "ynny")):
        start_labelling(page, name)
        page.keyboard.type(keys)
        saved(page)
    go(ann, "Agreement")
    assert rows(ann, "Cohen's kappa")[0][:4] == ["ann and ben", "4", "0.750", "0.500 (-0.23 to 1.00)"]
    assert rows(ann, "ben: yes") == [["ann: yes", "1", "0"], ["ann: no", "1", "2"]]

    go(ann, "Adjudicate")
    ann.get_by_label("Reason").fill("Two *things*")
    ann.get_by_role("button", name="No, not the same").click()
    sees(ann, "Nothing needs a decision")
    view(ann, "History")
    assert "Two *things*" in rows(ann, "Reason")[0]

    go(ann, "Knowledge")
    press(ann, "Mine")
    choose(ann, "Domain", "kettle")
    type_in(ann, "Mention", "a green Kestrel")
    sees(ann, "kettle (kind of)")
    kept = ann.get_by_text(re.compile("keeps [0-9]+ of"))
    settle(ann)
    before = kept.inner_text()
    assert not re.search("[?&](top|count|score)=", ann.url)
    ann.get_by_role("slider", name="Minimum count").press("ArrowLeft")
    expect(kept).not_to_have_text(before)

    go(ann, "Train")
    view(ann, "Pair model")
    choose(ann, "Preset", "Quick")
    press(ann, "Train")
    sees(ann, "Training loss")
    press(ann, "Cancel")
    sees(ann, "Cancelled.")
    assert list_runs(admin) == []

    # The run outlasts its tab, the web process, and a worker.
    press(ann, "Train")
    wait_until(lambda: any("dev_f1" in point for point in recent_jobs(admin, ["train"])[-1].curve))
    address = ann.url
    ann.close(), ben.close(), app.kill()
    app.start()
    (worker,) = app.worker_ids("training")
    os.kill(worker, signal.SIGKILL)
    page = visit(address)
    sees(page, "Trained. Test F1 is")
    assert len(app.worker_ids("training")) == 2
    view(page, "Workers")
    assert ["Training", "CPU"] in [row[1:3] for row in rows(page, "Devices")]

    go(page, "Errors")
    choose(page, "Split", "Test")
    for name in ("pronoun_1st", "pronoun_2nd", "pronoun_3rd", "hashtag", "username"):
        expect(page.locator(f'.cd-forest tr[data-slice="{name}"] small').first).to_have_text(re.compile("[1-9].* pair"))
    page.locator('.cd-forest tr[data-slice="hashtag"] button').click()
    sees(page, "Examples: Hashtags")
    settle(page)
    page.get_by_test_id("stMain").get_by_role("link", name="Inspect").first.click()
    expect(page.locator(".cd-question")).to_contain_text("#")
    assert 0 <= float(rows(page, "Probability")[0][3].split()[0]) <= 1
    settle(page)
    choose(page, "Document", "kettle-01")
    press(page, "Score this document")
    for shown in ("F_C", "F_K", "F_SK", "Attention within the spans", "Attention over the context"):
        sees(page, shown)
    knowledge = rows(page, "Source")
    assert "kettle" in [phrase for phrase, *_ in knowledge]
    assert sum(float(weight) for _, _, weight, _ in knowledge) == pytest.approx(1, abs=0.02)

    go(page, "Data")
    view(page, "Export")
    press(page, "Prepare the file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download labels.jsonl").click()
    last = json.loads(download.value.path().read_text().splitlines()[-1])
    assert [pair.get("label") for pair in last["pairs"]][:4] == [1, 0, 0, 0]
