"""Uploading and removing general knowledge and affect vectors."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from annotations.knowledge import Base, remove_base, start_base_upload
from annotations.people.rights import Member
from webapp.components.text import action, heading, notice, quiet

_BASES: dict[Base, tuple[str, str]] = {
    "general": (
        "General knowledge",
        "OMCS triples in three columns, or the ConceptNet 5 dump: corefdesk fetch conceptnet",
    ),
    "affect": (
        "SenticNet",
        "A table with a concept and its numbers in each row. They are joined to the encoder's vectors.",
    ),
}


def show_bases(member: Member, summaries: Mapping[str, str]) -> None:
    for column, (kind, (title, description)) in zip(st.columns(2, gap="large"), _BASES.items(), strict=True):
        with column:
            heading(title)
            quiet(description)
            notice(summaries.get(kind, "None yet. Runs train without it."), "success" if kind in summaries else "info")
            if member.can("admin"):
                _upload(member, kind, title, kind in summaries)


def _upload(member: Member, kind: Base, title: str, is_there: bool) -> None:
    upload = st.file_uploader(f"{title} file")
    least = (
        st.number_input("Minimum confidence", 0.0, value=None, placeholder="All of a table; 2 for the dump")
        if kind == "general"
        else None
    )
    with st.container(horizontal=True):
        read = action(partial(start_base_upload, member, kind, upload, least)) if upload else None
        st.button("Read the file", key=f"read-{kind}", on_click=read, disabled=upload is None)
        if is_there:
            st.button("Remove", key=f"remove-{kind}", on_click=action(partial(remove_base, member, kind)))
