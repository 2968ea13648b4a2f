"""A simulated annotator takes raw reviews and threads to their exact gold chains on the real Annotate page.

It gives the keys needed blind and assisted, and the time from a key to the next item while the model adapts.

python -m benchmarks.keystrokes [--split dev] [--no-timing]
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from annotations.campaigns.campaign import ASSISTED, FORMAT_1, change_campaign
from annotations.campaigns.suggestions import score_documents
from annotations.documents.stored import stored_documents, stored_parse
from annotations.jobs.requests import recent_jobs
from annotations.labelling.own_labels import own_labelling
from annotations.people.rights import Member
from annotations.storage.workspace import Workspace
from benchmarks.labelled_corpora import REVIEWS, THREADS, data_folder
from core.documents import Document
from core.formats.native import chain_to_record
from core.formats.reading import read_documents
from core.labels.labelling import counted_chains
from tests.projects import colleague, finish_jobs, new_project, open_workspace
from tests.system_packages import find_browser
from tests.webapp.driving import App, saved

_ANNOTATOR = (Path(__file__).parent / "simulated_annotator.js").read_text(encoding="utf-8").strip().removesuffix(";")
_TIMED_KEYS = 200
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
_NEVER_BLIND = ASSISTED | {"blind_share": 0, "blind_held_out": False, "blind_overlap": False}


def _gold(corpus: str, split: str) -> list[Document]:
    paths = [data_folder() / corpus / f"{domain}.jsonl" for domain in (REVIEWS if corpus == "reviews" else THREADS)]
    return [document for document in read_documents(paths) if document.split == split]


def _project(workspace: Workspace, name: str, gold: Sequence[Document], campaign: dict[str, Any]) -> Member:
    """The model reads the raw texts before the app starts, so that no document is labelled without it."""
    admin = new_project(workspace, [replace(document, chains=None, pairs=()) for document in gold], name)
    if change_campaign(admin, **campaign).reads_ahead:
        with admin.reading("admin") as session:
            ids = [stored.id for stored in stored_documents(session, admin.project_id)]
        score_documents(admin, ids)
        if (job := finish_jobs(admin, "score")).state != "done" or "cannot be used" in job.message:
            raise RuntimeError(job.message)
    return admin


def _open(browser: Browser, app: App, member: Member, mode: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.request.post(f"{app.url}/api/name", data={"name": member.person.name})
    page.goto(f"{app.url}/annotate?project={member.project_id}&by={mode}")
    return page


def _replay(page: Page, member: Member, gold: Sequence[Document], mode: str, timed: bool) -> Iterator[dict[str, Any]]:
    """Yields the counts for each document, after checking that what the server stored is its gold."""
    chains = {document.id: counted_chains(document.chains or ()) for document in gold}
    with member.reading("annotator") as session:
        stored = {item.document.id: item for item in stored_documents(session, member.project_id)}
    for _ in gold:
        item = stored[page.locator(".cd-place strong").text_content(timeout=300_000) or ""]
        with member.reading("annotator") as session:
            tokens = [list(token[:2]) for token in stored_parse(session, item.id, item.document).tokens]
        known = [
            chain_to_record(replace(chain, mentions=tuple(sorted(chain.mentions, key=lambda s: (s.start, -s.end)))))
            for chain in chains[item.document.id]
        ]
        asked = {"chains": known, "tokens": tokens, "isStepwise": mode == "anaphor", "isTimed": timed}
        counts = page.evaluate(_ANNOTATOR, asked)
        saved(page)
        with member.reading("annotator") as session:
            labelling = own_labelling(session, member, item.id).labelling
        if not labelling.complete or labelling.chains != chains[item.document.id]:
            raise RuntimeError(f"The labelling of {item.document.id} is not its gold.")
        yield counts


def count_keys(browser: Browser, home: Path, corpus: str, split: str) -> None:
    gold, workspace = _gold(corpus, split), open_workspace(home)
    parsed = _project(workspace, "Parsed", gold, FORMAT_1)
    # Two people label each of these, which is no help to either. By anaphor the page is never given suggestions.
    read = _project(workspace, "Read", gold, _NEVER_BLIND | {"overlap": 1, "adapts": False})
    ways = {
        "By document, from the parser's proposals": (colleague(parsed, "first"), "document"),
        "By document, assisted": (colleague(read, "second"), "document"),
        "By anaphor, blind": (colleague(read, "third"), "anaphor"),
    }
    mentions = sum(len(chain.mentions) for document in gold for chain in counted_chains(document.chains or ()))
    print(f"{len(gold)} {corpus} of the {split} split, with {mentions:,} mentions")
    baseline = 0
    with App(home) as app:
        for title, (member, mode) in ways.items():
            page, totals = _open(browser, app, member, mode), Counter[str]()
            for counts in _replay(page, member, gold, mode, timed=False):
                totals.update({name: counts[name] for name in ("moving", "labelling", "drags")})
            page.close()
            keys = totals["moving"] + totals["labelling"]
            baseline = baseline or keys
            print(
                f"  {title}: {keys:,} keys, {keys / baseline:.2f} of the first ({totals['labelling']:,} to label, "
                f"{totals['drags']} of those by mouse, and {totals['moving']:,} to move)"
            )


def time_keys(browser: Browser, home: Path) -> None:
    """A document counts if the model adapted all through it.

    The dev reviews pass for training ones here, since the built-in model's own would need hardly a key.
    """
    gold = [replace(document, split="train") for document in _gold("reviews", "dev")]
    member = colleague(_project(open_workspace(home), "Timed", gold, _NEVER_BLIND | {"overlap": 0}), "timed")
    times: list[float] = []
    opening: list[float] = []
    with App(home) as app:
        page, adapting = _open(browser, app, member, "document"), set[int]()
        for counts in _replay(page, member, gold, "document", timed=True):
            before, adapting = adapting, {job.id for job in recent_jobs(member, ["adapt"]) if job.state == "running"}
            if before & adapting:
                times += counts["times"]
                opening.append(counts["times"][-1])
            if len(times) >= _TIMED_KEYS:
                break
        idle = quantiles(page.evaluate(_IDLE_FRAMES), n=20)[-1]
    p95 = quantiles(times, n=20)[-1]
    print(f"Key to next item while the model adapts, p95 of {len(times)}: {p95:.1f} ms; an idle frame: {idle:.1f} ms")
    print(f"  Median: {median(times):.1f} ms, and {median(opening):.1f} ms for the keys that open the next document")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        for corpus in ("reviews", "threads"):
            count_keys(browser, Path(folder, corpus), corpus, options.split)
        if not options.no_timing:
            time_keys(browser, Path(folder, "timed"))


if __name__ == "__main__":
    main()
