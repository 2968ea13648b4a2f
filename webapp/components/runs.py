"""Finished runs: choosing one, its record, and the tables that compare them."""

from functools import partial
from typing import Any

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import Run, comparable_runs, delete_run, list_runs
from core.models.pairs.comparison import compare_runs
from webapp.components import charts
from webapp.components.text import action, heading, moment, notice, quiet, score, table
from webapp.navigation import empty_state, link


def choose_run(member: Member) -> Run | None:
    """Shows the empty state if there is none. The address may name one."""
    runs = {run.id: run for run in list_runs(member)}
    if not runs:
        empty_state("There is no run yet. Train a model, or import another system's predictions.", go_to="Train")
        return None
    index = next((n for n, key in enumerate(runs) if str(key) == st.query_params.get("run")), 0)
    return runs[st.selectbox("Run", runs, index, lambda key: runs[key].title)]


def show_runs(member: Member) -> None:
    runs = {run.id: run for run in list_runs(member)}
    if not runs:
        notice("No run has finished yet.")
        return
    rows = [
        (run.title, moment(run.created), _knowledge(run), *(_f1(run.metrics.get(split)) for split in ("dev", "test")))
        for run in runs.values()
    ]
    table(["Run", "Started", "Knowledge", "Dev F1", "Test F1"], rows)
    quiet("F1 of the positive class, averaged over domains, with the number of pairs.")
    run = runs[st.selectbox("Details of", runs, format_func=lambda key: runs[key].title)]
    for note in run.metrics.get("notes", ()):
        notice(note)
    if history := run.metrics.get("history"):
        charts.show_learning_curves(history, "epoch")
    if run.config is not None:
        with st.expander("Settings, data and versions"):
            facts = {
                "snapshot": run.snapshot,
                "threshold": run.metrics.get("threshold"),
                "trained on": run.metrics.get("device"),
            }
            table(["", ""], (facts | run.config | run.manifest["libraries"]).items())
    link("Errors", "See its errors", run=run.id)
    if member.can("admin"):
        with st.popover("Delete this run"):
            st.button("Delete it for good", on_click=action(partial(delete_run, member, run.id), "The run is deleted."))


def show_comparison(member: Member) -> None:
    groups = comparable_runs(list_runs(member))
    if not groups:
        notice("The tables appear once two different models have been trained with the same data and settings.")
        return
    titles = [f"{len(group)} models, up to run {max(run.id for run in group.values())}" for group in groups]
    group = groups[st.selectbox("Comparison", range(len(groups)), format_func=titles.__getitem__)]
    for found in compare_runs({variant: run.metrics for variant, run in group.items()}):
        if found.rows:
            heading(found.title)
            rows = [
                (
                    row.title,
                    *(score(row.by_domain.get(domain)) for domain in found.domains),
                    score(row.f1, *row.interval or ()),
                    _difference(row),
                )
                for row in found.rows
            ]
            table(["Model", *found.domains, "Mean F1", "Less the paper's model"], rows)
    quiet("Test F1 of the positive class. Intervals are 95%, from a bootstrap over documents.")


def _difference(row: Any) -> str:
    if row.difference is None:
        return ""
    return score(row.difference, *row.difference_interval or ()) + ("" if row.resolved else ", not resolved")


def _f1(scores: dict[str, Any] | None) -> str:
    return f"{score(scores['f1'])}, n {scores['pooled']['pairs']:,}" if scores else "–"


def _knowledge(run: Run) -> str:
    used = run.metrics.get("knowledge") or {}
    return f"{', '.join(used['sources'])} (version {used['version']})" if used.get("sources") else "none"
