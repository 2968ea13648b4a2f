"""Finished runs: choosing one, and its record."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from annotations.people.rights import Member
from annotations.runs.finished import Run, delete_run, list_runs
from annotations.runs.shared_models import add_to_project, models_on_offer
from core.models.chains.measuring import SCORE_COLUMNS, score_rows
from webapp.components import charts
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
