"""Train: choose data, model and device, watch the run, and compare the finished ones."""

from dataclasses import replace
from functools import partial

import streamlit as st

from annotations import training
from annotations.jobs.requests import known_devices
from annotations.knowledge import list_sources
from annotations.people.rights import Member
from core.errors import InputError
from core.knowledge.ranking import Cutoff
from core.models.pairs.config import ENCODERS, PRESETS, PairConfig
from core.models.pairs.datasets import check_trainable
from core.models.pairs.variants import VARIANTS
from webapp.components.jobs import show_jobs
from webapp.components.runs import show_comparison, show_runs
from webapp.components.text import action, notice, quiet, shown_errors, table
from webapp.navigation import empty_state


def render(member: Member) -> None:
    show_jobs(member, ("train",))
    new, runs, comparison = st.tabs(["New run", "Runs", "Baselines and ablations"])
    with new, shown_errors():
        _new_run(member)
    with runs:
        show_runs(member)
    with comparison:
        show_comparison(member)


def _new_run(member: Member) -> None:
    documents = training.gold_documents(member)
    if not documents:
        empty_state("There are no gold labels to train on. Label some pairs, or import labelled documents.", "Annotate")
        return
    data, model = st.columns(2, gap="large")
    with data:
        every = sorted({document.domain_name for document in documents})
        domains = st.multiselect("Domains", every, every)
        documents = [document for document in documents if document.domain_name in domains]
        rows = [
            (s.domain, s.split, f"{s.documents:,}", f"{s.pairs:,}", f"{s.positive:,}")
            for s in training.split_sizes(documents)
        ]
        table(["Domain", "Split", "Documents", "Pairs", "Yes"], rows)
        bases = [{"general": "general knowledge", "affect": "SenticNet"}[kind] for kind in list_sources(member).bases]
        quiet(f"Knowledge: {', '.join(['mined from these domains', *bases])}.")
    with model:
        preset = PRESETS[st.selectbox("Preset", PRESETS, format_func=lambda name: PRESETS[name].title)]
        quiet(preset.description)
        config = _config(member, preset.config)
    try:
        notes, is_ready = check_trainable(documents, config), bool(documents)
    except InputError as error:
        notes, is_ready = [str(error)], False
    for note in notes:
        notice(note, "info" if is_ready else "warning")
    start = partial(
        training.start_training, member, domains, cutoff=None if preset.cutoff == Cutoff() else preset.cutoff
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
    is_admin = member.can("admin")
    typed = "An admin can also type any Hugging Face name, or a folder on the server."
    encoder = st.selectbox(
        "Encoder", ENCODERS, list(ENCODERS).index(preset.encoder), accept_new_options=is_admin, help=typed
    )
    devices = {"auto": "The best there is"} | {device: device.upper() for device in known_devices(member)}
    device = st.selectbox("Device", devices, format_func=devices.__getitem__)
    with st.expander("More settings"):
        left, right = st.columns(2)
        leaky = "The paper splits pairs, which puts a document in both train and test."
        return replace(
            preset,
            variant=variant,
            encoder=encoder or preset.encoder,
            device=device,
            frozen_epochs=left.number_input("Epochs with the encoder frozen", 0, 1000, preset.frozen_epochs),
            epochs=right.number_input("Epochs of fine-tuning", 0, 1000, preset.epochs),
            learning_rate=left.number_input("Encoder's learning rate", 1e-7, 0.1, preset.learning_rate, 1e-5, "%.1e"),
            batch_size=right.number_input("Documents in a batch", 1, 1024, preset.batch_size),
            seed=left.number_input("Seed", 0, 2**31, preset.seed),
            vectors=right.text_input("Word vectors for C2f-Coref", preset.vectors, disabled=not is_admin),
            per_domain=st.checkbox("One model per domain", preset.per_domain),
            split="paper" if st.checkbox("Split as the paper does", help=leaky) else "document",
        )
