"""Starting workers beside the web process, when there is work for them."""

import logging
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from sqlmodel import col, select

from annotations.jobs.lanes import Lane, lane_of
from annotations.jobs.requests import ACTIVE
from annotations.storage.tables.jobs import JobRow
from annotations.storage.workspace import StorageError, Workspace

WORKER_COMMAND = (sys.executable, "-P", "-m", f"{__name__.rsplit('.', 2)[0]}.worker")

_LOOK_SECONDS = 0.5
_FAILED_STARTS = 3


def lane_lock(workspace: Workspace, lane: Lane) -> FileLock:
    """Held by a local worker for as long as it lives, so that a restarted web process starts no second one."""
    return FileLock(workspace.home / f"worker-{lane}.lock", timeout=2)


@contextmanager
def local_workers(workspace: Workspace) -> Iterator[None]:
    """The workers are detached: they outlive the web process, and leave by themselves once they are idle."""
    stop = threading.Event()
    if workspace.settings.local_worker:
        threading.Thread(target=_Supervisor(workspace).watch, args=(stop,), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


class _Supervisor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._log = workspace.home / "worker.log"
        self._started: dict[Lane, subprocess.Popen[bytes]] = {}
        self._failures: Counter[Lane] = Counter()

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(_LOOK_SECONDS):
            try:
                self._collect_ended()
                with self._workspace.reading() as session:
                    kinds = session.exec(select(JobRow.kind).where(col(JobRow.state).in_(ACTIVE)).distinct()).all()
                for lane in set(map(lane_of, kinds)) - self._started.keys():
                    self._start(lane)
            except (StorageError, OSError) as error:
                logging.getLogger(__name__).warning("Cannot start a worker yet: %s", error)

    def _collect_ended(self) -> None:
        for lane, process in list(self._started.items()):
            if (status := process.poll()) is not None:
                del self._started[lane]
                self._failures[lane] = self._failures[lane] + 1 if status > 0 else 0
                if self._failures[lane] >= _FAILED_STARTS:
                    self._give_up(lane)

    def _start(self, lane: Lane) -> None:
        try:
            with lane_lock(self._workspace, lane).acquire(timeout=0):
                pass
        except Timeout:
            return
        with self._log.open("ab") as log:
            self._started[lane] = subprocess.Popen(
                [*WORKER_COMMAND, lane, "--local"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _give_up(self, lane: Lane) -> None:
        with self._workspace.writing() as session:
            for job in session.exec(select(JobRow).where(JobRow.state == "queued")):
                if lane_of(job.kind) == lane:
                    job.state, job.can_resume, job.updated = "failed", True, time.time()
                    job.message = f"The worker does not start. See {self._log}, or run `corefdesk doctor`."
