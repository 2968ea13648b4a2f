"""Previewing, making and undoing a scheme alignment (the Twitter paper's Appendix A)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from annotations.documents import scheme_alignment
from annotations.documents.scheme_alignment import Proposal
from annotations.people.rights import Member
from core.corpora.schemes import RULES
from webapp.components.buttons import button
from webapp.components.documents import Mark, document_html
from webapp.components.figures import pick_button, picking_table
from webapp.components.text import counted, notice, quiet, shortened, table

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
        if aligned := len(scheme_alignment.aligned_documents(member, corpora)):
            undo = partial(_undo, member, corpora, aligned)
            button(f"Undo the alignment of {counted(aligned, 'document')}", undo, key=f"undo-alignment-{corpora}")
    if is_wanted:
        bar = st.progress(0.0)
        proposals = scheme_alignment.preview_alignment(member, corpora, rules, bar.progress)
        bar.empty()
        sure = {number for number, proposal in enumerate(proposals) if not proposal.change.doubt}
        st.session_state["alignment"] = _Preview(about, proposals, sure)
    preview = st.session_state.get("alignment")
    if preview is None or preview.about != about:
        return
    if not preview.proposals:
        notice("These rules find nothing to change.", "success")
        return
    _show_counts(preview, rules)
    _show_proposals(preview, rules)
    label, make = f"Make {counted(len(preview.taken), 'change')}", partial(_align, member, rules, preview)
    button(label, make, key="align", type="primary", disabled=not preview.taken)


def _show_counts(preview: _Preview, rules: Sequence[str]) -> None:
    rows = []
    for rule in rules:
        changes = {n: proposal.change for n, proposal in enumerate(preview.proposals) if proposal.change.rule == rule}
        doubtful = sum(change.doubt is not None for change in changes.values())
        counts = len(changes), doubtful, len(preview.taken.intersection(changes))
        rows.append((RULES[rule][0], *(f"{n:,}" for n in counts)))
    table(["Rule", "Found", "Doubtful", "Taken"], rows)


def _show_proposals(preview: _Preview, rules: Sequence[str]) -> None:
    numbered = list(enumerate(preview.proposals))
    lists = {"Doubtful changes": [(n, one) for n, one in numbered if one.change.doubt]}
    lists |= {RULES[rule][0]: [(n, one) for n, one in numbered if one.change.rule == rule] for rule in rules}
    left, right, take, leave = st.columns([3, 1.5, 1, 1], vertical_alignment="bottom")
    listed = lists[left.selectbox("Show", [title for title, some in lists.items() if some])]
    pages = -(-len(listed) // _PAGE)
    first = _PAGE * (right.number_input(f"Page, of {pages:,}", 1, pages) - 1)
    numbers = [number for number, _ in listed]
    take.button("Take all", on_click=preview.taken.update, args=[numbers], width="stretch")
    leave.button("Leave all", on_click=preview.taken.difference_update, args=[numbers], width="stretch")
    rows = []
    taken = [preview.proposals[number] for number in preview.taken]
    for number, proposal in listed[first : first + _PAGE]:
        _, document, change = proposal
        marks = [Mark(span, 'class="cd-anaphor"') for span in change.removed]
        is_taken = number in preview.taken
        rows.append(
            (
                shortened(document.id, 30),
                document_html(document, marks, _CONTEXT_CHARACTERS, change.removed[:1]),
                scheme_alignment.describe_proposal(proposal, taken),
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
    rest = " The others no longer apply to today's gold." if made < len(preview.taken) else ""
    return f"Made {counted(made, 'change')}.{rest}"


def _undo(member: Member, corpora: Sequence[str], aligned: int) -> str:
    undone = scheme_alignment.undo_alignment(member, corpora)
    st.session_state.pop("alignment", None)
    kept = " The others were labelled or decided since: see the Adjudicate page." if undone < aligned else ""
    return f"Restored the earlier chains of {counted(undone, 'document')}.{kept}"
