"""Corpora: prepare corpora with chains for training, by choosing a test set and aligning their scheme."""

import streamlit as st

from annotations.labelling.gold_counts import chain_corpora
from annotations.people.rights import Member
from webapp.components.text import notice, shown_errors
from webapp.navigation import empty_state
from webapp.views.corpus.held_out import show_test_set
from webapp.views.corpus.scheme_alignment import show_alignment
from webapp.views.model.chain_form import NO_CHAINS


def render(member: Member) -> None:
    every = chain_corpora(member)
    if not every:
        empty_state(NO_CHAINS, "Data")
        return
    corpora = tuple(st.multiselect("Corpora", every, every[:1]))
    if not corpora:
        notice("Choose a corpus. Each import that has documents with complete chains is one.")
        return
    test_set, alignment = st.tabs(["Test set", "Scheme alignment"])
    with test_set, shown_errors():
        show_test_set(member, corpora)
    with alignment, shown_errors():
        show_alignment(member, corpora)
