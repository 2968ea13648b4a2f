"""The form that starts a pair model's training."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from annotations.knowledge import list_sources
from annotations.labelling.gold_counts import SplitSize, split_sizes
from annotations.people.rights import Member
from annotations.runs import training_requests
from annotations.runs.training_defaults import TrainingDefaults
from core.errors import InputError
from core.knowledge.ranking import Cutoff
from core.models.pairs.config import PRESETS, PairConfig
from core.models.pairs.variants import VARIANTS
from webapp.components.buttons import button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet, table
from webapp.navigation import empty_state
from webapp.views.model import run_settings


def show_pair_form(member: Member, defaults: TrainingDefaults) -> None:
    sizes = split_sizes(member)
    data, model = st.columns(2, gap="large")
    with data:
        release = run_settings.choose_release(member)
    if not sizes and release is None:
        empty_state("There are no gold labels to train on. Label some pairs, or import labelled documents.", "Annotate")
        return
    with model:
        preset = PRESETS[
            run_settings.choose_preset({name: one.title for name, one in PRESETS.items()}, defaults.preset)
        ]
        quiet(preset.description)
        config, options = _config(member, preset.config), run_settings.choose_options(release)
    with data:
        domains = [] if release else _choose_domains(sizes)
        bases = [{"general": "general knowledge", "affect": "SenticNet"}[kind] for kind in list_sources(member).bases]
        quiet(f"Knowledge: {', '.join(['mined from these domains', *bases])}.")
        is_ready = bool(release or domains)
        try:
            for note in (
                [] if release or options.plan.folds else training_requests.check_labels(member, domains, config)
            ):
                notice(note)
        except InputError as error:
            notice(str(error), "warning")
            is_ready = False
    cutoff = None if preset.cutoff == Cutoff() else preset.cutoff
    start = partial(training_requests.start_training, member, domains, cutoff=cutoff, options=options)
    everything = [replace(config, variant=name) for name in VARIANTS]
    with data.container(horizontal=True):
        button_after_fields("Train", partial(start, [config]), "train-pairs", type="primary", disabled=not is_ready)
        button_after_fields(
            f"Queue all {len(everything)} baselines and ablations", partial(start, everything), disabled=not is_ready
        )
    with data:
        show_jobs(member, [training_requests.KIND])


def _choose_domains(sizes: Sequence[SplitSize]) -> list[str]:
    every = sorted({size.domain for size in sizes})
    domains = st.multiselect("Domains", every, every, wrap=True)
    rows = [
        (size.domain, size.split, f"{size.documents:,}", f"{size.pairs:,}", f"{size.positive:,}")
        for size in sizes
        if size.domain in domains
    ]
    table(["Domain", "Split", "Documents", "Pairs", "Yes"], rows)
    return domains


def _config(member: Member, preset: PairConfig) -> PairConfig:
    variant = st.selectbox("Model", VARIANTS, list(VARIANTS).index(preset.variant), lambda name: VARIANTS[name].title)
    quiet(VARIANTS[variant].description)
    has_encoder = VARIANTS[variant].method == "transformer"
    if not has_encoder:
        quiet("This model uses no encoder, whatever the preset.")
    encoder = run_settings.choose_encoder(member, preset) if has_encoder else preset.encoder
    device = run_settings.choose_device(member)
    with st.expander("More settings"):
        leaky = "The paper splits pairs, which puts a document in both train and test."
        return replace(
            preset,
            variant=variant,
            encoder=encoder,
            device=device,
            **run_settings.choose_schedule(preset),
            vectors=st.text_input("Word vectors for C2f-Coref", preset.vectors, disabled=not member.can("admin")),
            per_domain=st.checkbox("One model per domain", preset.per_domain),
            split="paper" if st.checkbox("Split as the paper does", help=leaky) else "document",
        )
