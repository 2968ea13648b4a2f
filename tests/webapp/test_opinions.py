"""The Opinions and Tokens pages, and the REST examples, on a real server."""

import httpx
from playwright.sync_api import expect

from tests.documented import run_examples
from tests.projects import new_project
from tests.webapp.driving import go, press, rows, sees, settle, type_in, upload, wait_until

REVIEWS = """Product,Review
<b>Breeze</b>,I love this fan. Its cord is too short.
<b>Breeze</b>,"=1 star, *wow* :smile: $5 <i>x</i>. The timer is small. It is useless."
<b>Breeze</b>,The timer is great.
"""
SENTENCES = "Sentence (click for the whole review)"


def open_row(page, number, title):
    """The table is a canvas, which ignores clicks until it has been drawn."""

    def is_open():
        page.get_by_test_id("stDataFrame").click(position={"x": 220, "y": 17 + 35 * number}, delay=100)
        page.wait_for_timeout(700)
        settle(page)
        return page.get_by_text(title).is_visible()

    wait_until(is_open)


def test_an_analyst_goes_from_an_upload_to_sentences_and_exports(app, visit, tmp_path):
    (tmp_path / "fans.csv").write_text(REVIEWS)
    page = visit(f"{app.url}/opinions?project={new_project(app.workspace, name='Fans').project_id}")
    upload(page, tmp_path / "fans.csv", "Reviews as")
    sees(page, "The first reviews")
    settle(page)
    press(page, "Find opinions")
    sees(page, "Opinions: 5, of which 1 found only through coreference")
    sees(page, "Pronouns were resolved by the rule-based resolver")
    expect(page.locator(".ytick").get_by_text("<b>Breeze</b>", exact=True)).to_be_visible()

    sees(page, "<b>Breeze</b> · timer")
    assert [row[1:] for row in rows(page, SENTENCES)] == [
        ["neutral", "stated"],
        ["negative", "through\N{NO-BREAK SPACE}coreference:\n“It” is “The timer”"],
        ["positive", "stated"],
    ]
    page.locator(".cd-opinion summary").first.click()
    sees(page, "=1 star, *wow* :smile: $5 <i>x</i>.")
    open_row(page, 3, "<b>Breeze</b> · cord")
    page.get_by_text("Only those found through coreference").click()
    sees(page, "All (1)")
    sees(page, "<b>Breeze</b> · timer")

    with page.expect_download() as download:
        page.get_by_role("link", name="Texts with pronouns replaced").click()
    rewritten = download.value.path().read_text()
    assert "This fan's cord is too short." in rewritten
    assert "\"'=1 star" in rewritten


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
