"""What surrounds every page: the menu, the address, and buttons."""

from playwright.sync_api import expect

from annotations.documents.stored import stored_documents
from annotations.people.accounts import operator
from annotations.projects import create_project
from tests.projects import new_project, one_pair_documents
from tests.webapp.driving import choose, go, sees, settle, upload


def test_back_undoes_one_action_and_an_unknown_project_is_named(app, visit):
    first, second = (create_project(operator(app.workspace), name).project_id for name in ("First", "Second"))
    page = visit(f"{app.url}/?project={first}")
    go(page, "Errors")
    choose(page, "Project", "Second")
    expect(page).to_have_url(f"{app.url}/errors?project={second}")
    go(page, "Train")
    page.go_back()
    expect(page).to_have_url(f"{app.url}/errors?project={second}")
    page.go_back()
    settle(page)
    expect(page).to_have_url(f"{app.url}/errors?project={first}")
    expect(page.get_by_role("combobox", name="Project")).to_have_value("First")

    page.goto(f"{app.url}/errors?project=999")
    sees(page, "This link names a project that was deleted")
    choose(page, "Project", "First")
    sees(page, "There is no run yet")


def test_a_choice_that_two_pages_share_is_shown_on_both(app, visit):
    project = new_project(app.workspace, one_pair_documents(1), "Shared").project_id
    page = visit(f"{app.url}/documents?project={project}&split=test")
    expect(page.get_by_role("combobox", name="Split")).to_have_value("test")
    follow = "to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate')) }"
    page.evaluate(follow, f"/data?project={project}&view=export&split=test")
    sees(page, "Prepare the file")
    settle(page)
    expect(page.get_by_role("combobox", name="Split")).to_have_value("test")


def test_a_button_uses_the_text_that_was_typed_just_before_the_click(app, visit, tmp_path):
    admin = new_project(app.workspace, name="Hasty")
    (tmp_path / "fans.csv").write_text("review\nA fan came. It hums.\n")
    page = visit(f"{app.url}/data?project={admin.project_id}")
    upload(page, tmp_path / "fans.csv")
    sees(page, "is read as")
    settle(page)
    page.get_by_label("Domain of documents that name none", exact=True).fill("fan")
    page.get_by_role("button", name="Import", exact=True).dblclick()
    sees(page, "Imported 1 document")
    with admin.reading("admin") as session:
        assert [stored.document.domain for stored in stored_documents(session, admin.project_id)] == ["fan"]
