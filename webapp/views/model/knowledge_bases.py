"""Uploading and removing general knowledge and affect vectors."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from annotations.knowledge import Base, remove_base, start_base_upload
from annotations.people.rights import Member
from webapp.components.buttons import button, button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import heading, notice, quiet

_BASES: dict[Base, tuple[str, str]] = {
    "general": (
        "General knowledge",
        "Everyday facts such as “kettle, UsedFor, boil water”: a table of three columns, or ConceptNet 5's own file.",
    ),
    "affect": (
        "SenticNet",
        "How words feel: a table with a concept and its numbers in each row. Only pair models use it.",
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
    show_jobs(member, ("knowledge_base",), successes=False)


def _upload(member: Member, kind: Base, title: str, is_there: bool) -> None:
    upload = st.file_uploader(f"{title} file")
    least = (
        st.number_input("Minimum confidence", 0.0, value=None, placeholder="None for a table, 2 for ConceptNet's file")
        if kind == "general"
        else None
    )
    with st.container(horizontal=True):
        if upload:
            button_after_fields(
                "Read the file", partial(start_base_upload, member, kind, upload, least), f"read-{upload.file_id}"
            )
        if is_there:
            button("Remove", partial(remove_base, member, kind), f"remove-{kind}")
