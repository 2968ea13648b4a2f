"""The form that queues the Twitter paper's experiments A to E."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import chain_requests
from annotations.runs.training_defaults import TrainingDefaults
from core.corpora import mixes
from core.corpora.mixes import Entry, Part
from core.errors import InputError
from core.models.folds.experiments import plan_runs
from webapp.components.buttons import button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet
from webapp.navigation import empty_state
from webapp.views.model.chain_form import choose_config, corpora_of, genres_of, show_sizes
from webapp.views.model.run_settings import choose_repeats


def show_experiments_form(member: Member, defaults: TrainingDefaults) -> None:
    quiet(
        "The Twitter paper's five training mixes, all tested on the in-domain test split. Each but B is also trained "
        "without verb mentions."
    )
    entries = chain_requests.mix_entries(member)
    if len(corpora_of(entries)) < 2:
        empty_state(
            "This needs two corpora with chains, each imported on its own: yours, and one like OntoGUM.", "Data"
        )
        return
    data, model = st.columns([3, 2], gap="large")
    with model:
        config = choose_config(member, "gpu" if defaults.has_gpu else "quick", has_start=False)
        repeats = choose_repeats()
    with data:
        try:
            plan = _plan(entries)
        except InputError as error:
            notice(str(error), "warning")
            return
        show_sizes(mixes.experiment_sizes(entries, plan), "In domain")
        start = partial(chain_requests.start_experiments, member, plan, config, repeats)
        button_after_fields(f"Queue all {len(plan_runs(config))} runs", start, type="primary")
        show_jobs(member, [chain_requests.KIND])


def _plan(entries: Sequence[Entry]) -> dict[str, list[Part]]:
    every, (left, right) = corpora_of(entries), st.columns(2)
    general = {entry.corpus for entry in entries if entry.genre_group}
    specific = [name for name in every if name not in general]
    inside = left.multiselect("In domain", every, specific[: len(every) - 1], wrap=True)
    others = [name for name in every if name not in inside]
    outside = right.multiselect("Out of domain", others, others, wrap=True)
    theirs = [entry for entry in entries if entry.corpus in outside]
    left, right = st.columns(2)
    spoken, written = (
        column.multiselect(label, genres_of(theirs), mixes.genres_in_group(theirs, group), wrap=True)
        for column, label, group in (
            (left, "Spoken genres, for D", "spoken"),
            (right, "Written genres, for E", "written"),
        )
    )
    cap = st.columns(2)[0].number_input("Limit on out-of-domain tokens", 1, None, None, 10_000, placeholder="All")
    return mixes.plan_experiments(entries, Part(tuple(inside)), Part(tuple(outside), (), cap), spoken, written)
