"""A project of 100,000 documents and a million judgements beside one a hundredth of its size, on the real server.

python -m benchmarks.scale [DOCUMENTS [FOLDER [POSTGRESQL_URL]]]

The workspaces in FOLDER are kept, and used again by the next run. With the address of a PostgreSQL database, each is
moved to a new schema there.
"""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil
import psycopg
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import make_url
from sqlmodel import func, select

from annotations.backups import move_database
from annotations.people.accounts import operator
from annotations.people.sign_in import identify, sign_in
from annotations.people.tokens import create_token
from annotations.projects import create_project, open_project
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import JudgementRow
from benchmarks.labelled_corpora import data_folder
from benchmarks.scale_workspace import BUSIEST, PASSWORD, UNIT, build_unit, enlarge
from tests.projects import answer_to, open_workspace
from tests.system_packages import find_browser
from tests.webapp.driving import App, menu_link
from webapp.navigation import PAGES
from webapp.server import COOKIE

_LABELLED = 40
_QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
_NO_WORKER = {"COREFDESK_LOCAL_WORKER": "false"}
# Resolves when the script, which the click is about to start, has run to its end and been drawn. What if asks
# a worker at once and keeps running, so there it resolves when the page is drawn and says that it is asking.
_TIME_A_CLICK = """element => new Promise(resolve => {
  const app = document.querySelector('[data-testid="stApp"]'), start = performance.now();
  let hasStarted = false, changed = start;
  // A very short run may never be drawn as running.
  setTimeout(() => hasStarted || resolve((changed - start) / 1000), 5000);
  const observer = new MutationObserver(() => {
    changed = performance.now();
    hasStarted ||= app.dataset.testScriptState === "running";
    const isAsking = element.textContent.includes("What if") && app.textContent.includes("Asking…");
    if (!hasStarted || (app.dataset.testScriptState !== "notRunning" && !isAsking)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  });
  observer.observe(app, { attributeFilter: ["data-test-script-state"], childList: true, subtree: true });
  element.click();
})"""


class _Site:
    """A running server, signed in to as the busiest annotator, who is also its admin."""

    def __init__(self, app: App) -> None:
        workspace = open_workspace(app.home, app.environment.get("DATABASE_URL"))
        self.app, self.token = app, sign_in(workspace, BUSIEST, PASSWORD)
        person = identify(workspace, self.token, False)
        assert person is not None
        self.member = open_project(person, "Kettles")
        self.client = httpx.Client(base_url=app.url, cookies={COOKIE: self.token}, trust_env=False, timeout=3600)
        self.seconds: dict[str, list[float]] = {"Fetching the next document": [], "Saving a label": []}

    def label_one_document(self) -> None:
        task = self._post("Fetching the next document", want="now")["task"]
        for number in range(len(task["pairs"])):
            answer = answer_to(task, number, "no", id=_id())
            assert not self._post("Saving a label", operations=[answer], news=number % 5 == 4)["refused"]

    def size(self) -> str:
        with self.member.reading("admin") as session:
            counts = [session.exec(select(func.count(table.id))).one() for table in (DocumentRow, JudgementRow)]
        return "{:,} documents, {:,} judgements".format(*counts)

    def _post(self, what: str, **body: Any) -> Any:
        start, body["account"] = time.perf_counter(), self.member.person.id
        reply = self.client.post(f"/api/projects/{self.member.project_id}/exchange", json=body).raise_for_status()
        self.seconds[what].append(time.perf_counter() - start)
        return reply.json()


def _id() -> str:
    return os.urandom(8).hex()


