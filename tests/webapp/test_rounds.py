"""A team's work in a real browser: a pilot round, new guidelines, a second round, and a release of each."""

import re
import zipfile

from playwright.sync_api import expect

from annotations.labelling.held_back import held_back
from annotations.people import members
from annotations.people.accounts import add_account
from annotations.people.sign_in import sign_in
from core.formats.reading import read_documents
from tests.projects import new_project, one_pair_documents, open_workspace
from tests.webapp.driving import (
    App,
    choose,
    go,
    listed_documents,
    menu_items,
    press,
    rows,
    saved,
    sees,
    settle,
    view,
    wait_until,
)
from webapp.server import COOKIE

PASSWORD = "a long enough one"


def start_round(page, documents, overlap):
    go(page, "Rounds")
    view(page, "New round")
    page.get_by_role("spinbutton", name="Documents", exact=True).fill(str(documents))
    page.get_by_role("spinbutton", name="Documents labelled by several people").fill(str(overlap))
    page.get_by_text("Pick the documents at random").click()
    press(page, "Start the round")
    sees(page, "has started")


def answer(page, keys):
    go(page, "Annotate")
    for key in keys:
        expect(page.locator(".cd-question")).to_be_visible()
        page.keyboard.press(key)
        saved(page)


def release(page, name):
    go(page, "Releases")
    if not page.get_by_label("Name of the release").is_visible():
        page.get_by_text("New release").click()
    page.get_by_label("Name of the release").fill(name)
    page.get_by_role("button", name="Freeze the release").dblclick()
    expect(page.locator(".cd-data-card h1")).to_have_text(f"Kettles: {name}")
    settle(page)


def test_a_pilot_round_a_second_round_and_their_releases(tmp_path, visit):
    workspace = open_workspace(tmp_path)
    admin = new_project(workspace, [record | {"split": "train"} for record in one_pair_documents(6)])
    add_account(admin.person, "boss", PASSWORD, admin=True)
    tokens = [sign_in(workspace, "boss", PASSWORD)]
    tokens += [
        members.accept_as_newcomer(workspace, members.invite(admin, "annotator"), n, PASSWORD) for n in ("ann", "ben")
    ]
    with App(tmp_path, COREFDESK_LOCAL_WORKER="false") as app:
        cookies = ({"name": COOKIE, "value": token, "url": app.url} for token in tokens)
        boss, ann, ben = (visit(app.url, storage_state={"cookies": [cookie], "origins": []}) for cookie in cookies)
        start_round(boss, documents=3, overlap=100)
        sees(ann, "label the documents that are waiting for you")
        assert menu_items(ann)[:3] == ["Home", "Documents", "Annotate"]
        answer(ann, "yny"), answer(ben, "ynn")
        go(ann, "Home")
        sees(ann, "wait for an admin to close your round")

        go(boss, "Home")
        sees(boss, "1 document is held back from gold")
        release(boss, "0.1")
        assert ["Fleiss' kappa on pairs", "0.333", "3 pairs"] in rows(boss, "Measure")
        go(boss, "Documents")
        choose(boss, "Round", "Pilot")
        choose(boss, "Sort by", "Most disagreement")
        assert listed_documents(boss) == ["d2", "d0", "d1"]
        boss.get_by_role("link", name="d2", exact=True).click()
        boss.get_by_role("link", name="Decide or edit its gold").click()
        boss.get_by_label("Reason").fill("Only the lamp can work.")
        boss.get_by_role("button", name="Yes, the same").click()
        wait_until(lambda: not held_back(admin))

        go(ben, "Documents")
        assert listed_documents(ben) == ["d2", "d1", "d0"]
        view(ben, "Where you differed")
        assert [row[2] for row in rows(ben, "Reason")] == ["Only the lamp can work."]
        ben.goto(f"{app.url}/documents?document=d3")
        sees(ben, "not one of yours")

        go(boss, "Rounds")
        press(boss, "Close the round")
        go(boss, "Campaign")
        view(boss, "Guidelines")
        boss.get_by_label("Beside reviews").fill("Take the **nearest** thing that fits.")
        press(boss, "Save the guidelines")
        start_round(boss, documents=2, overlap=100)
        answer(ann, "y")
        expect(ann.locator("strong", has_text="nearest")).to_be_attached()
        answer(ann, "n"), answer(ben, "yn")
        go(boss, "Agreement")
        view(boss, "By round")
        assert [row[:3] for row in rows(boss, "Shared pairs")] == [["Pilot", "3", "0.333"], ["Round 2", "2", "1.000"]]

        release(boss, "1.0")
        assert rows(boss, "Train positive")[-1] == ["All", "5", "3", "3", "2"]
        assert [row[-1] for row in rows(boss, "Round")] == ["Version 1", "Version 2"]
        view(boss, "Changes")
        assert [row[:2] for row in rows(boss, "Change")] == [["d2", "Added"], ["d3", "Added"], ["d4", "Added"]]
        view(boss, "Download")
        press(boss, "Prepare the file")
        with boss.expect_download() as download:
            boss.get_by_role("link", name="Download 1.0.zip").click()
        download.value.save_as(path := tmp_path / "1.0.zip")
        assert [document.pairs[0].label for document in read_documents(path)] == [1, 0, 1, 1, 0]
        assert "> Take the **nearest** thing" in zipfile.ZipFile(path).read("README.md").decode()
        boss.get_by_role("link", name="Train a model on this release").click()
        expect(boss).to_have_url(re.compile(r"/train\?.*release=2"))
    assert "Traceback" not in app.log("web")
