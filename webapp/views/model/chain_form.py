"""The form that starts a chain resolver's training."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.runs import chain_requests
from annotations.runs.choices import Choice
from annotations.runs.finished import list_runs
from annotations.runs.training_defaults import TrainingDefaults
from core.corpora import mixes
from core.corpora.mixes import Entry, Part, Size
from core.errors import InputError
from core.models.chains.config import PRESETS, ChainConfig
from core.models.names import BUILTIN
from webapp.components.buttons import button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import counted, heading, notice, quiet, table
from webapp.navigation import empty_state
from webapp.views.model import run_settings


def show_mix_form(member: Member, defaults: TrainingDefaults) -> None:
    entries, sizes = chain_requests.mix_entries(member), split_sizes(member)
    data, model = st.columns([3, 2], gap="large")
    with data:
        release = run_settings.choose_release(member)
    if not sizes and release is None:
        empty_state("There is no gold to train on yet. Label a few documents, or import labelled ones.", "Annotate")
        return
    with model:
        start = _choose_start(member, defaults)
        config = choose_config(member, "adapt" if start and defaults.adapts else defaults.preset, start is not None)
        options = run_settings.choose_options(release)
    parts, with_pairs, is_ready = [], False, True
    with data:
        if release is None:
            parts = _choose_parts(entries) if entries else []
            if config.adapt and (only_pairs := sum(size.documents for size in sizes) - len(entries)):
                label = (
                    f"Also learn from the labelled pairs of {counted(only_pairs, 'document')} without complete chains"
                )
                with_pairs = st.checkbox(label, True, wrap=True)
            positive = sum(size.positive for size in sizes if size.split == "train") if with_pairs else 0
            try:
                if not options.plan.folds:
                    chain_requests.check_mix(mixes.choose_mix(entries, parts), positive, config.adapt)
            except InputError as error:
                notice(str(error), "warning")
                is_ready = False
        train = partial(chain_requests.start_mix, member, parts, config, start, options, with_pairs)
        button_after_fields("Train", train, "train-chains", type="primary", disabled=not is_ready)
        show_jobs(member, [chain_requests.KIND])


def _choose_start(member: Member, defaults: TrainingDefaults) -> Choice | None:
    starts: dict[Choice, str] = {} if defaults.builtin_problem else {BUILTIN: "The built-in model"}
    starts["encoder"] = "The pretrained encoder"
    runs = (run for run in list_runs(member) if run.finds_chains and run.can_predict and not run.is_builtin)
    starts |= {run.id: f"Run {run.title}" for run in runs}
    first = list(starts).index(BUILTIN if defaults.adapts else "encoder")
    start = st.selectbox("Start from", starts, first, starts.__getitem__)
    if defaults.builtin_problem:
        quiet(f"The built-in model cannot be used. {defaults.builtin_problem}")
    return None if start == "encoder" else start


def _choose_parts(entries: Sequence[Entry]) -> list[Part]:
    every = corpora_of(entries)
    parts = [_part(entries, corpus) for corpus in st.multiselect("Corpora", every, every, wrap=True)]
    show_sizes(mixes.mix_sizes(entries, parts), "Share")
    dev, test = (len(mixes.choose_mix(entries, parts, split)) for split in ("dev", "test"))
    quiet(f"These are the training documents. The same corpora and genres give {dev:,} to dev and {test:,} to test.")
    return parts


def _part(entries: Sequence[Entry], corpus: str) -> Part:
    with st.container(border=True):
        heading(corpus)
        left, right = st.columns([2, 1])
        have = genres_of(entry for entry in entries if entry.corpus == corpus)
        genres = left.multiselect(
            "Genres", have, key=f"genres-{corpus}", placeholder="All", disabled=not have, wrap=True
        )
        cap = right.number_input("Token limit", 1, None, None, 10_000, key=f"cap-{corpus}", placeholder="All")
    return Part((corpus,), tuple(genres), cap)


def choose_config(member: Member, first: str, has_start: bool) -> ChainConfig:
    titles = {name: preset.title for name, preset in PRESETS.items() if has_start or not preset.config.adapt}
    chosen = PRESETS[run_settings.choose_preset(titles, first)]
    preset = chosen.config
    quiet(chosen.description + (" The encoder stays the earlier model's." if has_start and not preset.adapt else ""))
    encoder = preset.encoder if has_start else run_settings.choose_encoder(member, preset)
    device = run_settings.choose_device(member)
    with st.expander("More settings"):
        schedule = run_settings.choose_schedule(preset)
        rounds = st.number_input("Rounds of higher-order inference", 0, 5, preset.higher_order)
    return replace(preset, encoder=encoder, device=device, higher_order=rounds, **schedule)


def show_sizes(sizes: Iterable[Size], share: str) -> None:
    table(["Trained on", "Documents", "Tokens", "Chains", "Mentions", share], (size.cells() for size in sizes))


def corpora_of(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.corpus for entry in entries))


def genres_of(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.genre for entry in entries if entry.genre})
