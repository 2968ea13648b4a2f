"""Train: choose data, model and device, watch the run, and compare the finished ones."""

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import chain_requests, shared_models
from annotations.runs.finished import list_runs
from webapp.components.jobs import show_jobs
from webapp.components.runs import show_runs, show_shared_models
from webapp.components.text import shown_errors
from webapp.views.model.chain_form import show_experiments_form, show_mix_form
from webapp.views.model.pair_form import show_pair_form
from webapp.views.model.paper_tables import show_baselines, show_experiments
from webapp.views.model.workers import show_workers

_FORMS = {"Pair model": show_pair_form, "Chain resolver": show_mix_form, "Experiments A to E": show_experiments_form}


def render(member: Member) -> None:
    show_jobs(member, ("train", chain_requests.KIND, shared_models.KIND))
    runs = list_runs(member)
    new, finished, baselines, experiments, workers = st.tabs(
        ["New run", "Runs", "Baselines and ablations", "Training mixes", "Workers"]
    )
    with new, shown_errors():
        kind = st.segmented_control("Kind", _FORMS, default="Pair model", required=True, label_visibility="collapsed")
        _FORMS[kind](member)
    with finished:
        show_runs(member, runs)
        show_shared_models(member)
    with baselines:
        show_baselines(runs)
    with experiments:
        show_experiments(runs)
    with workers:
        show_workers(member)
