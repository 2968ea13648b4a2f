"""Running the real app, and using it in a browser."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import suppress

import httpx
from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect

from tests.conftest import BIN, ROOT
from webapp.navigation import PAGES

# Generous, because a wait ends as soon as its condition holds.
PATIENCE_SECONDS = 300
expect.set_options(timeout=60_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


class App:
    """`streamlit run webapp/Home.py`, as typed, on a workspace of its own."""

    def __init__(self, home, *flags, code=ROOT, **environment):
        self.home, self.port, self.flags, self.code = home, free_port(), flags, code
        self.url = f"http://127.0.0.1:{self.port}"
        own = {"COREFDESK_HOME": str(home), "STREAMLIT_SERVER_PORT": str(self.port), "STREAMLIT_SERVER_HEADLESS": "1"}
        self.environment = os.environ | own | environment
        home.mkdir(exist_ok=True)

    def start(self):
        with (self.home / "web.log").open("ab") as log:
            command = [BIN / "streamlit", "run", "webapp/Home.py", *self.flags]
            self.process = subprocess.Popen(command, cwd=self.code, env=self.environment, stdout=log, stderr=log)
        wait_until(lambda: self.process.poll() is not None or answers(f"{self.url}/_stcore/health"))
        assert self.process.poll() is None, self.log("web")
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self, name):
        path = self.home / f"{name}.log"
        return path.read_text() if path.exists() else ""

    def worker_ids(self, lane=r"\w+"):
        return [int(found) for found in re.findall(rf"The {lane} worker is process (\d+)", self.log("worker"))]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        for process_id in self.worker_ids():
            with suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)


def settle(page):
    """Wait until Streamlit has run the script to its end."""
    page.wait_for_timeout(150)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


# Only the groups themselves count: a link's fade may never end once its group has closed over it.
_STILL = """async (menu) => {
  const isSliding = () => [...menu.querySelectorAll("details")]
    .flatMap((group) => group.getAnimations())
    .some(({ playState }) => playState === "running");
  const deadline = performance.now() + 60000;
  for (let calm = 0; calm < 3; calm = isSliding() ? 0 : calm + 1) {
    if (performance.now() > deadline) throw new Error("The menu keeps sliding.");
    await new Promise(requestAnimationFrame);
  }
}"""


def menu_link(page, title):
    """Opens its group, if that is closed. Groups slide for a moment after each change, and a click then would miss."""
    menu = page.locator(".st-key-menu")
    expect(menu.locator("a").first).to_be_attached()
    settle(page)
    menu.evaluate(_STILL)
    closed = menu.locator("details:not([open]) > summary").filter(has_text=PAGES[title].group or title)
    if closed.count():
        closed.click()
        menu.evaluate(_STILL)
    return menu.get_by_role("link", name=title)


def go(page, title):
    menu_link(page, title).click()
    expect(page.get_by_role("heading", name="Corefdesk" if title == "Home" else title, exact=True)).to_be_visible()
    settle(page)


def view(page, title):
    """Switch to one of the page's views."""
    choice = page.get_by_test_id("stMain").get_by_role("radio", name=title, exact=True)
    expect(choice).to_be_visible()
    settle(page)
    choice.click()
    settle(page)


def menu_items(page):
    return page.locator(".st-key-menu a p").all_text_contents()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    settle(page)


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Tab")
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$")).locator("visible=true").first

    def is_chosen():
        """A rerun, as when a job ends, closes the open list."""
        with suppress(BrowserTimeoutError):
            box.click()
            box.fill(option)
            page.get_by_role("option", name=option).first.click(timeout=10_000)
            return True

    wait_until(is_chosen)
    settle(page)


def sees(page, text):
    found = page.get_by_test_id("stMain").get_by_text(text).locator("visible=true").first
    expect(found).to_be_visible(timeout=PATIENCE_SECONDS * 1000)


def rows(page, header):
    """The cells of the visible table that has this column."""
    has_header = page.get_by_role("columnheader", name=header, exact=True)
    table = page.locator("table:visible").filter(has=has_header).first
    expect(table).to_be_visible()
    return table.evaluate("t => [...t.tBodies[0].rows].map(row => [...row.cells].map(cell => cell.textContent))")


def upload(page, path, label="Reviews, threads or a corpus"):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)


def import_file(page, path):
    go(page, "Data")
    upload(page, path)
    sees(page, "is read as")
    settle(page)
    press(page, "Import")
    sees(page, f"Import {path.name}: Imported")


def start_labelling(page, name):
    go(page, "Annotate")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator(".cd-page")).to_be_visible()


def saved(page):
    expect(page.locator(".cd-status")).to_have_text("All saved")


def listed_documents(page):
    """The ids on this page of Documents."""
    settle(page)
    return page.locator(".cd-listed a").all_inner_texts()


def tick(page, name):
    row = page.locator("[class*=st-key-listed-]").filter(has=page.get_by_role("link", name=name, exact=True))
    row.locator("label").click()
    settle(page)
