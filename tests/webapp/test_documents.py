"""Documents and the imports, in a real browser."""

import json

from playwright.sync_api import expect

from annotations.campaigns.campaign import change_campaign
from annotations.documents.listing import Filters, find_documents
from tests.projects import colleague, label_next, new_project, one_pair_documents
from tests.webapp.driving import (
    choose,
    listed_documents,
    press,
    rows,
    sees,
    settle,
    tick,
    type_in,
    upload,
    view,
)


def test_find_open_and_act_on_documents(app, visit):
    odd = {"id": "a&b *c*", "text": "Paid $20 for <b>a kettle</b> :smile: It leaks.", "stars": "1"}
    admin = new_project(app.workspace, [*one_pair_documents(25), odd], "Finding")
    page = visit(f"{app.url}/documents?project={admin.project_id}")
    sees(page, "Select all 26 documents")
    press(page, "Next")
    assert listed_documents(page) == ["d20", "d21", "d22", "d23", "d24", odd["id"]]

    type_in(page, "Search", "KETTLE $20")
    expect(page.locator(".cd-excerpt")).to_have_text([odd["text"]])
    page.get_by_role("link", name=odd["id"]).click()
    sees(page, "stars: 1")
    page.reload()
    expect(page.locator(".cd-text")).to_have_text(odd["text"])
    page.go_back()
    expect(page.get_by_role("textbox", name="Search")).to_have_value("KETTLE $20")
    press(page, "Clear the search and filters")

    tick(page, "d1"), tick(page, "d2")
    choose(page, "Action", "Set the domain")
    press(page, "Set the domain")
    sees(page, "Give a domain")
    page.get_by_label("New domain").fill("lamp")
    page.get_by_role("button", name="Set the domain").dblclick()
    sees(page, "Changed the domain of 2 documents")
    choose(page, "Domain", "lamp")
    assert listed_documents(page) == ["d1", "d2"]
    sees(page, "0 selected")

    page.get_by_text("Select all 2 documents").click()
    choose(page, "Action", "Export")
    press(page, "Prepare the file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download labels.jsonl").click()
    exported = map(json.loads, download.value.path().read_text().splitlines())
    assert [(record["id"], record["domain"]) for record in exported] == [("d1", "lamp"), ("d2", "lamp")]

    tick(page, "d1")
    choose(page, "Action", "Delete")
    page.get_by_text("I know that this cannot be undone").click()
    page.get_by_role("button", name="Delete 1 document for good").dblclick()
    sees(page, "Deleted 1 document.")
    settle(page)
    assert (listed_documents(page), len(find_documents(admin, Filters()))) == (["d1"], 25)

    tick(page, "d1")
    choose(page, "Action", "Label now")
    page.get_by_label("Name", exact=True).fill("ann")
    with page.expect_navigation():
        page.get_by_role("button", name="Use this name").click()
    tick(page, "d1")
    choose(page, "Action", "Label now")
    press(page, "Label now")
    sees(page, "Lamp 1")
    expect(page.locator(".cd-question")).to_be_visible()
    page.goto(f"{app.url}/documents?project={admin.project_id}&document=d2")
    sees(page, "This link names the document “d2”, which is not here")


def test_each_file_has_its_own_columns_and_a_changed_file_is_offered(app, visit, tmp_path):
    admin = new_project(app.workspace, name="Importing")
    (tmp_path / "a.csv").write_text("id,text,stars\na,It isn&#39;t loud.,4\n")
    (tmp_path / "b.csv").write_text("id,text,verdict\nb,Not this.,The fan hums.\n")
    page = visit(f"{app.url}/data?project={admin.project_id}")
    upload(page, [tmp_path / "a.csv", tmp_path / "b.csv"])
    sees(page, "It isn't loud.")
    choose(page, "File to preview", "b.csv")
    sees(page, "b.csv is read as")
    choose(page, "Text column", "verdict")
    sees(page, "The fan hums.")
    choose(page, "File to preview", "a.csv")
    sees(page, "a.csv is read as")
    press(page, "Import")
    sees(page, "Imported 2 documents")

    (tmp_path / "a.csv").write_text("id,text,stars\na,It isn&#39;t loud.,2\n")
    upload(page, tmp_path / "a.csv")
    sees(page, "a.csv is read as")
    press(page, "Import")
    sees(page, "a.csv differs on 1 known document")
    assert rows(page, "In the file") == [["a", "column stars", "4", "2"]]
    press(page, "Apply the file")
    sees(page, "Updated 1 document.")
    assert [len(find_documents(admin, f)) for f in (Filters(column="stars", value="2"), Filters("hums"))] == [1, 1]

    view(page, "Export")
    press(page, "Prepare the file")
    sees(page, "None of these documents has labels yet")
    view(page, "Past imports")
    choose(page, "Rename or remove", "a.csv")
    page.get_by_role("textbox", name="Name").fill("Fans")
    press(page, "Rename")
    assert rows(page, "Warnings")[0][:2] == ["Fans", "2"]
    page.get_by_text("I know that this cannot be undone").click()
    press(page, "Delete 2 documents for good")
    sees(page, "Nothing has been imported yet")


def test_the_export_of_a_selection_says_how_many_of_its_documents_are_held_back(app, visit):
    admin = new_project(app.workspace, one_pair_documents(3), "Disputed")
    change_campaign(admin, annotators=2, overlap=1)
    for name, answers in (("ann", ("yes", "yes", "yes")), ("ben", ("no", "no", "yes"))):
        for answer in answers:
            label_next(colleague(admin, name), answer)
    page = visit(f"{app.url}/documents?project={admin.project_id}")
    tick(page, "d1"), tick(page, "d2")
    choose(page, "Action", "Export")
    press(page, "Prepare the file")
    sees(page, "1 document is held back from gold")
    sees(page, "Download labels.jsonl")

    choose(page, "Action", "Assign")
    choose(page, "To", "ben")
    page.keyboard.press("Escape")
    press(page, "Assign")
    sees(page, "or have finished them")
