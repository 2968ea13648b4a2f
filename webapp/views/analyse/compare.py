"""Compare: runs side by side, on the documents that all of them were scored on."""

from collections.abc import Sequence

import streamlit as st

from annotations.analysis.saved_slices import saved_slices
from annotations.jobs.requests import recent_jobs
from annotations.people.rights import Member
from annotations.runs import scoring_requests
from core.evaluation.analysis.comparison import score_table
from core.evaluation.analysis.summary import changes, table_5
from webapp.components import address
from webapp.components.runs import scored_runs, show_staleness
from webapp.components.text import counted, notice, quiet
from webapp.navigation import empty_state
from webapp.views.analyse.coverage import OF_THE_RESULTS, OF_THE_RUN, chain_origin, choose_sources, has_chains
from webapp.views.analyse.drilling import show_table
from webapp.views.analyse.examples import Source
from webapp.views.analyse.report import export_analysis
from webapp.views.analyse.thresholds import show_thresholds


def render(member: Member) -> None:
    runs = {run.id: run for run in scored_runs(member)}
    if len(runs) == 1 and any(job.is_active for job in recent_jobs(member, [scoring_requests.BASELINE])):
        notice("The built-in model is being scored. It will then appear beside your run.")
        return
    if len(runs) < 2:
        empty_state("Comparing takes two runs. Train a model, or import another system's predictions.", go_to="Train")
        return
    if address.get("runs") is None and address.get("view") is None:
        baseline_first = sorted(runs, key=lambda key: (not runs[key].is_builtin, key))
        address.put(runs=baseline_first[-2:], view="changes")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        chosen = address.choose_many("Runs", "runs", {key: run.title for key, run in runs.items()}, OF_THE_RUN)
    if len(chosen) < 2:
        address.put(view=address.get("view") or "changes")
        notice("Choose two or more runs. The first is the baseline.")
        return
    for key in chosen:
        show_staleness(member, runs[key])
    if not (sources := choose_sources(member, [runs[key] for key in chosen], controls)):
        return
    quiet(
        f"These runs share {counted(len(sources[0].results.documents), 'document')}, and are judged on the gold that "
        f"run {chosen[0]} was scored with. Click a figure for its examples."
    )
    views = {
        "Changes": _changes,
        "Mentions and chains": _table_5,
        "Threshold": show_thresholds,
        "Export": export_analysis,
    }
    views[address.view(views, resets=OF_THE_RESULTS)](sources)


def _changes(sources: Sequence[Source]) -> None:
    runs = [source.results for source in sources]
    show_table(sources, score_table(runs))
    if runs[0].with_chains:
        quiet(chain_origin([source.run for source in sources]))
    if len(runs) > 2:
        notice("Choose exactly two runs for a paired test, and to see what was fixed and what broke.")
        return
    tables = changes(runs[0], runs[1], saved_slices(sources[0].member))
    for column, table in zip(st.columns(2, gap="large"), tables, strict=False):
        with column:
            show_table(sources, table)


def _table_5(sources: Sequence[Source]) -> None:
    if has_chains(sources):
        for table in table_5([source.results for source in sources]):
            show_table(sources, table)
