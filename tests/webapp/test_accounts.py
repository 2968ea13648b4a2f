"""Sign-in, roles and the routes' guards, on a real server."""

import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from annotations.documents.exports import Contents, prepare_download
from annotations.people.accounts import add_account, list_accounts, operator
from annotations.people.sign_in import sign_in
from tests.projects import new_project, one_pair_documents, open_workspace
from tests.webapp.driving import App, answers, choose, free_port, go, menu_items, press, saved, sees, wait_until
from webapp.api.app import LARGEST_REQUEST_BYTES
from webapp.navigation import PAGES

PASSWORD = "a long enough one"


def fill_in(page, name, button, password=PASSWORD, again=None):
    form = page.locator(".cd-form:visible").filter(has_text="Password")
    form.get_by_label("Name").fill(name)
    form.get_by_label("Password").fill(password)
    if button.startswith("Create"):
        form.get_by_label("Type it again").fill(again or password)
    form.get_by_role("button", name=button).click()


def signed_in_as(page, name):
    expect(page.get_by_text(f"Signed in as {name}")).to_be_visible()


@pytest.mark.parametrize(
    ("headers", "content", "status"),
    [
        ({}, b'{"name": "ann"}', 200),
        ({"Origin": "http://elsewhere.example"}, b'{"name": "ann"}', 403),
        ({"Host": "elsewhere.example"}, b'{"name": "ann"}', 403),
        ({"X-Forwarded-For": "192.0.2.1"}, b'{"name": "ann"}', 403),
        ({"Content-Type": "text/plain"}, b'{"name": "ann"}', 415),
        ({}, b" " * (LARGEST_REQUEST_BYTES + 1), 413),
        ({}, b'{"name": 1', 422),
    ],
    ids=["local", "origin", "host", "proxy", "form", "size", "malformed"],
)
def test_a_route_serves_only_this_machines_own_pages(app, headers, content, status):
    headers = {"Content-Type": "application/json"} | headers
    assert httpx.post(f"{app.url}/api/name", headers=headers, content=content, trust_env=False).status_code == status


def test_the_app_listens_on_loopback_and_loads_no_model_library(app):
    assert "URL: http://127.0.0.1" in app.log("web")
    views = "; ".join(f"import webapp.views.{page.view}" for page in PAGES.values())
    script = f"import sys, webapp.Home; {views}; print({{'torch', 'spacy', 'transformers'}} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_each_role_reaches_only_its_own_pages(tmp_path, visit):
    admin = new_project(open_workspace(tmp_path), one_pair_documents(2))
    with App(tmp_path) as app:
        boss = visit(f"{app.url}/people")
        fill_in(boss, "boss", "Create the admin account")
        signed_in_as(boss, "boss")
        people = {}
        for role in ("annotator", "adjudicator"):
            choose(boss, "Role", role)
            press(boss, "Create an invitation link")
            people[role] = visit(boss.get_by_test_id("stCode").inner_text().strip())
            fill_in(people[role], role, "Create my account")
            signed_in_as(people[role], role)

        annotator, adjudicator = people.values()
        assert menu_items(annotator) == [title for title, page in PAGES.items() if page.role == "annotator"]
        assert set(menu_items(boss)) - set(menu_items(adjudicator)) == {
            title for title, page in PAGES.items() if page.role == "admin"
        }
        go(annotator, "Annotate")
        expect(annotator.locator(".cd-page")).to_be_visible()
        annotator.keyboard.type("y")
        saved(annotator)
        annotator.reload()
        signed_in_as(annotator, "annotator")
        expect(annotator.locator(".cd-place")).to_contain_text("d1")
        assert "corefdesk" not in annotator.evaluate("document.cookie")
        for page, address, role in ((annotator, "adjudicate", "adjudicator"), (adjudicator, "people", "admin")):
            page.goto(f"{app.url}/{address}")
            sees(page, f"This needs the {role} role")
        download = (
            f"{app.url}/api/projects/{admin.project_id}/downloads/{prepare_download(admin, 'native', Contents()).token}"
        )
        assert annotator.request.get(download).status == 403

        annotator.get_by_role("button", name="Sign out").click()
        fill_in(annotator, "annotator", "Sign in", "not my password")
        sees(annotator, "Wrong name or password")
        fill_in(annotator, "Annotator", "Sign in")
        signed_in_as(annotator, "annotator")
    assert "Traceback" not in app.log("web")


def test_the_first_account_needs_no_project_and_a_password_can_be_changed_and_reset(tmp_path, visit):
    with App(tmp_path) as app:
        boss = visit(app.url)
        go(boss, "People")
        fill_in(boss, "boss", "Create the admin account", again="a slip of the finger")
        sees(boss, "The two passwords differ")
        fill_in(boss, "boss", "Create the admin account")
        press(boss, "Change my password")
        for label, typed in (("Current password", PASSWORD), ("New password", "b" * 10), ("Type it again", "b" * 10)):
            boss.get_by_label(label).fill(typed)
        with boss.expect_navigation():
            boss.get_by_role("button", name="Change the password").dblclick()
        signed_in_as(boss, "boss")
        workspace = open_workspace(tmp_path)
        assert sign_in(workspace, "boss", "b" * 10)

        new_project(workspace)
        boss.goto(f"{app.url}/people")
        press(boss, "Create a reset link")
        other = visit(boss.get_by_test_id("stCode").inner_text().strip())
        for label in ("Password", "Type it again"):
            other.get_by_label(label).fill("c" * 10)
        other.keyboard.press("Enter")
        signed_in_as(other, "boss")
        assert sign_in(workspace, "boss", "c" * 10)
    assert "Traceback" not in app.log("web")


def test_a_passing_visitor_cannot_become_the_first_admin(tmp_path, visit):
    with App(tmp_path, "--server.address=0.0.0.0") as app:
        page = visit(app.url)
        sees(page, "corefdesk users add")
        claim = page.request.post(f"{app.url}/api/first-admin", data={"name": "me", "password": PASSWORD})
        assert claim.status == 403
    assert list_accounts(operator(open_workspace(tmp_path))) == []


def consent(route):
    """Posts the provider's form without showing its page, which wants a style sheet from elsewhere."""
    request = route.request.frame.page.request
    provider = request.get(route.request.url, max_redirects=0).headers["location"]
    callback = request.post(provider, form={"sub": "ann@example.org"}, max_redirects=0).headers["location"]
    route.fulfill(status=302, headers={"location": callback})


def test_signing_in_through_an_oidc_provider(tmp_path, visit):
    add_account(operator(open_workspace(tmp_path)), "boss", PASSWORD, admin=True)
    port, secrets = free_port(), tmp_path / "secrets.toml"
    app, metadata = (
        App(tmp_path, f"--secrets.files={secrets}"),
        f"http://127.0.0.1:{port}/.well-known/openid-configuration",
    )
    secrets.write_text(
        f'[auth]\nredirect_uri = "{app.url}/oauth2callback"\ncookie_secret = "{"x" * 40}"\n'
        f'client_id = "corefdesk"\nclient_secret = "secret"\nserver_metadata_url = "{metadata}"\n'
    )
    with subprocess.Popen([sys.executable, "-m", "oidc_provider_mock", "--port", str(port)]) as provider, app:
        try:
            wait_until(lambda: answers(metadata))
            page = visit(app.url)
            page.route("**/auth/login*", consent)
            page.get_by_role("button", name="Sign in with your organisation").click()
            signed_in_as(page, "ann@example.org")
            sees(page, "You are not in any project yet")
        finally:
            provider.terminate()
