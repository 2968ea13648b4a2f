"""Queueing, watching and cancelling jobs."""

import logging
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, delete, select, update

from annotations.jobs.clearing import ACTIVE, discard_leftovers
from annotations.jobs.lanes import queue_of, send
from annotations.jobs.workers import is_silent, list_workers, read_workers, why_waiting
from annotations.people.rights import Member, Role
from annotations.storage.tables.jobs import JobRow
from annotations.storage.workspace import StorageError, Workspace
from core.errors import InputError

# How often a job is tried before someone must ask for more.
ATTEMPTS = 3
_FULL_DISK_BYTES = 2**20
_ROUTINE = ("suggest", "adapt")


@dataclass(frozen=True)
class Job:
    """`message` is the current step, the result or the error. `curve` has points with a step and loss or dev_f1."""

    id: int
    kind: str
    title: str
    state: str
    message: str
    fraction: float | None
    curve: list[dict[str, Any]]
    cancel_requested: bool
    can_resume: bool

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


def submit(member: Member, role: Role, kind: str, title: str, **arguments: Any) -> int:
    """Queue a job; `arguments` must be plain JSON. While the same one waits or runs, as after a double click, it is
    not queued again."""
    with member.writing(role) as session:
        same = select(JobRow).where(JobRow.project_id == member.project_id, JobRow.kind == kind)
        for job in session.exec(same.where(col(JobRow.state).in_(ACTIVE), ~col(JobRow.cancel_requested))):
            if job.arguments == arguments:
                return job.id
        job = JobRow(
            project_id=member.project_id, account_id=member.person.id, kind=kind, title=title, arguments=arguments
        )
        session.add(job)
    _send(member.workspace, job)
    return job.id


def recent_jobs(member: Member, kinds: Collection[str]) -> list[Job]:
    """The last job that ended, if none has been queued since it was, and those still active, oldest first."""
    with member.reading("adjudicator") as session:
        ours = select(JobRow).where(JobRow.project_id == member.project_id, col(JobRow.kind).in_(kinds))
        active = session.exec(ours.where(col(JobRow.state).in_(ACTIVE)).order_by(col(JobRow.id))).all()
        ended = ours.where(col(JobRow.state).not_in(ACTIVE)).order_by(col(JobRow.updated).desc())
        last = [job for job in session.exec(ended.limit(1)) if all(job.updated > other.created for other in active)]
        return _described(member, session, [*last, *active])


def latest_jobs(member: Member, count: int, routine: bool = True) -> list[Job]:
    """Newest first. Without `routine`, the jobs that labelling starts by itself are left out unless they failed."""
    ours = select(JobRow).where(JobRow.project_id == member.project_id).order_by(col(JobRow.id).desc())
    if not routine:
        ours = ours.where(col(JobRow.kind).not_in(_ROUTINE) | (col(JobRow.state) == "failed"))
    with member.reading("adjudicator") as session:
        return _described(member, session, session.exec(ours.limit(count)).all())


def find_job(member: Member, job_id: int) -> tuple[Job, dict[str, Any] | None] | None:
    """The job and its result."""
    with member.reading("adjudicator") as session:
        job = session.get(JobRow, job_id)
        if job is None or job.project_id != member.project_id:
            return None
        return _described(member, session, [job])[0], job.result


def forget_jobs(member: Member, kind: str, seconds: float) -> None:
    """Delete the jobs of a kind that ended longer ago than that, with their arguments and results."""
    old = (col(JobRow.state).not_in(ACTIVE), col(JobRow.updated) < time.time() - seconds)
    with member.writing("adjudicator") as session:
        session.exec(delete(JobRow).filter_by(project_id=member.project_id, kind=kind).where(*old))


def cancel(member: Member, *job_ids: int) -> None:
    """A running job stops at its next report of progress."""
    with member.writing("adjudicator") as session:
        ours = select(JobRow).where(JobRow.project_id == member.project_id, col(JobRow.id).in_(job_ids))
        jobs = session.exec(ours.where(col(JobRow.state).in_(ACTIVE)).with_for_update()).all()
        for job in jobs:
            job.cancel_requested = True
            if job.state == "queued" or is_silent(job.updated):
                job.state, job.message = "cancelled", "Cancelled."
    for job in jobs:
        discard_leftovers(member.workspace, job.id)


def resume(member: Member, job_id: int) -> None:
    """Queue again a job that failed for a passing reason. It carries on from what it had kept."""
    with member.reading("adjudicator") as session:
        job = session.get(JobRow, job_id)
    with member.writing("adjudicator" if job and job.account_id == member.person.id else "admin") as session:
        job = session.get(JobRow, job_id, with_for_update=True)
        if job is not None and job.project_id == member.project_id and job.state in ACTIVE:
            return
        if job is None or job.project_id != member.project_id or not job.can_resume:
            raise InputError("This job has kept nothing to resume from. Start it anew.")
        job.state, job.message, job.can_resume, job.updated = "queued", "", False, time.time()
        job.attempt += -job.attempt % ATTEMPTS
    _send(member.workspace, job)


def known_devices(member: Member) -> list[str]:
    """The devices that workers have found."""
    return list(dict.fromkeys([*(device for worker in list_workers(member) for device in worker.devices), "cpu"]))


def _send(workspace: Workspace, job: JobRow) -> None:
    try:
        send(workspace, queue_of(job.kind, job.arguments), job.id)
    except StorageError as error:  # The job is saved, and a worker will notice that its message is missing.
        logging.getLogger(__name__).warning("Job %s could not be queued. %s", job.id, error)
        with suppress(StorageError), workspace.writing() as session:
            waiting = update(JobRow).filter_by(id=job.id, state="queued")
            session.exec(waiting.values(message=f"It could not be handed to a worker yet. {error}"))


def _described(member: Member, session: Session, jobs: Sequence[JobRow]) -> list[Job]:
    """A job whose worker has gone silent is shown as waiting, even while no other worker is there to take it over."""
    workers, described = read_workers(session) if any(job.state in ACTIVE for job in jobs) else [], []
    for job in jobs:
        state, message = job.state, job.message
        if state == "running" and is_silent(job.updated):
            state, message = "queued", _why_silent(member.workspace)
        if state == "queued":
            message = f"{message} {why_waiting(member.workspace, workers, job)}".strip()
        facts = job.fraction, job.curve, job.cancel_requested, job.can_resume
        described.append(Job(job.id, job.kind, job.title, state, message, *facts))
    return described


def _why_silent(workspace: Workspace) -> str:
    if workspace.is_sqlite and shutil.disk_usage(workspace.home).free < _FULL_DISK_BYTES:
        return f"The disk that holds {workspace.home} is full. Make room on it."
    return "The worker stopped answering. The job will carry on."
