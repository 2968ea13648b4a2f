"""Queueing, watching and cancelling jobs."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, delete, select

from annotations.jobs.lanes import lane_of, send
from annotations.people.rights import Member, Role
from annotations.storage.tables import JobRow, WorkerRow

ACTIVE = ("queued", "running")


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
    send(member.workspace, lane_of(kind), job.id)
    return job.id


def recent_jobs(member: Member, kinds: Collection[str]) -> list[Job]:
    """The last job that ended, if none has been queued since it was, and those still active, oldest first."""
    with member.reading("adjudicator") as session:
        ours = select(JobRow).where(JobRow.project_id == member.project_id, col(JobRow.kind).in_(kinds))
        active = session.exec(ours.where(col(JobRow.state).in_(ACTIVE)).order_by(col(JobRow.id))).all()
        ended = ours.where(col(JobRow.state).not_in(ACTIVE)).order_by(col(JobRow.updated).desc())
        last = [job for job in session.exec(ended.limit(1)) if all(job.updated > other.created for other in active)]
        return [_described(job) for job in (*last, *active)]


def latest_jobs(member: Member, count: int) -> list[Job]:
    """Of every kind, newest first."""
    ours = select(JobRow).where(JobRow.project_id == member.project_id).order_by(col(JobRow.id).desc())
    with member.reading("adjudicator") as session:
        return [_described(job) for job in session.exec(ours.limit(count))]


def find_job(member: Member, job_id: int) -> tuple[Job, dict[str, Any] | None] | None:
    """The job and its result."""
    with member.reading("adjudicator") as session:
        job = session.get(JobRow, job_id)
    return None if job is None or job.project_id != member.project_id else (_described(job), job.result)


def forget_jobs(member: Member, kind: str, seconds: float) -> None:
    """Delete the jobs of a kind that ended longer ago than that, with their arguments and results."""
    old = (col(JobRow.state).not_in(ACTIVE), col(JobRow.updated) < time.time() - seconds)
    with member.writing("adjudicator") as session:
        session.exec(delete(JobRow).filter_by(project_id=member.project_id, kind=kind).where(*old))


def cancel(member: Member, *job_ids: int) -> None:
    """A running job stops at its next report of progress."""
    with member.writing("adjudicator") as session:
        ours = select(JobRow).where(JobRow.project_id == member.project_id, col(JobRow.id).in_(job_ids))
        for job in session.exec(ours.where(col(JobRow.state).in_(ACTIVE)).with_for_update()).all():
            job.cancel_requested = True
            if job.state == "queued":
                job.state, job.message = "cancelled", "Cancelled."


def known_devices(member: Member) -> list[str]:
    """The devices that workers have found."""
    with member.reading("adjudicator") as session:
        found = [device for devices in session.exec(select(WorkerRow.devices)) for device in devices]
    return list(dict.fromkeys([*found, "cpu"]))


def _described(job: JobRow) -> Job:
    return Job(job.id, job.kind, job.title, job.state, job.message, job.fraction, job.curve, job.cancel_requested)
