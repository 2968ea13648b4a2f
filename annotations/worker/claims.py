"""A worker's hold on a job: claiming it, reporting on it, and taking over from a worker that died."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

from sqlmodel import col, select, update

from annotations.jobs.clearing import discard_leftovers
from annotations.jobs.lanes import Lane, is_empty, lane_of, queue_of, send
from annotations.jobs.requests import ACTIVE, ATTEMPTS
from annotations.jobs.workers import is_silent
from annotations.people.rights import Member, Person
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.people import AccountRow
from annotations.storage.workspace import StorageError, Workspace
from annotations.worker.presence import repeating
from core.errors import CancelledError

_log = logging.getLogger(__name__)
_BEAT_SECONDS = 1.0
_PAUSE_SECONDS = 0.25
_WORKER_STOPPED = "The worker stopped. The job will carry on."


class Claim:
    """What a job's function gets. Progress is written by a thread, which doubles as the sign of life."""

    def __init__(self, member: Member, job: JobRow, meanwhile: Callable[[], object] | None) -> None:
        self.member, self.id, self.title, self.curve = member, job.id, job.title, list(job.curve)
        self.kind, self.arguments = job.kind, job.arguments
        self.is_last_attempt = _is_last_attempt(job)
        self._attempt, self._meanwhile, self._paused_at = job.attempt, meanwhile, time.monotonic()
        self._progress: dict[str, Any] = {}
        self._cancelled = False

    def report(self, message: str, fraction: float | None = None) -> None:
        """Raises CancelledError once the job has been cancelled, or handed to another worker.

        Waiting questions are answered from here, so it must not be called while writing to the database.
        """
        self._progress = {"message": message, "fraction": fraction}
        if self._meanwhile and time.monotonic() - self._paused_at >= _PAUSE_SECONDS:
            with suppress(StorageError):
                self._meanwhile()
            self._paused_at = time.monotonic()
        if self._cancelled:
            raise CancelledError("Cancelled.")

    def keep(self, result: dict[str, Any]) -> None:
        """Store the answer of a job that leaves nothing else behind."""
        self._write(result=result)

    def end(self, state: str, message: str, can_resume: bool = False) -> None:
        """Waits for as long as the database fails: the worker could do nothing else anyway."""
        while True:
            try:
                return self._write(state=state, message=message, fraction=None, can_resume=can_resume)
            except StorageError as error:
                _log.warning("%s Trying again.", error)
                time.sleep(_BEAT_SECONDS)

    def give_back(self) -> None:
        """For a worker that is told to stop. The job did nothing wrong, so the attempt does not count."""
        with suppress(StorageError):
            self._write(state="queued", message=_WORKER_STOPPED, attempt=self._attempt - 1)
            send(self.member.workspace, queue_of(self.kind, self.arguments), self.id)

    def beating(self) -> AbstractContextManager[None]:
        return repeating(lambda: self._write(**self._progress), _BEAT_SECONDS)

    def _write(self, **values: Any) -> None:
        ours = (col(JobRow.id) == self.id, col(JobRow.attempt) == self._attempt, col(JobRow.state) == "running")
        change = update(JobRow).where(*ours).values(updated=time.time(), curve=list(self.curve), **values)
        with self.member.workspace.writing() as session:
            self._cancelled = session.connection().scalar(change.returning(col(JobRow.cancel_requested))) is not False


def claim(workspace: Workspace, job_id: int, meanwhile: Callable[[], object] | None = None) -> Claim | None:
    """`meanwhile` is called between the job's steps."""
    with workspace.writing() as session:
        job = session.get(JobRow, job_id, with_for_update=True)
        if job is None or job.state != "queued":
            return None
        job.state, job.message, job.attempt, job.updated = "running", "Starting", job.attempt + 1, time.time()
        account = session.get_one(AccountRow, job.account_id)
    return Claim(Member(Person(workspace, account.id, account.name, "operator"), job.project_id), job, meanwhile)


def recover(workspace: Workspace, lane: Lane) -> bool:
    """Queue again the jobs whose worker or whose message was lost. Returns whether the lane has any active job."""
    with workspace.reading() as session:
        active = session.exec(select(JobRow).where(col(JobRow.state).in_(ACTIVE)).order_by(col(JobRow.id))).all()
    ours = [job for job in active if lane_of(job.kind) == lane]
    silent = [(job, queue_of(job.kind, job.arguments)) for job in ours if is_silent(job.updated)]
    # A job that waits for a GPU still has its message, and needs no second one.
    lost = [(job, queue) for job, queue in silent if job.state == "running" or is_empty(workspace, queue)]
    for job, queue in lost:
        if _release(workspace, job.id, job.updated):
            send(workspace, queue, job.id)
        else:
            discard_leftovers(workspace, job.id)
    return bool(ours)


def _is_last_attempt(job: JobRow) -> bool:
    return job.attempt % ATTEMPTS == 0


def _release(workspace: Workspace, job_id: int, updated: float) -> bool:
    with workspace.writing() as session:
        job = session.get(JobRow, job_id, with_for_update=True)
        if job is None or job.updated != updated or job.state not in ACTIVE:
            return False
        job.updated = time.time()
        if job.cancel_requested:
            job.state, job.message = "cancelled", "Cancelled."
        elif job.state == "running" and _is_last_attempt(job):
            job.state, job.can_resume = "failed", True
            job.message = f"The worker died {ATTEMPTS} times during this job. It may be running out of memory."
        elif job.state == "running":
            job.state, job.message = "queued", _WORKER_STOPPED
        return job.state == "queued"
