"""Saying how many documents are held back from gold, wherever gold is used."""

from collections.abc import Collection

import streamlit as st

from annotations.labelling.held_back import HeldBack, held_back, held_back_among
from annotations.people.rights import Member
from webapp.components.text import safe
from webapp.navigation import anchor


def show_held_back(member: Member, among: Collection[int] | None = None) -> None:
    """Counts the project's documents, or only those `among`. Draws nothing if none is, or for an annotator."""
    if not member.can("adjudicator"):
        return
    if reasons := held_back(member) if among is None else held_back_among(member, among):
        st.html(f'<div class="cd-notice cd-warning" role="status">{"".join(map(_line, reasons))}</div>')


def _line(held: HeldBack) -> str:
    words = "Review it" if held.documents == 1 else "Review them"
    return f"<div>{safe(held.sentence)} {anchor('Adjudicate', words, show=held.reason)}</div>"
