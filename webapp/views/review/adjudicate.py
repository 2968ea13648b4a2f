"""Adjudicate: decide on pairs or on whole documents, and read the history."""

import math
from collections.abc import Callable
from functools import partial

import streamlit as st

from annotations.documents.stored import Spans
from annotations.labelling import adjudication
from annotations.labelling.adjudication import Decision, Workload
from annotations.labelling.case import Case
from annotations.people.rights import Member
from core.documents import Adjudication
from webapp.components.documents import chain_marks, pair_marks, question, show_document
from webapp.components.text import action, moment, notice, quiet, shortened, table
from webapp.navigation import empty_state

_HISTORY_SHOWN = 500
_PAGE_DOCUMENTS = 25
_VERSIONS_IN_A_ROW = 3
_Namer = Callable[[Case, str], str]


def render(member: Member) -> None:
    workload = adjudication.workload(member)
    if not workload.judged:
        empty_state("Nobody has labelled yet. Disagreements and unsure answers will appear here.", go_to="Annotate")
        return
    views, switch, bulk = st.columns([3, 1.5, 2.5], vertical_alignment="center")
    view = views.segmented_control(
        "View", ["Pairs", "Documents", "History"], default="Pairs", required=True, label_visibility="collapsed"
    )
    name_of: _Namer = Case.alias if switch.toggle("Hide names") else lambda case, name: name
    unanimous = workload.unanimous_pairs
    accept = action(partial(adjudication.accept_unanimous, member), "The unanimous labels are accepted.")
    bulk.button(f"Accept {unanimous:,} unanimous labels", on_click=accept, disabled=not unanimous, key="accept")
    if view == "Pairs":
        _pairs(member, workload, name_of)
    elif view == "Documents":
        _documents(member, workload, name_of)
    else:
        _history(adjudication.history(member))


def _page_of_cases(member: Member, listing: str) -> list[Case]:
    ids = list(adjudication.listed_documents(member, listing))
    if len(ids) > _PAGE_DOCUMENTS:
        search, number = st.columns([3, 1])
        if name_part := search.text_input("Find a document by its id", key=f"find-{listing}").strip():
            ids = list(adjudication.listed_documents(member, listing, name_part))
        pages = max(1, math.ceil(len(ids) / _PAGE_DOCUMENTS))
        page = min(pages, number.number_input("Page", 1, key=f"page-{listing}"))
        quiet(
            f"Documents found: {len(ids):,}, on {pages:,} pages of {_PAGE_DOCUMENTS}." if ids else "None has that id."
        )
        ids = ids[(page - 1) * _PAGE_DOCUMENTS : page * _PAGE_DOCUMENTS]
    return sorted(adjudication.cases(member, ids), key=lambda case: not case.needs_decision)


def _words(case: Case | Decision, spans: Spans) -> str:
    mention, anaphor = (shortened(span.of(case.document.text), 50) for span in spans)
    return f"“{anaphor}” → “{mention}”"


def _pairs(member: Member, workload: Workload, name_of: _Namer) -> None:
    settled = st.checkbox("Also list the pairs that are settled")
    items = {
        (case.id, spans): (case, spans)
        for case in _page_of_cases(member, "judged" if settled else "open_pairs")
        for spans in (
            [at for at, state in case.gold.pairs.items() if state.answers] if settled else case.gold.open_pairs
        )
    }
    if not items:
        if not workload.open_pairs:
            notice("No pair needs a decision.", "success")
        return
    titles = {
        key: f"{number}. {case.document.id}: {_words(case, spans)} ({case.gold.pairs[spans].status})"
        for number, (key, (case, spans)) in enumerate(items.items(), 1)
    }
    label = f"Pairs to decide: {workload.open_pairs:,}"
    case, spans = items[st.selectbox(label, items, format_func=titles.__getitem__, key="pair")]
    _decide_pair(member, case, spans, name_of)


def _decide_pair(member: Member, case: Case, spans: Spans, name_of: _Namer) -> None:
    text, decision = st.columns([3, 2], gap="large")
    with text.container(border=True):
        show_document(case.document, pair_marks(*spans))
    with decision:
        question(case.document, *spans)
        if spans in case.referrals:
            notice(case.referrals[spans])
        answers = sorted(
            (name_of(case, name), said.answer, said.note) for name, said in case.gold.pairs[spans].answers.items()
        )
        table(["Annotator", "Label", "Note"], answers)
        _contradictions(case, spans)
        key = f"reason-{case.id}-{spans}"

        def decide(label: int) -> None:
            adjudication.decide_pair(member, case, spans, label, st.session_state[key])

        with st.form(f"decide-{key}", border=False, enter_to_submit=False):
            st.text_input("Reason", key=key)
            with st.container(horizontal=True):
                for label, title in ((1, "Yes, the same"), (0, "No, not the same")):
                    st.form_submit_button(title, on_click=action(partial(decide, label), "Decided."))


def _contradictions(case: Case, about: Spans | None = None) -> None:
    cycles = [cycle for cycle in case.gold.contradictions if about is None or about in dict(cycle)]
    for cycle in cycles[:3]:
        lines = [f"{_words(case, spans)}: {'yes' if label else 'no'}" for spans, label in reversed(cycle)]
        notice("\n".join(["These labels cannot all be right, so none is gold until one changes:", *lines]), "warning")


def _documents(member: Member, workload: Workload, name_of: _Namer) -> None:
    by_id = {case.id: case for case in _page_of_cases(member, "judged")}
    if not by_id:
        return
    titles = {key: case.document.id + " (needs a decision)" * case.needs_decision for key, case in by_id.items()}
    case = by_id[st.selectbox(f"Documents to decide: {workload.disputed:,}", by_id, format_func=titles.__getitem__)]
    versions = dict(sorted(((name_of(case, name), (name, chains)) for name, chains in case.versions.items())))
    columns = st.columns(max(1, min(len(versions), _VERSIONS_IN_A_ROW)))
    for number, (shown, (name, chains)) in enumerate(versions.items()):
        with columns[number % len(columns)].container(
            border=True, height=300 if len(case.document.text) > 400 else "content"
        ):
            quiet(shown + ("" if name in case.gold.versions else " (from pair answers, so perhaps incomplete)"))
            show_document(case.document, chain_marks(chains))
    _contradictions(case)


def _history(decisions: list[Decision]) -> None:
    if not decisions:
        notice("No decision has been made yet.")
        return
    rows = []
    for decision in decisions[:_HISTORY_SHOWN]:
        made = decision.made
        if isinstance(made, Adjudication):
            what = f"{_words(decision, (made.mention, made.anaphor))}: {'yes' if made.label else 'no'}"
        else:
            what = f"The whole document: {len(made.chains)} chains"
        stands = "stands" if decision.stands else "replaced or reopened"
        rows.append((moment(made.time), made.adjudicator, decision.document.id, what, made.reason, stands))
    table(["When", "Who", "Document", "Decision", "Reason", "Now"], rows)
    quiet(
        f"Up to {_HISTORY_SHOWN} decisions, on the {adjudication.HISTORY_DOCUMENTS} documents last decided. "
        "An export with every decision has them all."
    )
