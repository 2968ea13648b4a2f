"""Adjudicate: decide a document's differences or its pairs, edit any gold, and read the history."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from annotations.labelling import adjudication
from annotations.labelling.case import Case
from annotations.people.rights import Member
from core.labels.gold import NEEDS_DECISION
from webapp.components import address
from webapp.components.browser import mount
from webapp.components.buttons import button
from webapp.components.text import counted, notice, quiet
from webapp.navigation import empty_state
from webapp.views.review.decision_history import show_history

_LISTED = 200
_LISTINGS = {
    "disputed": "Need a decision",
    "disagreement": "The annotators disagree",
    "unsure": "Someone was unsure",
    "reopened": "Changed after a decision",
    "contradiction": "Contradictory labels",
    "review": "Unanimous, not yet accepted",
    "judged": "Labelled or decided here",
    "all": "All documents",
}


def render(member: Member) -> None:
    workload = adjudication.workload(member)
    listing, name_part = address.get("show") or "disputed", address.get("find") or ""
    if listing not in _LISTINGS:
        raise address.UnknownAddressError("list", listing)
    listed = adjudication.listed_documents(member, listing, name_part, limit=_LISTED)
    case = _chosen_case(member, listed)
    with st.container(horizontal=True, vertical_alignment="center"):
        view = address.view(["Documents", "Pairs", "History"], default=_suited_view(case), resets=["pair"])
        hide_names = address.switch("Hide names", "anonymous")
        st.space("stretch")
        if unanimous := workload.unanimous_pairs:
            label = f"Accept {counted(unanimous, 'unanimous pair label')}"
            accept = partial(adjudication.accept_unanimous, member)
            button(label, accept, key="accept-unanimous", done="The unanimous labels are accepted.")
    if view == "History":
        show_history(adjudication.history(member))
        return
    _choosers(case, listed, workload.disputed)
    if case is not None:
        _desk(member, case, view, hide_names, partial(_go_on, member, listing, name_part))
    elif name_part or listing != "disputed":
        notice("No document is in this list.")
    elif workload.judged:
        notice("Nothing needs a decision. To edit any document's gold, show all documents.", "success")
    else:
        message = "Nobody has labelled yet. Differences and doubts will appear here."
        empty_state(f"{message} To edit imported labels, show all documents.", go_to="Annotate")


def _chosen_case(member: Member, listed: dict[int, str]) -> Case | None:
    wanted = address.number("document") or next(iter(listed), None)
    cases = [] if wanted is None else adjudication.cases(member, [wanted])
    if wanted is not None and not cases:
        raise address.UnknownAddressError("document", wanted)
    return next(iter(cases), None)


def _suited_view(case: Case | None) -> str:
    """Pair answers alone give no complete chains, and a pair that was sent back is about that pair."""
    if case is None:
        return "Documents"
    gold = case.gold
    has_labelled_pairs = any(state.status != "unlabelled" for state in gold.pairs.values())
    is_by_pair = not gold.versions and gold.decided is None and has_labelled_pairs
    is_about_a_pair = address.get("pair") or (gold.open_pairs and gold.chain_status not in NEEDS_DECISION)
    return "Pairs" if is_by_pair or is_about_a_pair else "Documents"


def _choosers(case: Case | None, listed: dict[int, str], disputed: int) -> None:
    lists, documents, search = st.columns([2, 3, 2])
    titles = _LISTINGS | {"disputed": f"{_LISTINGS['disputed']} ({disputed:,})"}
    with lists:
        address.choose("Show", "show", titles, resets=["document", "pair"], label_visibility="collapsed")
    with search:
        label = "Find a document by its id"
        address.text(label, "find", ["document", "pair"], placeholder=label, label_visibility="collapsed")
    if case is not None:
        options = listed | {case.id: case.document.id}
        with documents:
            address.choose("Document", "document", options, case.id, ["pair"], label_visibility="collapsed")
    if len(listed) == _LISTED:
        quiet(f"The list holds the first {_LISTED} documents. Find any other by its id.")


def _desk(member: Member, case: Case, view: str, hide_names: bool, go_on: Callable[[Any], None]) -> None:
    place = {
        "project": member.project_id,
        "owner": f"{member.project_id}:{member.person.id}",
        "document": case.id,
        "view": "pairs" if view == "Pairs" else "differences",
        "pair": address.number("pair"),
        "hideNames": hide_names,
        "turn": st.session_state.get("adjudication-turn", 0),  # A new turn makes the desk load its document again.
    }
    mount("adjudicate/page", "adjudicate", place, go_on)


def _go_on(member: Member, listing: str, name_part: str, event: dict[str, Any]) -> None:
    st.session_state["adjudication-turn"] = st.session_state.get("adjudication-turn", 0) + 1
    if event["next"] == "chains":
        address.put(view="documents", pair=None)
        return
    list_from = partial(adjudication.listed_documents, member, listing, name_part, limit=1)
    following = list_from(after=event["document"]) or list_from()
    address.put(document=next(iter(following), None), pair=None)
