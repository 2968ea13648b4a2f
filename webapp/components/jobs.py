"""Live progress of a page's jobs."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from annotations.jobs.requests import Job, cancel, recent_jobs
from annotations.people.rights import Member
from webapp.components import charts
from webapp.components.text import Tone, action, notice, quiet

_TONES: dict[str, Tone] = {"done": "success", "failed": "error", "cancelled": "info"}


def show_jobs(member: Member, kinds: Collection[str], successes: bool = True) -> bool:
    """The page is drawn again when one of them ends. Returns whether any is under way."""
    jobs = recent_jobs(member, kinds)
    active = [job.id for job in jobs if job.is_active]
    with st.container():
        for job in jobs:
            if not job.is_active and (successes or job.state == "failed"):
                notice(f"{job.title}: {job.message}", _TONES[job.state])
        if active:
            _watch(member, kinds, active)
    return bool(active)


@st.fragment(run_every=1)
def _watch(member: Member, kinds: Collection[str], shown: list[int]) -> None:
    jobs = [job for job in recent_jobs(member, kinds) if job.is_active]
    if [job.id for job in jobs] != shown:
        st.rerun()
    for job in [job for job in jobs if job.state == "running"] or jobs[:1]:
        _show_job(member, job)
    if len(jobs) > 1:
        quiet(f"{len(jobs)} jobs are running or waiting.")
        st.button("Cancel all", on_click=action(partial(cancel, member, *(job.id for job in jobs))))


def _show_job(member: Member, job: Job) -> None:
    with st.container(border=True):
        words, button = st.columns([5, 1], vertical_alignment="center")
        with words:
            quiet(f"{job.title}\n{_state(member, job)}")
            st.progress(min(job.fraction or 0.0, 1.0))
        stop = action(partial(cancel, member, job.id))
        button.button("Cancel", key=f"cancel-{job.id}", on_click=stop, disabled=job.cancel_requested)
        if job.curve:
            charts.show_learning_curves(job.curve, "step")


def _state(member: Member, job: Job) -> str:
    if job.cancel_requested:
        return "Stopping"
    if job.message:
        return job.message
    if member.workspace.settings.local_worker:
        return "Waiting for the worker"
    return "Waiting for a worker. If none is running, start one with: corefdesk worker"
