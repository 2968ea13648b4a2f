"""Proposing a representative test set, or checking the present one (the Twitter paper's section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from annotations.documents.splits import adopt_test_set, documents_to_split, earlier_splits, move_documents
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.corpora.representative import MAX_SHARE, MEASURES, Profile, Selection, present_test_set, select_test_set
from core.documents import Split
from core.errors import InputError
from webapp.components import charts
from webapp.components.buttons import button
from webapp.components.text import counted, heading, notice, quiet, table
from webapp.navigation import document_anchor

_MOST_DRAWN = 2000
_MOST_LISTED = 200


@dataclass
class _Shown:
    """`moves` would adopt the selection."""

    about: tuple[object, ...]
    selection: Selection
    moves: dict[str, Split]


def show_test_set(member: Member, corpora: Sequence[str]) -> None:
    quiet("A test set of short, middling and long documents that covers the kinds of mention in the corpus.")
    about = (member.project_id, corpora)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share = st.number_input("At most this share (%)", 1, round(100 * MAX_SHARE) - 1, 10, width=200) / 100
        propose, check = st.button("Propose a test set", type="primary"), st.button("Check the present one")
    if earlier := earlier_splits(member, corpora):
        _offer_restoring(member, earlier)
    if propose or check:
        st.session_state.pop("test_set", None)
        with st.spinner("Measuring the documents"):
            documents = documents_to_split(member, corpora)
            selection = select_test_set(documents, share) if propose else present_test_set(documents)
        if selection is None:
            raise InputError("None of these documents is in the test split yet.")
        st.session_state["test_set"] = _Shown(about, selection, selection.moves(documents) if propose else {})
    shown = st.session_state.get("test_set")
    if shown is not None and shown.about == about:
        _show_checks(shown.selection)
        if shown.moves:
            _show_moves(member, shown)
        _show_figures(shown.selection)


def _show_checks(selection: Selection) -> None:
    for warning in selection.warnings:
        notice(warning, "warning")
    if not selection.warnings:
        notice(f"It has every band and every kind of mention, and is under {MAX_SHARE:.0%} of the corpus.", "success")
    table(selection.CHECK_COLUMNS, [check.cells() for check in selection.checks])


def _show_moves(member: Member, shown: _Shown) -> None:
    def adopt() -> None:
        adopt_test_set(member, shown.moves)
        shown.moves = {}

    into = sum(split == "test" for split in shown.moves.values())
    caveat = " Earlier runs may have learnt from the new test documents, so train them again."
    quiet(
        f"This moves {counted(into, 'document')} to test and {len(shown.moves) - into:,} from test to train."
        + (caveat if list_runs(member) else "")
    )
    button("Use this test set", adopt, done="The test split is changed.")


def _offer_restoring(member: Member, moves: dict[str, Split]) -> None:
    def restore() -> None:
        move_documents(member, moves)
        st.session_state.pop("test_set", None)

    with st.container(horizontal=True, vertical_alignment="center"):
        button("Restore the earlier splits", restore, done="The splits are as they were.")
        quiet(f"A proposed test set has moved {counted(len(moves), 'document')}.")


def _show_figures(selection: Selection) -> None:
    heading("Sizes of the documents")
    for column, (number, measure) in zip(st.columns(len(MEASURES)), enumerate(MEASURES), strict=True):
        with column:
            charts.show(_distribution([profile.sizes[number] for profile in selection.profiles], measure), measure)
    quiet("L, M and U mark the lower quartile, the median and the upper quartile.")
    heading("Chains and mentions against tokens")
    charts.show(_scatter(selection), "sizes", 360, legend=True)
    left, right = st.columns(2, gap="large")
    with left:
        table(["Kind of mention", "Test", "Corpus"], [(name, *counts) for name, counts in selection.coverage.items()])
    with right:
        rows = [(document_anchor(p.name), p.band or "mixed", *p.sizes) for p in selection.test[:_MOST_LISTED]]
        table(["Test document", "Band", *map(str.capitalize, MEASURES)], rows)
        if len(selection.test) > _MOST_LISTED:
            quiet(f"The first {_MOST_LISTED} of {len(selection.test):,}.")


def _distribution(sizes: Sequence[int], measure: str) -> go.Figure:
    """Figure 2."""
    figure = go.Figure(go.Histogram(x=sizes, marker_color=charts.BLUE))
    for mark, value in zip("LMU", np.percentile(sizes, [25, 50, 75]), strict=True):
        figure.add_vline(value, line_dash="dot", line_color="grey", annotation_text=mark, annotation_position="top")
    return figure.update_xaxes(title_text=measure.capitalize()).update_yaxes(title_text="Documents")


def _scatter(selection: Selection) -> go.Figure:
    """Figure 3, with the test documents ringed."""

    def add(profiles: Sequence[Profile], column: int, name: str, **marker: object) -> None:
        drawn = profiles[:: 1 + len(profiles) // _MOST_DRAWN]
        tokens, counts = ([profile.sizes[axis] for profile in drawn] for axis in (0, column))
        names = [escape(profile.name) for profile in drawn]
        figure.add_scatter(x=tokens, y=counts, name=name, mode="markers", marker=marker, hovertext=names)

    figure = go.Figure()
    for column, colour in ((1, charts.BLUE), (2, charts.RED)):
        title = MEASURES[column].capitalize()
        add(selection.profiles, column, title, color=colour, opacity=0.55)
        add(selection.test, column, f"{title}, test", color=colour, symbol="circle-open", size=14, line_width=2)
    return figure.update_xaxes(title_text="Tokens")
