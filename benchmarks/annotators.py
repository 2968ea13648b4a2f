"""Fifty annotators at one label a second on the real server, while a model trains in its worker.

python -m benchmarks.annotators [LABELS]
"""

import asyncio
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil

from annotations.campaigns.campaign import change_campaign
from annotations.jobs.requests import recent_jobs
from annotations.labelling.adjudication import cases
from annotations.people import members
from annotations.people.accounts import add_account
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.runs.training_requests import start_training
from benchmarks.labelled_corpora import data_folder
from core.formats.reading import read_documents
from core.models.pairs.config import PRESETS
from tests.projects import add_documents, answer_to, new_project, open_workspace
from tests.webapp.driving import App, wait_until
from webapp.server import COOKIE

_PEOPLE = 50
_RESENT_SHARE = 0.02
_PASSWORD = "only for the benchmark"


@dataclass
class _Load:
    app: App
    admin: Member
    seconds: list[float] = field(default_factory=list)
    megabytes: dict[int, float] = field(default_factory=dict)

    async def label(self, token: str, count: int) -> None:
        """As the page does it: one request at a time, and sometimes the same again, as after a lost reply."""
        person, tasks, position = identify(self.admin.workspace, token, False), [], 0
        assert person is not None
        async with httpx.AsyncClient(
            base_url=self.app.url, cookies={COOKIE: token}, trust_env=False, timeout=60
        ) as client:

            async def post(**body: Any) -> None:
                body |= {"account": person.id, "have": [task["id"] for task in tasks[-50:]]}
                reply = await client.post(f"/api/projects/{self.admin.project_id}/exchange", json=body)
                tasks.extend(filter(None, [reply.raise_for_status().json()["task"]]))

            await asyncio.sleep(random.random() * 5)
            await post(want="now")
            first = time.monotonic() + random.random()
            for number in range(count):
                await asyncio.sleep(first + number - time.monotonic())
                operation = answer_to(tasks[-1], position, random.choice(["yes", "no"]))
                position = (position + 1) % len(tasks[-1]["pairs"])
                await post(
                    operations=[operation], want=None if position else "now", news=not position or not number % 5
                )
                self._note(time.monotonic() - (first + number))  # From when it was due, so that a backlog counts.
                if random.random() < _RESENT_SHARE:
                    await post(operations=[operation])

    def _note(self, seconds: float) -> None:
        self.seconds.append(seconds)
        if len(self.seconds) % 2000 == 0:
            print(f"{len(self.seconds):,} labels: {self.describe()}", file=sys.stderr)
            self.megabytes[len(self.seconds)] = psutil.Process(self.app.process.pid).memory_info().rss / 2**20

    async def run(self, tokens: list[str], count: int) -> None:
        await asyncio.gather(*(self.label(token, count) for token in tokens))

    def describe(self) -> str:
        return f"median {1000 * median(self.seconds):.0f} ms, p95 {1000 * self.p95:.0f} ms"

    @property
    def p95(self) -> float:
        return quantiles(self.seconds, n=20)[-1]


def _sign_in_all(app: App) -> tuple[float, float]:
    def sign_in(number: int) -> None:
        form = {"name": f"annotator {number}", "password": _PASSWORD}
        httpx.post(f"{app.url}/api/sign-in", json=form, trust_env=False, timeout=120).raise_for_status()

    server = psutil.Process(app.process.pid)
    sign_in(_PEOPLE)
    sizes = [server.memory_info().rss]
    with ThreadPoolExecutor(_PEOPLE) as pool:
        requests = [pool.submit(sign_in, number) for number in range(_PEOPLE)]
        while wait(requests, 0.02).not_done:
            sizes.append(server.memory_info().rss)
    for request in requests:
        request.result()
    return sizes[0] / 2**20, max(sizes) / 2**20


def main(labels: int, data: Path) -> None:
    random.seed(0)
    labelled = list(read_documents(data / "reviews" / "camera.jsonl"))
    with TemporaryDirectory() as home, App(Path(home)) as app:
        admin = new_project(open_workspace(app.home), labelled)
        add_documents(admin, [replace(d, id=f"again {d.id}", chains=None, pairs=(), split="train") for d in labelled])
        change_campaign(admin, annotators=_PEOPLE + 1)
        add_account(admin.person, "admin", _PASSWORD, admin=True)
        *tokens, loner = (
            members.accept_as_newcomer(admin.workspace, members.invite(admin, "annotator"), f"annotator {n}", _PASSWORD)
            for n in range(_PEOPLE + 1)
        )
        print("Web process, MB before and at most while all sign in at once: {:.0f}, {:.0f}".format(*_sign_in_all(app)))
        alone, crowd = _Load(app, admin), _Load(app, admin)
        asyncio.run(alone.run([loner], 30))
        start_training(admin, ["camera"], [replace(PRESETS["quick"].config, frozen_epochs=0, epochs=1000)])
        wait_until(lambda: recent_jobs(admin, ["train"])[0].curve)
        asyncio.run(crowd.run(tokens, labels // _PEOPLE))
        stored = [
            (case.id, said.annotator, said.mention, said.anaphor)
            for case in cases(admin)
            for said in case.document.judgements
        ]
        print(f"One annotator, no training: {alone.describe()}")
        print(f"{_PEOPLE} annotators: {crowd.describe()}, {crowd.p95 / alone.p95:.1f} times the p95 of one")
        print(f"Training at the end: {recent_jobs(admin, ['train'])[0].state}")
        print(
            f"Sent {len(alone.seconds) + len(crowd.seconds):,}, stored {len(stored):,}, distinct {len(set(stored)):,}"
        )
        print("Web process, MB after so many labels:", {count: round(size) for count, size in crowd.megabytes.items()})


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000, data_folder())
