"""Replays the review labels on the real Annotate page, by pair and by anaphor: keys needed, and time per key.

python -m benchmarks.keystrokes
"""

from dataclasses import replace
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from annotations.documents.stored import stored_documents
from annotations.labelling.adjudication import cases
from annotations.people.rights import Member
from benchmarks.labelled_corpora import data_folder
from core.documents import Document
from core.formats.reading import read_documents
from tests.projects import new_project, open_workspace
from tests.system_packages import find_browser
from tests.webapp.driving import App, saved, start_labelling

# Runs in the page. The first keys come at about 20 a second and are timed, until the frame with the next item has been
# drawn. The rest are only counted.
_TIMED_KEYS = 1000
_REPLAY = """async ([positive, timed]) => {
  const yes = new Set(positive), times = [];
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const panel = () => document.querySelector(".cd-panel");
  const isOver = () => document.querySelector(".cd-desk").textContent.includes("nothing left");
  while (!isOver()) {
    const choices = [...panel().querySelectorAll("[data-pairs]")];
    const right = choices.filter((choice) => choice.dataset.pairs.split(" ").some((id) => yes.has(+id)));
    const numbers = right.map((choice) => choice.firstChild.textContent);
    let keys = [...numbers.slice(1).flatMap((number) => ["+", number]), numbers[0] ?? "n"];
    if (!choices.length) keys = [yes.has(+panel().dataset.pair) ? "y" : "n"];
    for (const key of keys) {
      const start = performance.now();
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      while (!panel() && !isOver()) await pause(1);
      if (times.length < timed) await drawn();
      times.push(performance.now() - start);
      if (times.length < timed) await pause(40 * Math.random() + 20);
      else if (times.length % 20 === 0) await pause(1);
    }
  }
  return times;
}"""
_IDLE_FRAMES = """async () => {
  const times = [];
  while (times.length < 200) {
    await new Promise((done) => setTimeout(done, 40 * Math.random() + 20));
    const start = performance.now();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def _p95(times: list[float]) -> float:
    return quantiles(times[:_TIMED_KEYS], n=20)[-1]


def _replay(page: Page, admin: Member, way: str, labelled: list[Document]) -> list[float]:
    gold = {(document.id, pair.spans): pair.label for document in labelled for pair in document.pairs}
    with admin.reading("admin") as session:
        stored = list(stored_documents(session, admin.project_id))
    positive = [key for item in stored for spans, key in item.pair_ids.items() if gold[item.document.id, spans]]
    start_labelling(page, way)
    page.get_by_role("button", name=way, exact=True).click()
    page.wait_for_selector(".cd-panel")
    times: list[float] = page.evaluate(_REPLAY, [positive, _TIMED_KEYS])
    saved(page)
    given = {
        (case.document.id, spans): int(state.answers[way].answer == "yes")
        for case in cases(admin)
        for spans, state in case.gold.pairs.items()
    }
    same = sum(given.get(key) == label for key, label in gold.items())
    print(f"By {way.lower()}: {len(times):,} keys; {same:,} of {len(gold):,} stored labels equal the replayed ones")
    return times


def main(data: Path) -> None:
    labelled = [document for document in read_documents(sorted((data / "reviews").glob("*.jsonl"))) if document.pairs]
    asked = [replace(d, chains=None, pairs=tuple(replace(pair, label=None) for pair in d.pairs)) for d in labelled]
    with TemporaryDirectory() as home, sync_playwright() as playwright, App(Path(home)) as app:
        admin, browser = (
            new_project(open_workspace(app.home), asked),
            playwright.chromium.launch(executable_path=find_browser()),
        )
        times = {}
        for way in ("Pair", "Anaphor"):
            page = browser.new_page()
            page.goto(app.url)
            times[way] = _replay(page, admin, way, labelled)
        idle = _p95(page.evaluate(_IDLE_FRAMES))
    print(f"Keys by pair / keys by anaphor: {len(times['Pair']) / len(times['Anaphor']):.2f}")
    for way, own in times.items():
        print(f"Key to next item by {way.lower()}, p95: {_p95(own):.1f} ms, {_p95(own) / idle:.2f} times an idle frame")


if __name__ == "__main__":
    main(data_folder())
