"""Scores by slice: the weak ones, a group at a time, and combinations to save."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from annotations.analysis.saved_slices import delete_slice, save_slice, saved_slices
from annotations.people.rights import Member
from core.evaluation.analysis.facets import FACETS, OVERVIEW
from core.evaluation.analysis.results import Example, slices_by_facet, within
from core.evaluation.analysis.slice_scores import INTERVALS, SliceScore, slice_columns, slice_title, weak_slices
from webapp.components.figures import show_table
from webapp.components.text import action, heading, quiet
from webapp.views.analyse.examples import Source, show_examples

_WIDTHS = [2.4, 0.9, 0.7, 2.1, 2.1, 2.1, 1.3]
_SAVED = "saved"


def show_slices(source: Source, examples: Sequence[Example], of_pairs: bool) -> None:
    saved, facets = saved_slices(source.member), slices_by_facet(examples)
    show_table([source], weak_slices("Weak slices", examples, saved))
    heading("Slices")
    groups = {facet: FACETS[facet].title for facet in facets} | ({_SAVED: "Saved"} if saved else {})
    group = st.pills(
        "Group by",
        groups,
        default=OVERVIEW,
        required=True,
        format_func=groups.__getitem__,
        label_visibility="collapsed",
    )
    narrowing = _combine(source.member, facets, saved, of_pairs)
    inside = within(examples, narrowing)
    if group == _SAVED:
        rows = {f"{_SAVED}-{n}": SliceScore(name, within(inside, saved[name])) for n, name in enumerate(saved)}
    else:
        rows = {
            name: SliceScore(slice_title([*narrowing, name], of_pairs), within(inside, [name]))
            for name in facets[group]
        }
    chosen = next((name for name in rows if name == st.session_state.get("slice")), next(iter(rows)))
    with st.container(gap=None, key="slices"):
        for column, title in zip(st.columns(_WIDTHS), [*slice_columns(of_pairs), ""], strict=True):
            column.html(f"<b>{title}</b>")
        for name, found in rows.items():
            _row(name, found, name == chosen)
    what = "Of the positive class." if of_pairs else "A mention is right when it has a gold span and is in its entity."
    quiet(f"{what} {INTERVALS} Few examples make wide intervals.")
    heading(f"Examples: {rows[chosen].title}")
    show_examples([source], rows[chosen].examples, f"slice-{chosen}")


def _combine(
    member: Member, facets: Mapping[str, list[str]], saved: Mapping[str, list[str]], of_pairs: bool
) -> list[str]:
    names = [name for own in facets.values() for name in own if name != "all"]
    choice, keep, drop = st.columns([5, 1.3, 1.5], vertical_alignment="bottom")
    parts = choice.multiselect(
        "Only within",
        names,
        format_func=lambda name: slice_title([name], of_pairs),
        placeholder="Choose slices to combine",
        select_all=False,
    )
    with keep.popover("Save", disabled=not parts, width="stretch"), st.form("save-slice", border=False):
        st.text_input("Name of the slice", key="name-to-save")
        save = action(lambda: save_slice(member, st.session_state["name-to-save"], parts), "It is under Saved.")
        st.form_submit_button("Save the slice", on_click=save)
    if saved:
        with drop.popover("Saved slices", width="stretch"):
            name = st.selectbox("Saved slice", saved)
            quiet(slice_title(saved[name], of_pairs))
            st.button("Delete it", on_click=action(partial(delete_slice, member, name), "The slice is deleted."))
    return parts


def _row(name: str, found: SliceScore, is_chosen: bool) -> None:
    """The style sheet stretches the button over the row."""
    size, gold, *scores = found.cells
    *cells, last = st.container(key=f"slice-{name}").columns(_WIDTHS, vertical_alignment="center")
    for cell, content in zip(cells, [found.title, size, gold, *(scores if size.value else "–––")], strict=True):
        cell.text(str(content))
    last.button(
        "Examples",
        key=f"open-{name}",
        type="primary" if is_chosen else "tertiary",
        disabled=not found.examples,
        on_click=st.session_state.update,
        kwargs={"slice": name},
    )
