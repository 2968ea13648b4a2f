"""Asking for scores that need no training: the built-in model's baseline, and a run's on today's gold."""

from sqlmodel import select

from annotations.jobs.requests import Job, find_job, submit
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.runs.choices import builtin_notice
from annotations.runs.finished import Run, list_runs, run_row
from annotations.storage.tables.jobs import JobRow

BASELINE, AGAIN = "baseline", "score_run"


def ensure_baseline(member: Member) -> None:
    """Queues the baseline once there is gold. One that failed or was cancelled waits for `start_baseline`."""
    with member.reading("adjudicator") as session:
        tried = session.exec(select(JobRow.id).filter_by(project_id=member.project_id, kind=BASELINE)).first()
    if tried is None and lacks_baseline(member):
        start_baseline(member)


def lacks_baseline(member: Member) -> bool:
    """Whether the project could have one, and has none."""
    has_one = any(run.is_builtin for run in list_runs(member))
    return not has_one and bool(split_sizes(member)) and builtin_notice() is None


def start_baseline(member: Member) -> int:
    return submit(member, "adjudicator", BASELINE, "Score the built-in model")


def score_again(member: Member, run_id: int) -> int:
    with member.reading("adjudicator") as session:
        run_row(session, member, run_id)
    return submit(member, "adjudicator", AGAIN, f"Score run {run_id} again", run_id=run_id)


def scoring_job(member: Member, run: Run) -> Job | None:
    """Gives the latest request to score the run again."""
    ours = select(JobRow.id, JobRow.arguments).filter_by(project_id=member.project_id, kind=AGAIN)
    with member.reading("adjudicator") as session:
        job_id = max((key for key, arguments in session.exec(ours) if arguments.get("run_id") == run.id), default=None)
    stored = None if job_id is None else find_job(member, job_id)
    return stored[0] if stored else None
