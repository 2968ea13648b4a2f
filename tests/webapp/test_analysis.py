"""A researcher reads a run's errors, compares it with another system's, asks what if, and takes the report along."""

import zipfile
from dataclasses import replace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from annotations.documents.imports import start_run_import
from annotations.knowledge import list_edits
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training
from core.formats.native import to_record
from core.models.pairs.config import PairConfig
from core.models.rules.resolver import THRESHOLD
from tests.core.evaluation.analysis.marked import THREAD_KEY, THREAD_RESPONSE, marked
from tests.projects import new_project, upload_of, with_pairs
from tests.webapp.driving import choose, go, press, rows, sees, settle, type_in, view, wait_until

MARKUP = "<b>5$</b> *x* :smile:"
# Gold says no, and any resolver is sure that it is yes.
DOUBTFUL = with_pairs("lamp", f"The lamp came. The lamp works. {MARKUP}", split="test") | {
    "pairs": [{"mention": [0, 8], "anaphor": [15, 23], "label": 0}]
}


@pytest.fixture(scope="module")
def project(app):
    """Run 1 is the rules, and run 2 another system's chains."""
    texts = ("The Kestrel is a kettle.", "My Kestrel is a good kettle.", "The Kestrel kettle boils. The kettle hums.")
    review = replace(marked("I got [o|a Kestrel]. [o|The kettle] leaks.", name="review"), split="test")
    documents = [replace(THREAD_KEY, split="test"), review, DOUBTFUL, *({"id": text, "text": text} for text in texts)]
    admin = new_project(app.workspace, documents)
    start_training(admin, ["general"], [PairConfig(variant="rules")])
    wait_until(lambda: list_runs(admin))
    start_run_import(admin, [upload_of("run.jsonl", [to_record(THREAD_RESPONSE)])], "Other")
    wait_until(lambda: len(list_runs(admin)) == 2)
    return admin


def cell(page, row, column):
    return (
        page.get_by_role("row")
        .filter(has=page.get_by_role("cell", name=row, exact=True))
        .get_by_role("cell")
        .nth(column)
    )


@pytest.mark.usefixtures("project")
def test_cells_and_bars_open_examples_that_have_links_of_their_own(app, visit):
    page = visit(f"{app.url}/errors?run=2")
    view(page, "Chains")
    assert ["Tweet-initial usernames", "1", "3", "1", "1"] in rows(page, "Linked")
    cell(page, "Missed entities", 2).get_by_role("button").click()
    expect(page.get_by_role("dialog")).to_contain_text("#fail · #fail")
    address = page.get_by_role("dialog").get_by_role("link", name="Inspect").get_attribute("href")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    costliest = rows(page, "Type of error")[0][0]
    page.locator(".barlayer .point path").first.click(force=True)
    expect(page.get_by_role("dialog")).to_contain_text(costliest)
    page.goto(urljoin(app.url, address))
    expect(page.locator("mark.cd-focus")).to_have_text(["#fail", "#fail"])

    page.goto(f"{app.url}/errors?run=2&view=mentions")
    choose(page, "Only within", "Objects")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save this combination").click()
    page.get_by_label("Name of the slice").fill(MARKUP)
    press(page, "Save the slice")
    page.keyboard.press("Escape")
    choose(page, "Slices by", "Saved slices")
    sees(page, f"Examples: {MARKUP}")
    assert rows(page, "Recall")[0][:3] == [MARKUP, "3", "3"]

    page.goto(f"{app.url}/compare?runs=1&runs=2")
    assert rows(page, "Difference")[-1][:2] == ["CoNLL", "1"]
    cell(page, "All mentions", 2).get_by_role("button").click()
    expect(page.get_by_role("dialog")).to_contain_text("first run:")


