"""The settings that every training form has."""

from collections.abc import Mapping
from typing import Any, cast

import streamlit as st

from annotations.documents.releases import Release, list_releases
from annotations.jobs.requests import known_devices
from annotations.people.rights import Member
from annotations.runs.finished import LONGEST_NAME
from annotations.runs.training_requests import TrainingOptions
from core.models.config import ENCODERS, Device, RunConfig
from core.models.folds.plans import FoldPlan
from webapp.components import address
from webapp.components.text import counted, quiet


def choose_release(member: Member) -> Release | None:
    """None is today's gold."""
    releases = {release.id: release for release in list_releases(member)}
    if not releases and address.get("release") is None:
        return None
    titles = {key: f"The release {release.name}" for key, release in releases.items()}
    chosen = address.choose_or_none("Labels", "release", titles, "Today's gold")
    if chosen is None:
        return None
    quiet(f"The run uses all of its {counted(releases[chosen].documents, 'document')}, in the splits that they had.")
    return releases[chosen]


def choose_preset(titles: Mapping[str, str], default: str) -> str:
    return st.selectbox("Preset", titles, list(titles).index(default), titles.__getitem__)


def choose_encoder(member: Member, preset: RunConfig) -> str:
    typed = "An admin can also type any Hugging Face name, or a folder on the server."
    index = list(ENCODERS).index(preset.encoder)
    chosen = st.selectbox("Encoder", ENCODERS, index, accept_new_options=member.can("admin"), help=typed)
    return chosen or preset.encoder


def choose_device(member: Member) -> Device:
    devices = {"auto": "The best there is"} | {device: device.upper() for device in known_devices(member)}
    return cast(Device, st.selectbox("Device", devices, format_func=devices.__getitem__))


def choose_schedule(preset: RunConfig) -> dict[str, Any]:
    left, right = st.columns(2)
    return {
        "frozen_epochs": left.number_input("Epochs with the encoder frozen", 0, 1000, preset.frozen_epochs),
        "epochs": right.number_input("Epochs of fine-tuning", 0, 1000, preset.epochs),
        "learning_rate": left.number_input("Encoder's learning rate", 1e-7, 0.1, preset.learning_rate, 1e-5, "%.1e"),
        "batch_size": right.number_input("Documents in a batch", 1, 1024, preset.batch_size),
        "seed": left.number_input("Seed", 0, 2**31, preset.seed),
    }


def choose_repeats() -> FoldPlan:
    with st.expander("Cross-validation and seeds"):
        left, right = st.columns(2)
        by_folds = "Every labelled document is tested once, by a model that has not seen its conversation."
        folds = left.number_input("Folds", 2, 20, None, placeholder="None", help=by_folds)
        plan = FoldPlan(folds, right.number_input("Seeds", 1, 20, 1, help="Training is repeated with each."))
    if plan.trainings > 1:
        quiet(f"This trains {plan.trainings} times to measure the settings. It keeps the predictions, and no model.")
    return plan


def choose_options(release: Release | None) -> TrainingOptions:
    plan = choose_repeats()
    name = st.text_input("Name of the run", max_chars=LONGEST_NAME, placeholder="Optional")
    return TrainingOptions(name, release.id if release else None, plan)
