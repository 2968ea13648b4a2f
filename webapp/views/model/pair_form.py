"""The form that starts a pair model's training."""

from dataclasses import replace
from functools import partial

import streamlit as st

from annotations.knowledge import list_sources
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.runs import training_requests
from core.errors import InputError
from core.knowledge.ranking import Cutoff
from core.models.pairs.config import PRESETS, PairConfig
from core.models.pairs.variants import VARIANTS
from webapp.components.text import action, notice, quiet, table
from webapp.navigation import empty_state
from webapp.views.model.run_settings import choose_device, choose_encoder, choose_schedule


def show_pair_form(member: Member) -> None:
    sizes = split_sizes(member)
    if not sizes:
        empty_state("There are no gold labels to train on. Label some pairs, or import labelled documents.", "Annotate")
        return
    data, model = st.columns(2, gap="large")
    with data:
        every = sorted({size.domain for size in sizes})
        domains = st.multiselect("Domains", every, every)
        rows = [
            (s.domain, s.split, f"{s.documents:,}", f"{s.pairs:,}", f"{s.positive:,}")
            for s in sizes
            if s.domain in domains
        ]
        table(["Domain", "Split", "Documents", "Pairs", "Yes"], rows)
        bases = [{"general": "general knowledge", "affect": "SenticNet"}[kind] for kind in list_sources(member).bases]
        quiet(f"Knowledge: {', '.join(['mined from these domains', *bases])}.")
    with model:
        preset = PRESETS[st.selectbox("Preset", PRESETS, format_func=lambda name: PRESETS[name].title)]
        quiet(preset.description)
        config = _config(member, preset.config)
    try:
        notes, is_ready = training_requests.check_labels(member, domains, config), bool(domains)
    except InputError as error:
        notes, is_ready = [str(error)], False
    for note in notes:
        notice(note, "info" if is_ready else "warning")
    start = partial(
        training_requests.start_training, member, domains, cutoff=None if preset.cutoff == Cutoff() else preset.cutoff
    )
    everything = [replace(config, variant=name) for name in VARIANTS]
    with st.container(horizontal=True):
        st.button("Train", type="primary", on_click=action(partial(start, [config])), disabled=not is_ready)
        st.button(
            f"Queue all {len(everything)} baselines and ablations",
            on_click=action(partial(start, everything)),
            disabled=not is_ready,
        )


def _config(member: Member, preset: PairConfig) -> PairConfig:
    variant = st.selectbox("Model", VARIANTS, list(VARIANTS).index(preset.variant), lambda name: VARIANTS[name].title)
    quiet(VARIANTS[variant].description)
    encoder, device = choose_encoder(member, preset), choose_device(member)
    with st.expander("More settings"):
        leaky = "The paper splits pairs, which puts a document in both train and test."
        return replace(
            preset,
            variant=variant,
            encoder=encoder,
            device=device,
            **choose_schedule(preset),
            vectors=st.text_input("Word vectors for C2f-Coref", preset.vectors, disabled=not member.can("admin")),
            per_domain=st.checkbox("One model per domain", preset.per_domain),
            split="paper" if st.checkbox("Split as the paper does", help=leaky) else "document",
        )