@pytest.mark.usefixtures("project")
def test_a_doubted_label_reaches_the_adjudicator_and_the_report_stands_alone(app, visit, tmp_path):
    page = visit(f"{app.url}/errors?run=1")
    view(page, "Threshold")
    page.get_by_role("slider").press("Home")
    expect(cell(page, "Run 1, at 0.00", 3)).to_contain_text("1.000")
    view(page, "Doubtful gold")
    page.get_by_role("button", name="Send to adjudication").last.click()
    expect(page.get_by_role("button", name="Sent to adjudication")).to_be_disabled()

    view(page, "Export")
    for kind, name in (("CSV tables", "analysis-tables.zip"), ("HTML report", "analysis.html")):
        view(page, kind)
        press(page, "Prepare the file")
        with page.expect_download() as download:
            page.get_by_role("link", name=f"Download {name}").click()
        download.value.save_as(tmp_path / name)
    assert "chain-errors.csv" in zipfile.ZipFile(tmp_path / "analysis-tables.zip").namelist()
    go(page, "Adjudicate")
    sees(page, "and run 1 says")

    page.goto("about:blank")
    page.set_content((tmp_path / "analysis.html").read_text(encoding="utf-8"))
    expect(page.locator(".main-svg .scatterlayer .trace")).to_have_count(2)
    expect(page.locator("article").filter(has_text=MARKUP)).to_have_count(1)


@pytest.mark.usefixtures("project")
def test_what_if_follows_a_switched_phrase_and_an_edited_text(app, visit):
    page = visit(f"{app.url}/inspect?run=1&document=review")
    page.get_by_role("link", name="Edit the text").click()
    sees(page, "Attention is not proof of cause")
    probability = page.get_by_test_id("stMetricValue")
    before, effect = probability.inner_text(), float(cell(page, "kettle", 3).inner_text())
    cell(page, "kettle", 4).get_by_role("button").click()
    expect(probability).not_to_have_text(before)
    assert float(probability.inner_text()) == pytest.approx(float(before) + effect, abs=0.002)
    page.get_by_label("Text", exact=True).fill("🔋 I got a Kestrel. The big kettle leaks.")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator(".cd-question")).to_have_text("Does The big kettle refer to a Kestrel?")


@pytest.mark.usefixtures("project")
def test_the_address_holds_the_slice_and_the_pair_and_an_unknown_one_says_so(app, visit):
    page = visit(f"{app.url}/errors?run=1")
    expect(page.locator(".cd-forest [data-slice=all]")).to_be_visible()
    expect(page.locator(".cd-forest [data-slice=pronoun_2nd]:has-text('0 pairs')")).to_have_count(0)
    page.locator(".cd-forest [data-slice=not_pronoun] button").dblclick()
    sees(page, "Examples: Other anaphors")
    sees(page, f"(threshold {THRESHOLD:.3f})")
    settle(page)
    page.get_by_test_id("stMain").get_by_role("link", name="Inspect").first.click()
    expect(page.locator(".cd-question")).to_have_text("Does The lamp refer to The lamp?")
    page.go_back()
    sees(page, "Examples: Other anaphors")
    page.reload()
    sees(page, "Examples: Other anaphors")
    for wrong in ("errors?run=99", "errors?run=1&slice=no", "inspect?run=1&document=lamp&pair=1-2-3-4"):
        page.goto(f"{app.url}/{wrong}")
        sees(page, "which is not here")


def test_a_kind_can_be_added_before_mining_and_a_double_click_blocks_one_phrase(app, visit, project):
    page = visit(f"{app.url}/knowledge")
    type_in(page, "Word", "Moonbeam")
    type_in(page, "Phrase", "a clock")
    press(page, "Add")
    sees(page, "clock (kind of, added)")
    press(page, "Mine")
    expect(page.get_by_role("button", name="Mine again")).to_be_visible()
    type_in(page, "Mention", "Kestrel")
    sees(page, "kettle (kind of)")
    page.get_by_role("button", name="Block").locator("visible=true").dblclick()
    sees(page, "“kettle” (kind of, blocked) is not used")
    assert [(edit.phrase, edit.action) for edit in list_edits(project)] == [("clock", "kind"), ("kettle", "block")]
