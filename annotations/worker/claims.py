"""A worker's hold on a job: claiming it, reporting on it, and taking over from a worker that died."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlmodel import col, select, update

from annotations.jobs.lanes import Lane, lane_of, send
from annotations.jobs.requests import ACTIVE
from annotations.people.rights import Member, Person
from annotations.storage.tables import AccountRow, JobRow
from annotations.storage.workspace import StorageError, Workspace
from core.errors import CancelledError

_BEAT_SECONDS = 1.0
SILENCE_SECONDS = 15
_ATTEMPTS = 3


class Claim:
    """What a job's function gets. Progress is written by a thread, which doubles as the sign of life."""

    def __init__(self, member: Member, job: JobRow) -> None:
        self.member, self.id, self.title, self.curve = member, job.id, job.title, list(job.curve)
        self.kind, self.arguments = job.kind, job.arguments
        self._attempt = job.attempt
        self._progress: dict[str, Any] = {}
        self._cancelled = False

    def report(self, message: str, fraction: float | None = None) -> None:
        """Raises CancelledError once the job has been cancelled, or handed to another worker."""
        self._progress = {"message": message, "fraction": fraction}
        if self._cancelled:
            raise CancelledError("Cancelled.")

    def is_held(self) -> bool:
        """False once another worker has taken the job over, and with it the job's files."""
        with self.member.workspace.reading() as session:
            job = session.get_one(JobRow, self.id)
        return (job.state, job.attempt) == ("running", self._attempt)

    def keep(self, result: dict[str, Any]) -> None:
        """Store the answer of a job that leaves nothing else behind."""
        self._write(result=result)

    def end(self, state: str, message: str) -> None:
        self._write(state=state, message=message, fraction=None)

    @contextmanager
    def beating(self) -> Iterator[None]:
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(_BEAT_SECONDS):
                with suppress(StorageError):
                    self._write(**self._progress)

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _write(self, **values: Any) -> None:
        ours = (col(JobRow.id) == self.id, col(JobRow.attempt) == self._attempt, col(JobRow.state) == "running")
        change = update(JobRow).where(*ours).values(updated=time.time(), curve=list(self.curve), **values)
        with self.member.workspace.writing() as session:
            self._cancelled = session.connection().scalar(change.returning(col(JobRow.cancel_requested))) is not False


def claim(workspace: Workspace, job_id: int) -> Claim | None:
    with workspace.writing() as session:
        job = session.get(JobRow, job_id, with_for_update=True)
        if job is None or job.state != "queued":
            return None
        job.state, job.message, job.attempt, job.updated = "running", "Starting", job.attempt + 1, time.time()
        account = session.get_one(AccountRow, job.account_id)
    return Claim(Member(Person(workspace, account.id, account.name, "operator"), job.project_id), job)


def recover(workspace: Workspace, lane: Lane) -> bool:
    """Queue again the jobs whose worker or whose message was lost. Returns whether the lane has any active job."""
    with workspace.reading() as session:
        active = session.exec(select(JobRow.id, JobRow.kind, JobRow.updated).where(col(JobRow.state).in_(ACTIVE))).all()
    ours = sorted((job_id, updated) for job_id, kind, updated in active if lane_of(kind) == lane)
    for job_id, updated in ours:
        if updated < time.time() - SILENCE_SECONDS and _release(workspace, job_id, updated):
            send(workspace, lane, job_id)
    return bool(ours)


def _release(workspace: Workspace, job_id: int, updated: float) -> bool:
    with workspace.writing() as session:
        job = session.get(JobRow, job_id, with_for_update=True)
        if job is None or job.updated != updated or job.state not in ACTIVE:
            return False
        job.updated = time.time()
        if job.cancel_requested:
            job.state, job.message = "cancelled", "Cancelled."
        elif job.attempt >= _ATTEMPTS:
            job.state = "failed"
            job.message = f"The worker died {_ATTEMPTS} times during this job. It may be running out of memory."
        elif job.state == "running":
            job.state, job.message = "queued", "The worker stopped. The job will carry on."
        return job.state == "queued"
