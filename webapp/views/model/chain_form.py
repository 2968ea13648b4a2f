"""The forms that start a chain resolver's training: on a mix, or as experiments A to E."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import chain_requests
from annotations.runs.finished import list_runs
from core.corpora import mixes
from core.corpora.mixes import Entry, Part, Size
from core.errors import InputError
from core.models.chains.config import PRESETS, ChainConfig
from core.models.folds.experiments import plan_runs
from webapp.components.text import action, heading, notice, quiet, table
from webapp.navigation import empty_state
from webapp.views.model.run_settings import choose_device, choose_encoder, choose_schedule

NO_CHAINS = "No document has complete gold chains. Label some by anaphor or as whole documents, or import a corpus."


def show_mix_form(member: Member) -> None:
    entries = chain_requests.mix_entries(member)
    if not entries:
        empty_state(NO_CHAINS, "Data")
        return
    data, model = st.columns([3, 2], gap="large")
    with data:
        parts = [_part(entries, corpus) for corpus in st.multiselect("Corpora", _corpora(entries), _corpora(entries))]
        _show_sizes(mixes.mix_sizes(entries, parts), "Share")
        dev, test = (len(mixes.choose_mix(entries, parts, split)) for split in ("dev", "test"))
        quiet(
            f"These are the training documents. The same corpora and genres give {dev:,} to dev and {test:,} to test."
        )
    with model:
        earlier: dict[int | None, str] = {run.id: f"Run {run.title}" for run in list_runs(member) if run.finds_chains}
        starts = {None: "The pretrained encoder"} | earlier
        start = st.selectbox("Start from", starts, format_func=starts.__getitem__)
        config = _config(member, "default", keeps_encoder=start is not None)
    try:
        chain_requests.check_mix(mixes.choose_mix(entries, parts))
    except InputError as error:
        notice(str(error), "warning")
        return
    st.button("Train", type="primary", on_click=action(partial(chain_requests.start_mix, member, parts, config, start)))


def show_experiments_form(member: Member) -> None:
    quiet(
        "The Twitter paper's five training mixes, all tested on the in-domain test split. Each but B is also trained "
        "without verb mentions."
    )
    entries = chain_requests.mix_entries(member)
    if len(_corpora(entries)) < 2:
        empty_state(
            "This needs two corpora with chains, each imported on its own: yours, and one like OntoGUM.", "Data"
        )
        return
    data, model = st.columns([3, 2], gap="large")
    with model:
        config = _config(member, "quick", keeps_encoder=False)
    with data:
        try:
            plan = _plan(entries)
        except InputError as error:
            notice(str(error), "warning")
            return
        _show_sizes(mixes.experiment_sizes(entries, plan), "In domain")
    start = action(partial(chain_requests.start_experiments, member, plan, config))
    st.button(f"Queue all {len(plan_runs(config))} runs", type="primary", on_click=start)


def _plan(entries: Sequence[Entry]) -> dict[str, list[Part]]:
    every, (left, right) = _corpora(entries), st.columns(2)
    general = {entry.corpus for entry in entries if entry.genre_group}
    inside = left.multiselect("In domain", every, [name for name in every if name not in general][: len(every) - 1])
    others = [name for name in every if name not in inside]
    outside = right.multiselect("Out of domain", others, others)
    theirs = [entry for entry in entries if entry.corpus in outside]
    spoken, written = (
        column.multiselect(label, _genres(theirs), mixes.genres_in_group(theirs, group))
        for column, label, group in (
            (left, "Spoken genres, for D", "spoken"),
            (right, "Written genres, for E", "written"),
        )
    )
    cap = left.number_input("Most out-of-domain tokens", 1, None, None, 10_000, placeholder="All")
    return mixes.plan_experiments(entries, Part(tuple(inside)), Part(tuple(outside), (), cap), spoken, written)


def _part(entries: Sequence[Entry], corpus: str) -> Part:
    with st.container(border=True):
        heading(corpus)
        left, right = st.columns([2, 1])
        have = _genres(entry for entry in entries if entry.corpus == corpus)
        genres = left.multiselect("Genres", have, key=f"genres-{corpus}", placeholder="All", disabled=not have)
        cap = right.number_input("Most tokens", 1, None, None, 10_000, key=f"cap-{corpus}", placeholder="All")
    return Part((corpus,), tuple(genres), cap)


def _config(member: Member, first: str, keeps_encoder: bool) -> ChainConfig:
    chosen = PRESETS[st.selectbox("Preset", PRESETS, list(PRESETS).index(first), lambda name: PRESETS[name].title)]
    quiet(chosen.description + " The encoder stays the earlier run's." * keeps_encoder)
    preset = chosen.config
    encoder, device = preset.encoder if keeps_encoder else choose_encoder(member, preset), choose_device(member)
    with st.expander("More settings"):
        schedule = choose_schedule(preset)
        rounds = st.number_input("Rounds of higher-order inference", 0, 5, preset.higher_order)
    return replace(preset, encoder=encoder, device=device, higher_order=rounds, **schedule)


def _show_sizes(sizes: Iterable[Size], share: str) -> None:
    table(["", "Documents", "Tokens", "Chains", "Mentions", share], (size.cells() for size in sizes))


def _corpora(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.corpus for entry in entries))


def _genres(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.genre for entry in entries if entry.genre})
