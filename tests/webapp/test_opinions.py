"""The Opinions and Tokens pages, and the REST examples, on a real server."""

import httpx
from playwright.sync_api import expect

from annotations.surveys.edits import hide_attributes, merge_attributes, project_edits
from annotations.surveys.stored import delete_survey, list_surveys
from tests.documented import run_examples
from tests.projects import new_project
from tests.webapp.driving import choose, go, press, rows, sees, settle, type_in, upload, view

REVIEWS = """Product,Rating,Review
<b>Breeze</b>,5,I love this fan. Its cord is too short.
<b>Breeze</b>,1,"=1 star, *wow* :smile: $5 <i>x</i>. The timer is small. It is useless."
<b>Breeze</b>,5,The timer is great.
<b>Breeze</b>,5,The timer is great.
Gale,1,The timer is awful.
"""


def find_opinions(page, path):
    upload(page, path, "Reviews as")
    sees(page, "The first reviews")
    settle(page)
    choose(page, "Model", "Rules")
    page.get_by_role("button", name="Find opinions").dblclick()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value.path().read_text()


def test_an_analyst_goes_from_an_upload_to_a_corrected_report(app, visit, tmp_path):
    (tmp_path / "fans.csv").write_text(REVIEWS)
    address = f"{app.url}/opinions?project={new_project(app.workspace, name='Fans').project_id}"
    page = visit(address)
    find_opinions(page, tmp_path / "fans.csv")
    sees(page, "4 reviews, not counting 1 duplicate.")
    sees(page, "Pronouns were resolved by the rule-based resolver")
    assert rows(page, "Attribute") == [["timer", "50% (15–85)", "", "25% (5–70)", "3 of 4"]]
    view(page, "Compare")
    expect(page.get_by_role("columnheader", name="<b>Breeze</b>")).to_be_visible()
    choose(page, "Break down by", "Rating")
    page.reload()
    assert [(row[0], row[-1]) for row in rows(page, "Rating")] == [("1", "2"), ("5", "2")]

    view(page, "Overview")
    page.get_by_role("link", name="timer").click()
    sees(page, "“It” is “The timer”")
    page.locator(".cd-opinion summary").first.click()
    sees(page, "=1 star, *wow* :smile: $5 <i>x</i>.")
    page.get_by_role("button", name="Reject").first.dblclick()
    sees(page, "4 opinions on the reviewed products, and 1 rejected.")
    expect(page.get_by_role("button", name="Restore")).to_be_focused()
    view(page, "Edits")
    choose(page, "Attributes", "timer")
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_label("New name", exact=True).fill("*Clock*")
    press(page, "Rename")
    sees(page, "Renamed: timer, named “*Clock*”")
    view(page, "Download")
    assert "<b>Breeze</b>,*Clock*,2,0,1,1," in download(page, "Counts by product")
    assert "<h3>*Clock*</h3>" in download(page, "Report")
    assert "This fan's cord is too short." in download(page, "Texts with pronouns replaced")

    other = visit(address)
    view(other, "New analysis")
    (tmp_path / "more.csv").write_text("Review\nThe timer is awful.\n")
    find_opinions(other, tmp_path / "more.csv")
    sees(other, "From more.csv")
    view(other, "Sentences")
    sees(other, "*Clock* · negative")
    view(page, "Overview")
    sees(page, "From fans.csv")
    page.goto(f"{address}&analysis=99")
    sees(page, "This link names the analysis “99”")


def test_attributes_that_someone_edited_after_they_were_chosen_are_neither_hidden_nor_merged(app, visit, tmp_path):
    parts = ("timer", "cord", "battery", "screen", "price")
    (tmp_path / "fans.csv").write_text("Review\n" + "".join(f"The {part} is awful.\n" for part in parts))
    admin = new_project(app.workspace, name="Two analysts")
    page = visit(f"{app.url}/opinions?project={admin.project_id}")
    find_opinions(page, tmp_path / "fans.csv")
    sees(page, "5 reviews")
    view(page, "Edits")

    def pick(*attributes):
        for attribute in attributes:
            choose(page, "Attributes", attribute)
            page.keyboard.press("Escape")
            settle(page)

    pick("timer")
    merge_attributes(admin, ["timer", "cord"])
    press(page, "Hide")
    sees(page, "“timer” was edited after you chose it")
    pick("battery", "screen", "price")
    hide_attributes(admin, ["battery"])
    press(page, "Merge")
    sees(page, "“battery” was edited after you chose it")
    hidden = {key: edit.hidden for key, edit in project_edits(admin).attributes.items()}
    assert hidden == {"timer": False, "cord": False, "battery": True}
    pick("price")
    press(page, "Hide")
    sees(page, "Hidden: price")


def test_deleting_an_analysis_that_someone_else_has_deleted_shows_one_error(app, visit, tmp_path):
    (tmp_path / "fans.csv").write_text(REVIEWS)
    admin = new_project(app.workspace, name="Deleted twice")
    page = visit(f"{app.url}/opinions?project={admin.project_id}")
    find_opinions(page, tmp_path / "fans.csv")
    sees(page, "4 reviews")
    view(page, "Edits")
    page.get_by_role("button", name="Delete this analysis").click()
    delete_survey(admin, list_surveys(admin)[0].id)
    press(page, "Delete")
    sees(page, "This project has no analysis")
    settle(page)
    expect(page.locator(".cd-error")).to_have_count(1)
    sees(page, "See what reviews praise and blame")


def test_a_token_from_the_page_runs_the_examples_in_the_docs_until_it_is_revoked(app, visit, monkeypatch):
    page = visit(f"{app.url}/?project={new_project(app.workspace, name='Programs').project_id}")
    go(page, "Tokens")
    type_in(page, "What the token is for", "examples")
    press(page, "Create a token")
    token = page.get_by_test_id("stCode").first.inner_text().strip()
    for name, value in {"COREFDESK_URL": app.url, "COREFDESK_TOKEN": token, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    run_examples("api.md", "REST")

    press(page, "Revoke")
    sees(page, "The token no longer works.")
    assert httpx.get(f"{app.url}/api/v1/projects", headers={"Authorization": f"Bearer {token}"}).status_code == 401
