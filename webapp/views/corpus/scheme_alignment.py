"""Previewing, making and undoing a scheme alignment (the Twitter paper's Appendix A)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from annotations.documents import scheme_alignment
from annotations.documents.scheme_alignment import Proposal
from annotations.people.rights import Member
from core.corpora.schemes import RULES
from webapp.components.documents import Mark, document_html
from webapp.components.figures import pick_button, picking_table
from webapp.components.text import notice, quiet, reporting, shortened, table

_PAGE = 20
_CONTEXT_CHARACTERS = 70


@dataclass
class _Preview:
    """`taken` numbers the proposals that will be made."""

    about: tuple[object, ...]
    proposals: list[Proposal]
    taken: set[int]


def show_alignment(member: Member, corpora: Sequence[str]) -> None:
    quiet(
        "Bring gold chains into line with OntoNotes, so that they can be mixed with corpora such as OntoGUM. Nothing "
        "changes until you say so, and a doubtful change is made only if you take it."
    )
    rules = st.multiselect("Rules", RULES, list(RULES), lambda name: RULES[name][0])
    about = (member.project_id, corpora, rules)
    with st.container(horizontal=True):
        is_wanted = st.button("Preview the changes", type="primary", disabled=not rules)
        if aligned := scheme_alignment.aligned_documents(member):
            st.button(
                f"Undo the alignment of {len(aligned):,} documents",
                on_click=reporting(partial(_undo, member, len(aligned))),
            )
    if is_wanted:
        bar = st.progress(0.0)
        found = scheme_alignment.preview_alignment(member, corpora, rules, bar.progress)
        bar.empty()
        sure = {number for number, proposal in enumerate(found) if not proposal.change.doubt}
        st.session_state["alignment"] = _Preview(about, found, sure)
    preview = st.session_state.get("alignment")
    if preview is None or preview.about != about:
        return
    if not preview.proposals:
        notice("These rules find nothing to change.", "success")
        return
    _show_counts(preview, rules)
    _show_proposals(preview, rules)
    make = reporting(partial(_align, member, rules, preview))
    st.button(f"Make {len(preview.taken):,} changes", type="primary", on_click=make, disabled=not preview.taken)


def _show_counts(preview: _Preview, rules: Sequence[str]) -> None:
    rows = []
    for rule in rules:
        own = {n: proposal.change for n, proposal in enumerate(preview.proposals) if proposal.change.rule == rule}
        doubtful = sum(change.doubt is not None for change in own.values())
        rows.append((RULES[rule][0], *(f"{n:,}" for n in (len(own), doubtful, len(preview.taken.intersection(own))))))
    table(["Rule", "Found", "Doubtful", "Taken"], rows)


def _show_proposals(preview: _Preview, rules: Sequence[str]) -> None:
    numbered = list(enumerate(preview.proposals))
    lists = {"Doubtful changes": [(n, own) for n, own in numbered if own.change.doubt]}
    lists |= {RULES[rule][0]: [(n, own) for n, own in numbered if own.change.rule == rule] for rule in rules}
    left, right, take, leave = st.columns([3, 1.5, 1, 1], vertical_alignment="bottom")
    listed = lists[left.selectbox("Show", [title for title, own in lists.items() if own])]
    pages = -(-len(listed) // _PAGE)
    first = _PAGE * (right.number_input(f"Page, of {pages:,}", 1, pages) - 1)
    numbers = [number for number, _ in listed]
    take.button("Take all", on_click=preview.taken.update, args=[numbers], width="stretch")
    leave.button("Leave all", on_click=preview.taken.difference_update, args=[numbers], width="stretch")
    rows = []
    for number, (_, document, change) in listed[first : first + _PAGE]:
        marks = [Mark(span, 'class="cd-anaphor"') for span in change.removed]
        is_taken = number in preview.taken
        rows.append(
            (
                shortened(document.id, 30),
                document_html(document, marks, _CONTEXT_CHARACTERS, change.removed[:1]),
                shortened(change.describe(document.text), 120),
                change.doubt or "",
                "Taken" if is_taken else "Left",
                pick_button("Leave" if is_taken else "Take", number),
            )
        )
    columns = ["Document", "Text", "Change", "Doubt", "Now", ""]
    picking_table("changes", columns, rows, lambda at: preview.taken.symmetric_difference_update({int(at)}), "30rem")


def _align(member: Member, rules: Sequence[str], preview: _Preview) -> str:
    made = scheme_alignment.align(member, rules, [preview.proposals[number] for number in preview.taken])
    st.session_state.pop("alignment", None)
    return f"Made {made:,} changes." + " The others no longer apply to today's gold." * (made < len(preview.taken))


def _undo(member: Member, aligned: int) -> str:
    undone = scheme_alignment.undo_alignment(member)
    st.session_state.pop("alignment", None)
    kept = " The others were labelled since: see the Adjudicate page." * (undone < aligned)
    return f"{undone:,} documents have their earlier chains back.{kept}"
