"""Live progress of a page's jobs."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from annotations.jobs.requests import Job, cancel, recent_jobs, resume
from annotations.people.rights import Member
from webapp.components import charts
from webapp.components.buttons import button
from webapp.components.text import Tone, notice, quiet

_TONES: dict[str, Tone] = {"done": "success", "failed": "error", "cancelled": "info"}


def show_jobs(member: Member, kinds: Collection[str], successes: bool = True) -> bool:
    """The page is drawn again when one of them ends. Returns whether any is under way."""
    jobs = recent_jobs(member, kinds)
    active = [job.id for job in jobs if job.is_active]
    with st.container():
        for job in jobs:
            if not job.is_active and (successes or job.state == "failed"):
                _show_ending(job)
            if job.can_resume:
                button("Resume", partial(resume, member, job.id), f"resume-{job.id}")
        if active:
            _watch(member, kinds, active)
    return bool(active)


def _show_ending(job: Job) -> None:
    """The lines after the first of a finished import's message are its warnings."""
    has_warnings = (job.kind, job.state) == ("import", "done")
    message, _, warnings = job.message.partition("\n") if has_warnings else (job.message, "", "")
    notice(f"{job.title}: {message}", _TONES[job.state])
    if warnings:
        notice(warnings, "warning")


@st.fragment(run_every=1)
def _watch(member: Member, kinds: Collection[str], shown: list[int]) -> None:
    jobs = [job for job in recent_jobs(member, kinds) if job.is_active]
    if [job.id for job in jobs] != shown:
        st.rerun()
    running = [job for job in jobs if job.state == "running"]
    # Waiting jobs are shown once for each reason, so that one that needs a GPU is not hidden by the others.
    waiting = {job.message: job for job in reversed(jobs) if job.state == "queued"}
    for job in [*running, *reversed(waiting.values())]:
        _show_job(member, job)
    if len(jobs) > 1:
        quiet(f"{len(jobs)} jobs are running or waiting.")
        button("Cancel all", partial(cancel, member, *shown), f"cancel-{shown}")


def _show_job(member: Member, job: Job) -> None:
    with st.container(border=True):
        words, stop = st.columns([5, 1], vertical_alignment="center")
        with words:
            quiet(f"{job.title}\n{'Stopping' if job.cancel_requested else job.message}")
            st.progress(min(job.fraction or 0.0, 1.0))
        with stop:
            button("Cancel", partial(cancel, member, job.id), f"cancel-{job.id}", disabled=job.cancel_requested)
        if job.curve:
            charts.show_learning_curves(job.curve, "step")
