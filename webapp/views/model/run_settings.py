"""The settings that every training form has."""

from typing import Any

import streamlit as st

from annotations.jobs.requests import known_devices
from annotations.people.rights import Member
from core.models.config import ENCODERS, RunConfig


def choose_encoder(member: Member, preset: RunConfig) -> str:
    typed = "An admin can also type any Hugging Face name, or a folder on the server."
    index = list(ENCODERS).index(preset.encoder)
    chosen = st.selectbox("Encoder", ENCODERS, index, accept_new_options=member.can("admin"), help=typed)
    return chosen or preset.encoder


def choose_device(member: Member) -> str:
    devices = {"auto": "The best there is"} | {device: device.upper() for device in known_devices(member)}
    return st.selectbox("Device", devices, format_func=devices.__getitem__)


def choose_schedule(preset: RunConfig) -> dict[str, Any]:
    left, right = st.columns(2)
    return {
        "frozen_epochs": left.number_input("Epochs with the encoder frozen", 0, 1000, preset.frozen_epochs),
        "epochs": right.number_input("Epochs of fine-tuning", 0, 1000, preset.epochs),
        "learning_rate": left.number_input("Encoder's learning rate", 1e-7, 0.1, preset.learning_rate, 1e-5, "%.1e"),
        "batch_size": right.number_input("Documents in a batch", 1, 1024, preset.batch_size),
        "seed": left.number_input("Seed", 0, 2**31, preset.seed),
    }
