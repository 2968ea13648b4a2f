"""Scores by slice: a chart with the examples beside it, the weak slices, and combinations to save."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import streamlit as st

from annotations.analysis.saved_slices import delete_slice, save_slice, saved_slices
from annotations.people.rights import Member
from core.evaluation.analysis.facets import FACETS
from core.evaluation.analysis.results import Example, slices_by_facet, within
from core.evaluation.analysis.slice_scores import SliceScore, slice_columns, slice_title, weak_slices
from core.evaluation.tables import INTERVALS, Cell, Table
from webapp.components import address
from webapp.components.browser import mount
from webapp.components.buttons import button, submit
from webapp.components.figures import pick_button
from webapp.components.text import counted, heading, notice, quiet, safe
from webapp.views.analyse.drilling import show_table
from webapp.views.analyse.examples import LISTED, Source, show_examples

_SAVED = "saved"
_EXAMPLES_HEIGHT = 470


def show_slices(source: Source, examples: Sequence[Example], of_pairs: bool) -> None:
    saved, facets = saved_slices(source.member), slices_by_facet(examples)
    weak = weak_slices("Weak slices", examples, saved)
    chart, beside = st.columns([9, 11], gap="medium")
    with chart:
        slices = _choose_slices(source.member, examples, facets, saved, of_pairs)
    if not slices:
        notice("No example is in all of these slices. Take one away under “Only within”.")
        return
    chosen = address.get("slice") or next(iter(slices))
    if chosen not in slices:
        raise address.UnknownAddressError("slice", chosen)
    with chart:
        _show_chart(slices, chosen, {str(row[0]) for row in weak.rows}, "pair" if of_pairs else "mention")
        quiet("Choose a row to see its examples. Red marks a slice that is significantly worse than the rest.")
    with beside:
        heading(f"Examples: {slices[chosen].title}")
        show_examples([source], slices[chosen].examples, _EXAMPLES_HEIGHT)
    right = (
        "The scores are for the answer yes." if of_pairs else "A right mention has a gold span and the right entity."
    )
    rows = [[Cell(subset.title), *subset.cells] for subset in slices.values()]
    show_table([source], Table("Precision and recall", slice_columns(of_pairs), rows, f"{right} {INTERVALS}"))
    show_table([source], weak)


def _choose_slices(
    member: Member,
    examples: Sequence[Example],
    facets: Mapping[str, list[str]],
    saved: Mapping[str, list[str]],
    of_pairs: bool,
) -> dict[str, SliceScore]:
    """Draws the controls, and gives the chosen group's slices that have examples."""
    groups = {facet: FACETS[facet].title for facet in facets} | ({_SAVED: "Saved slices"} if saved else {})
    first, second = st.columns(2)
    with first:
        group = address.choose("Slices by", "group", groups, resets=("slice", *LISTED))
    titles = {name: slice_title([name], of_pairs) for names in facets.values() for name in names if name != "all"}
    with second:
        narrowing = address.choose_many(
            "Only within", "within", titles, ("slice", *LISTED), placeholder="All", select_all=False
        )
    inside = within(examples, narrowing)
    if group == _SAVED:
        slices = {name: SliceScore(name, within(inside, parts)) for name, parts in saved.items()}
    else:
        slices = {
            name: SliceScore(slice_title([*narrowing, name], of_pairs), within(inside, [name]))
            for name in facets[group]
        }
    if narrowing:
        _offer_to_save(member, narrowing)
    if group == _SAVED:
        _offer_to_delete(member, saved, of_pairs)
    return {name: subset for name, subset in slices.items() if subset.examples}


def _offer_to_save(member: Member, parts: list[str]) -> None:
    with st.popover("Save this combination"), st.form("save-slice", border=False):
        st.text_input("Name of the slice", key="name-to-save")
        submit(
            "Save the slice",
            lambda: save_slice(member, st.session_state["name-to-save"], parts),
            done="It is saved. Find it under Slices by, Saved slices.",
        )


def _offer_to_delete(member: Member, saved: Mapping[str, list[str]], of_pairs: bool) -> None:
    def delete(name: str) -> None:
        delete_slice(member, name)
        address.put(slice=None, group=_SAVED if len(saved) > 1 else None, **dict.fromkeys(LISTED))

    with st.popover("Delete a saved slice"):
        name = st.selectbox("Saved slice", saved)
        quiet(slice_title(saved[name], of_pairs))
        button("Delete it", partial(delete, name), f"delete-slice-{name}", "The slice is deleted.")


def _show_chart(slices: Mapping[str, SliceScore], chosen: str, weak: Collection[str], unit: str) -> None:
    rows = []
    for name, subset in slices.items():
        f1, title = subset.cells[-1], pick_button(subset.title, name, pressed=name == chosen)
        score = "–" if f1.value is None else f"{f1.value:.2f}"
        rows.append(
            f'<tr data-slice="{safe(name)}"><td>{title}<small>{counted(len(subset.examples), unit)}</small></td>'
            f"<td>{_range(f1, subset.title in weak)}</td><td>{score}</td></tr>"
        )
    axis = '<div class="cd-axis"><span>0</span><span>0.5</span><span>1</span></div>'
    head = f"<thead><tr><th>F1 with its 95% interval</th><th>{axis}</th><th></th></tr></thead>"
    html = f'<table class="cd-forest">{head}<tbody>{"".join(rows)}</tbody></table>'
    mount("pick", "slice-chart", {"html": html}, lambda name: address.put(slice=name, **dict.fromkeys(LISTED)))


def _range(f1: Cell, is_weak: bool) -> str:
    if f1.value is None:
        return "<small>Neither gold nor the run says yes.</small>"
    line = ""
    if f1.low is not None and f1.high is not None:
        line = f'<i style="left: {f1.low:.1%}; width: {f1.high - f1.low:.1%}"></i>'
    classes, label = ("cd-range cd-weak", f"F1 {f1}, weak") if is_weak else ("cd-range", f"F1 {f1}")
    return f'<div class="{classes}" role="img" aria-label="{label}">{line}<b style="left: {f1.value:.1%}"></b></div>'