def _build(folder: Path, documents: int) -> tuple[Path, Path]:
    def kept(name: str, build: Callable[[Path], object]) -> Path:
        if not (folder / name).exists():
            shutil.rmtree(folder / "building", ignore_errors=True)
            build(folder / "building")
            (folder / "building").rename(folder / name)
        return folder / name

    def copied(home: Path, copies: int) -> None:
        workspace = open_workspace(shutil.copytree(unit, home))
        enlarge(open_project(operator(workspace, "admin"), None), copies)
        workspace.engine.dispose()

    unit = kept("unit", lambda home: build_unit(home, data_folder()))
    small, large = (max(2, size // UNIT) for size in (documents // 100, documents))
    return kept(str(small), lambda home: copied(home, small)), kept(str(large), lambda home: copied(home, large))


def _forget_files(home: Path) -> None:
    """Has the system drop the workspace's files from its cache. This process must not have the database open."""
    for path in filter(Path.is_file, home.rglob("*")):
        if not path.name.endswith(("-shm", "-wal")):
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _time_pages(site: _Site) -> Iterator[tuple[str, float]]:
    """Each page's first visit since the server started. Tokens, which reads next to nothing, loads the app's frame."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=find_browser(), args=_QUIET).new_context()
        context.add_cookies([{"name": COOKIE, "value": site.token, "url": site.app.url}])
        page = context.new_page()
        page.set_viewport_size({"width": 1400, "height": 1200})
        page.goto(f"{site.app.url}/tokens?project={site.member.project_id}")
        page.get_by_role("button", name="Create a token").wait_for(timeout=120_000)
        for title in sorted(PAGES, key="What if".__eq__):
            yield title, _time_click(page, site, menu_link(page, title))
            for view in ("Pairs", "History") * (title == "Adjudicate"):
                yield f"{title}: {view}", _time_click(page, site, page.get_by_role("radio", name=view))


def _time_click(page: Page, site: _Site, target: Any) -> float:
    page.wait_for_timeout(500)
    _forget_files(site.app.home)
    seconds = float(target.evaluate(_TIME_A_CLICK))
    assert not (errors := page.locator(".cd-error").all_inner_texts()), errors
    return seconds


def _export_and_import(site: _Site, path: Path) -> None:
    """Through the REST API. The import is only received: its parsing is the worker's."""
    site.client.headers["Authorization"] = f"Bearer {create_token(site.member.person, _id())}"
    start, address = time.perf_counter(), f"/api/v1/projects/{site.member.project_id}/export"
    with site.client.stream("GET", address, params={"judgements": True}) as reply, path.open("wb") as file:
        file.writelines(reply.raise_for_status().iter_bytes())
    print(f"Export with every judgement: {path.stat().st_size / 2**20:,.0f} MB, {time.perf_counter() - start:.0f} s")
    other = create_project(site.member.person, _id())
    with path.open("rb") as file:
        address = f"/api/v1/projects/{other.project_id}/imports"
        site.client.post(address, params={"name": path.name}, content=file).raise_for_status()


@contextmanager
def _peak_memory(app: App, during: str) -> Iterator[None]:
    process, sizes, stop = psutil.Process(app.process.pid), [], threading.Event()

    def watch() -> None:
        while not stop.wait(0.05):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
    print(f"Web process during {during}: at most {max(sizes) / 2**20:.0f} MB")


def _app(home: Path, postgresql: str | None) -> App:
    if postgresql is None:
        return App(home, **_NO_WORKER)
    name = f"scale_{_id()}"
    with psycopg.connect(postgresql, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    url = make_url(postgresql).update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(False)
    move_database(workspace := open_workspace(home), url)
    workspace.engine.dispose()
    return App(home, DATABASE_URL=url, **_NO_WORKER)


def main(documents: int, folder: Path, scratch: Path, postgresql: str | None) -> None:
    homes = _build(folder, documents)
    with _app(homes[0], postgresql) as first, _app(homes[1], postgresql) as second:
        small, large = sites = [_Site(app) for app in (first, second)]
        print(f"Small: {small.size()}. Large: {large.size()}.")
        for site in sites:
            site.member.workspace.engine.dispose()
        for site in sites * _LABELLED:
            site.label_one_document()
        for what in small.seconds:
            before, after = (1000 * median(site.seconds[what]) for site in sites)
            worst = 1000 * max(large.seconds[what])
            print(f"{what}: {before:.1f} ms, then {after:.1f} ms, {after / before:.2f} times; at worst {worst:.0f} ms")
        with _peak_memory(large.app, "the pages"):
            pages = [dict(_time_pages(site)) for site in sites]
            for title in pages[0]:
                print(f"{title:22} {pages[0][title]:.2f} s, then {pages[1][title]:.2f} s")
        with _peak_memory(large.app, "export and import"):
            _export_and_import(large, scratch / "export.jsonl")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        size, kept_in = int(sys.argv[1]) if sys.argv[1:] else 100_000, Path(sys.argv[2] if sys.argv[2:] else temporary)
        main(size, kept_in.resolve(), Path(temporary), next(iter(sys.argv[3:]), None))
