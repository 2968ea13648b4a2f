"""Finished runs: choosing one, and its record."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import scoring_requests
from annotations.runs.choices import builtin_notice
from annotations.runs.finished import Run, delete_run, list_runs
from annotations.runs.gold_marks import is_stale
from annotations.runs.shared_models import add_to_project, models_on_offer
from core.models.chains.measuring import SCORE_COLUMNS, score_rows
from webapp.components import charts
from webapp.components.buttons import button
from webapp.components.jobs import show_jobs
from webapp.components.text import action, moment, notice, quiet, score, table
from webapp.navigation import empty_state, link


def choose_run(member: Member) -> Run | None:
    """Shows the empty state if there is none. The address may name one."""
    runs = {run.id: run for run in list_runs(member)}
    if not runs:
        empty_state("There is no run yet. Train a model, or import another system's predictions.", go_to="Train")
        return None
    index = next((n for n, key in enumerate(runs) if str(key) == st.query_params.get("run")), 0)
    return runs[st.selectbox("Run", runs, index, lambda key: runs[key].title)]


def scored_runs(member: Member) -> list[Run]:
    """Lists the runs. Once there is gold it has the built-in model scored too, and shows how that is going."""
    scoring_requests.ensure_baseline(member)
    runs = list_runs(member)
    if not any(run.is_builtin for run in runs):
        if not runs and (problem := builtin_notice()):
            notice(problem, "warning")
        if not show_jobs(member, [scoring_requests.BASELINE], successes=False) and scoring_requests.lacks_baseline(
            member
        ):
            button("Score the built-in model", partial(scoring_requests.start_baseline, member))
    return runs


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


def show_runs(member: Member, finished: Iterable[Run]) -> None:
    runs = {run.id: run for run in finished}
    if not runs:
        notice("No run has finished yet.")
        return
    rows = [
        (run.title, moment(run.created), _knowledge(run), *(_f1(run.metrics.get(split)) for split in ("dev", "test")))
        for run in runs.values()
    ]
    table(["Run", "Started", "Knowledge", "Dev F1", "Test F1"], rows)
    quiet("A pair model: F1 of the positive class, averaged over domains. A chain resolver: CoNLL F1, no singletons.")
    run = runs[st.selectbox("Details of", runs, format_func=lambda key: runs[key].title)]
    for note in run.metrics.get("notes", ()):
        notice(note)
    if run.finds_chains:
        _show_chain_scores(run)
    if history := run.metrics.get("history"):
        charts.show_learning_curves(history, "epoch")
    if run.config is not None:
        with st.expander("Settings, data and versions"):
            facts = {
                "snapshot": run.snapshot,
                "threshold": run.metrics.get("threshold"),
                "trained on": run.metrics.get("device") or run.manifest.get("device"),
            }
            known = {name: fact for name, fact in facts.items() if fact is not None}
            table(["", ""], (known | run.config | run.manifest["libraries"]).items())
    link("Errors", "See its errors", run=run.id)
    if member.can("admin"):
        with st.popover("Delete this run"):
            st.button("Delete it for good", on_click=action(partial(delete_run, member, run.id), "The run is deleted."))


def show_shared_models(member: Member) -> None:
    models = {model.id: model for model in models_on_offer(member)}
    if models:
        with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
            key = st.selectbox("Shared with every project", models, format_func=lambda key: models[key].name)
            st.button("Add it to this project", on_click=action(partial(add_to_project, member, key)))


def _show_chain_scores(run: Run) -> None:
    rows = [
        (split, domain, *map(score, scores), f"{mentions:,}")
        for split, domain, *scores, mentions in score_rows(run.metrics)
    ]
    if rows:
        table(SCORE_COLUMNS, rows)


def _f1(scores: dict[str, Any] | None) -> str:
    if not scores:
        return "–"
    if "conll" in scores:
        return f"{score(scores['conll'])}, {scores['gold_mentions']:,} mentions"
    return f"{score(scores['f1'])}, {scores['pooled']['pairs']:,} pairs"


def _knowledge(run: Run) -> str:
    used = run.metrics.get("knowledge") or {}
    return f"{', '.join(used['sources'])} (version {used['version']})" if used.get("sources") else "none"
