import pytest
from playwright.sync_api import sync_playwright

from tests.projects import open_workspace
from tests.system_packages import find_browser
from tests.webapp.driving import App

_QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=[*_QUIET, _ONLY_LOOPBACK])


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. The test fails if a page's script throws or anything leaves this machine."""
    contexts, problems = [], []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "http://localhost:", "data:", "blob:")):
            problems.append(f"request to {request.url}")

    def open_page(url, **options):
        context = browser.new_context(viewport={"width": 1400, "height": 1000}, **options)
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: problems.append(error.error.stack))
        context.on("request", note_request)
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """One server for a module's tests, each of which makes a project of its own in `app.workspace`."""
    with App(tmp_path_factory.mktemp("app")) as running:
        running.workspace = open_workspace(running.home)
        yield running
    assert "Traceback" not in running.log("web") + running.log("worker"), running.log("web") + running.log("worker")
