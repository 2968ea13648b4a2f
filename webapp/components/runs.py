"""Finished runs: listing them, and saying when their scores are out of date."""

from functools import partial

import streamlit as st

from annotations.jobs.requests import recent_jobs
from annotations.people.rights import Member
from annotations.runs import chain_requests, scoring_requests, training_requests
from annotations.runs.choices import builtin_notice
from annotations.runs.finished import Run, list_runs
from annotations.runs.gold_marks import is_stale
from webapp.components.buttons import button
from webapp.components.jobs import show_jobs
from webapp.components.text import Html, counted, moment, notice, quiet
from webapp.navigation import anchor


def scored_runs(member: Member) -> list[Run]:
    """Lists the runs. Once there is gold it has the built-in model scored too, and shows how that is going."""
    scoring_requests.ensure_baseline(member)
    runs = list_runs(member)
    _mention_training(member)
    if not any(run.is_builtin for run in runs):
        if not runs and (problem := builtin_notice()):
            notice(problem, "warning")
        if not show_jobs(member, [scoring_requests.BASELINE], successes=False) and scoring_requests.lacks_baseline(
            member
        ):
            button("Score the built-in model", partial(scoring_requests.start_baseline, member))
    return runs


def _mention_training(member: Member) -> None:
    """Someone who has just pressed Train would otherwise take another run's figures for those of their own."""
    if active := sum(job.is_active for job in recent_jobs(member, [training_requests.KIND, chain_requests.KIND])):
        state = "is still training, and is" if active == 1 else "are still training, and are"
        notice(Html(f"{counted(active, 'run')} {state} not listed yet. {anchor('Home', 'See the progress')}"))


def show_staleness(member: Member, run: Run) -> None:
    """If gold has changed since the run was scored, says so and offers to score it again."""
    if not is_stale(member, run):
        return
    notice(
        f"Gold has changed since run {run.id} was scored, on {moment(run.scored)}. These are the old scores.", "warning"
    )
    job = scoring_requests.scoring_job(member, run)
    again = partial(scoring_requests.score_again, member, run.id)
    button(
        "Score it again", again, f"score-{run.id}", disabled=bool(job and job.is_active), help="No training is needed."
    )
    if job and job.is_active:
        _watch(member, run)
    elif job and job.state == "failed":
        notice(job.message, "error")


@st.fragment(run_every=1)
def _watch(member: Member, run: Run) -> None:
    job = scoring_requests.scoring_job(member, run)
    if job is None or not job.is_active:
        st.rerun()
    st.progress(min(job.fraction or 0.0, 1.0))
    quiet(job.message)
