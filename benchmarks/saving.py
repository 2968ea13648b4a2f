"""What saving a label costs the server here, beside an earlier release: `python -m benchmarks.saving CHECKOUT`.

CHECKOUT holds that release's code, as from `git worktree add`. It builds the workspace, and this code upgrades a copy.
The two servers take turns, a document at a time. As on the page at one label a second, every fifth asks for news.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil

from tests.conftest import ROOT
from tests.projects import answer_to
from tests.webapp.driving import App

_DOCUMENTS = 150
_BUILD = f"""
import pathlib, sys
from tests.projects import new_project, open_workspace, with_pairs
things = "lamp fan clock radio kettle phone camera laptop heater torch".split()
text = "I bought a " + ", a ".join(things) + " on day {{}}. It works."
records = [with_pairs(f"d{{n}}", text.format(n), *((thing, "It") for thing in things)) for n in range({_DOCUMENTS})]
new_project(open_workspace(pathlib.Path(sys.argv[1])), records).workspace.engine.dispose()
"""


class _Annotator:
    def __init__(self, app: App) -> None:
        self._client, self._server = httpx.Client(base_url=app.url, trust_env=False), psutil.Process(app.process.pid)
        self._client.post("/api/name", json={"name": "admin"}).raise_for_status()
        self.seconds: list[float] = []
        self.processor = 0.0

    def label_one_document(self) -> None:
        task = self._post(want="now")["task"]
        before, last = sum(self._server.cpu_times()[:2]), None
        for number in range(len(task["pairs"])):
            answer, start = answer_to(task, number, "no", type="answer", after=last), time.perf_counter()
            assert not self._post(operations=[answer], have=[task["id"]], news=number % 5 == 4)["refused"]
            self.seconds.append(time.perf_counter() - start)
            last = answer["id"]
        self.processor += sum(self._server.cpu_times()[:2]) - before

    def _post(self, **body: Any) -> Any:
        return self._client.post("/api/projects/1/exchange", json=body | {"account": 1}).raise_for_status().json()


def _app(home: Path, code: Path) -> App:
    return App(home, code=code, COREFDESK_LOCAL_WORKER="false", PYTHONPATH=str(code))


def main(earlier: Path, folder: Path) -> None:
    environment = os.environ | {"PYTHONPATH": str(earlier)}
    subprocess.run([sys.executable, "-c", _BUILD, folder / "earlier"], cwd=earlier, env=environment, check=True)
    shutil.copytree(folder / "earlier", folder / "now")
    with _app(folder / "earlier", earlier) as first, _app(folder / "now", ROOT) as second:
        both = [_Annotator(first), _Annotator(second)]
        for annotator in both * _DOCUMENTS:
            annotator.label_one_document()
    costs = {
        "Until the reply, median": [median(one.seconds) for one in both],
        "The server's processor time, mean": [one.processor / len(one.seconds) for one in both],
    }
    for title, (before, now) in costs.items():
        print(f"{title}: {1000 * before:.1f} ms before, {1000 * now:.1f} ms now, {now / before:.2f} times")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
