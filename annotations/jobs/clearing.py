"""Clearing away what jobs leave behind: uploads, checkpoints, half an import, and copies of remote artefacts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, delete, select, update

from annotations.storage.tables.documents import CorpusRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.runs import RunRow
from annotations.storage.workspace import Workspace

ACTIVE = ("queued", "running")
_UNFINISHED_RUN = col(RunRow.manifest).is_(None)


@dataclass(frozen=True)
class Cleared:
    """`resumable` counts the failed jobs that had kept their files."""

    resumable: int
    freed_bytes: int
    kept_cache: bool


def discard_leftovers(workspace: Workspace, job_id: int) -> None:
    """Does nothing while the job is active or can be resumed. What a finished job made is never touched."""
    with workspace.reading() as session:
        job = session.get(JobRow, job_id)
        if job is None or job.state in ACTIVE or job.can_resume:
            return
        runs = session.exec(select(RunRow).where(RunRow.job_id == job_id, _UNFINISHED_RUN)).all()
        corpora = session.exec(
            select(CorpusRow.id).where(CorpusRow.job_id == job_id, col(CorpusRow.report).is_(None))
        ).all()
    upload = (job.arguments.get("arriving") or job.arguments).get("upload")
    for key in filter(None, (upload, *(run.artefact for run in runs))):
        workspace.artefacts.delete(key)
    if runs or corpora:
        with workspace.writing() as session:
            session.exec(delete(RunRow).where(col(RunRow.id).in_(run.id for run in runs)))
            session.exec(delete(CorpusRow).where(col(CorpusRow.id).in_(corpora)))


def clear_workspace(workspace: Workspace, checkpoints: bool) -> Cleared:
    """With `checkpoints`, failed jobs lose the files that they would resume from."""
    artefacts, before = workspace.artefacts, workspace.artefacts.local_bytes()
    with workspace.reading() as session:
        is_quiet = session.exec(select(JobRow.id).where(JobRow.state == "running")).first() is None
        resumable = session.exec(select(JobRow.id).where(col(JobRow.can_resume))).all()
        in_use, kept = _run_keys(session, col(JobRow.state).in_(ACTIVE)), _run_keys(session, col(JobRow.can_resume))
    # Files go first, because a database on a full disk cannot be written.
    for key in kept if checkpoints else ():
        artefacts.delete(key)
    artefacts.clear_drafts([*in_use, *kept])
    if is_quiet:
        artefacts.clear_cache()
    if checkpoints and resumable:
        with workspace.writing() as session:
            session.exec(update(JobRow).where(col(JobRow.id).in_(resumable)).values(can_resume=False))
    with workspace.reading() as session:
        ended = session.exec(select(JobRow.id).where(col(JobRow.state).not_in(ACTIVE))).all()
    for job_id in ended:
        discard_leftovers(workspace, job_id)
    return Cleared(len(resumable), max(0, before - artefacts.local_bytes()), artefacts.is_remote and not is_quiet)


def _run_keys(session: Session, jobs: Any) -> Sequence[str]:
    return session.exec(select(RunRow.artefact).join(JobRow).where(jobs, _UNFINISHED_RUN)).all()
