"""Inspect: one pair or one document's chains, and what each of several runs makes of it."""

from functools import partial

import streamlit as st

from annotations.analysis import inspection
from annotations.analysis.inspection import Verdict
from annotations.analysis.results import scored_document
from annotations.people.rights import Member
from annotations.runs.finished import Run, list_runs
from core.documents import Document, Pair
from core.predictions import Explanation
from webapp.components.documents import chains_html, pair_marks, question, show_document
from webapp.components.jobs import show_jobs
from webapp.components.runs import choose_run
from webapp.components.text import action, notice, quiet, shortened, table
from webapp.navigation import link
from webapp.views.analyse.antecedents import choose_mention, show_antecedents
from webapp.views.analyse.examples import addressed_spans, spans_address
from webapp.views.analyse.explanations import show_explanation
from webapp.views.analyse.sources import chain_origin

_ANSWERS = {1: "yes", 0: "no", None: "none"}
_PHRASES_IN_SUMMARY = 5


def render(member: Member) -> None:
    first, second = st.columns(2)
    with first:
        run = choose_run(member)
    if run is None:
        return
    others = {other.id: other for other in list_runs(member) if other.id != run.id}
    beside = [key for key in others if str(key) in st.query_params.get_all("beside")]
    runs = [run, *map(others.__getitem__, second.multiselect("Beside", others, beside, lambda key: others[key].title))]
    documents, pairs = st.columns(2)
    with documents:
        titles = _titles(member, run)
        index = next((n for n, name in enumerate(titles) if name == st.query_params.get("document")), 0)
        name = st.selectbox("Document", titles, index, titles.__getitem__)
    if name is None:
        notice("No document has such an id.")
        return
    key, document = inspection.document_with_gold(member, name)
    linked = {"run": [str(run.id), *map(str, others)], "document": list(titles)}
    if gone := [name for name, known in linked.items() if st.query_params.get(name, known[0]) not in known]:
        notice(f"This project does not have the {gone[0]} that the link names, so another is shown.", "warning")
    by_chains = "mentions" in st.query_params or (run.finds_chains and "pair" not in st.query_params)
    start = "Chains" if by_chains else "Pair"
    view = st.segmented_control("View", ["Pair", "Chains"], default=start, required=True, label_visibility="collapsed")
    if view == "Chains":
        _chains(member, runs, key, document)
    elif document.pairs:
        with pairs:
            pair = _choose_pair(document)
        _pair(member, runs, key, document, pair)
    else:
        notice("This document has no pairs.")


def _titles(member: Member, run: Run) -> dict[str, str]:
    titles = inspection.document_titles(member, run.id)
    if len(titles) == inspection.MOST_LISTED:
        label = f"The first {inspection.MOST_LISTED:,} documents are listed. To find others, type part of an id"
        if part := st.text_input(label).strip():
            titles = inspection.document_titles(member, run.id, part)
    if (linked := st.query_params.get("document")) and linked not in titles:
        titles |= {linked: linked} if inspection.has_document(member, linked) else {}
    return titles


def _chains(member: Member, runs: list[Run], key: int, document: Document) -> None:
    scored = {run.id: own for run in runs if (own := scored_document(member, run.id, key, singletons=True))}
    resolved = inspection.resolutions(member, [run.id for run in runs], key, document.text)
    if unasked := [run.id for run in runs if run.finds_chains and run.id not in resolved]:
        _offer_to_ask(member, unasked, key, "Resolve this document")
    predicted = {run: own.predicted for run, own in scored.items() if own.chains is not None}
    predicted |= {run: tuple(chain.mentions for chain in own.chains) for run, own in resolved.items()}
    if not predicted:
        if not unasked:
            notice("This run has chains only for the documents that it was scored on, and only if it predicts any.")
        return
    today = None if document.chains is None else [chain.mentions for chain in document.chains]
    gold = next((own.gold for own in scored.values() if own.key.chains is not None), today)
    focus = addressed_spans("mentions") if st.query_params.get("document") == document.id else []
    if resolved and (mention := choose_mention(document, list(resolved.values()), gold or (), focus)):
        show_antecedents(document, mention, {f"Run {run}": own for run, own in resolved.items()}, gold)
        focus = focus if mention in focus else [mention]
    versions = ({} if gold is None else {"Gold": gold}) | {f"Run {run}": own for run, own in predicted.items()}
    st.html(chains_html(document, versions, focus, whole=True))
    quiet("Gold is as it was when the run was scored. " * (gold is not today) + chain_origin(runs))


def _offer_to_ask(member: Member, run_ids: list[int], key: int, label: str) -> None:
    if not show_jobs(member, ("predict",), successes=False) and run_ids:
        st.button(label, type="primary", on_click=action(partial(inspection.ask_runs, member, run_ids, key)))


def _choose_pair(document: Document) -> Pair:
    def title(number: int) -> str:
        pair = document.pairs[number]
        mention, anaphor = (shortened(span.of(document.text), 40) for span in pair.spans)
        return f"{number + 1}. “{anaphor}” → “{mention}” (gold: {_ANSWERS[pair.label]})"

    index = next((n for n, pair in enumerate(document.pairs) if list(pair.spans) == addressed_spans("pair")), 0)
    return document.pairs[st.selectbox("Pair", range(len(document.pairs)), index, title)]


def _pair(member: Member, runs: list[Run], key: int, document: Document, pair: Pair) -> None:
    found = inspection.verdicts(member, [run.id for run in runs], key)
    verdicts = [(run, found[run.id].get(pair.spans)) for run in runs]
    with st.container(border=True):
        question(document, *pair.spans)
        show_document(document, pair_marks(*pair.spans))
    columns = ["Run", "Gold", "Prediction", "Probability", "Knowledge it attended to most"]
    table(columns, [_summary(pair, *item) for item in verdicts])
    with st.container(horizontal=True):
        here = {"project": member.project_id, "run": runs[0].id, "document": document.id}
        link("Inspect", "Link to this pair", **here, pair=spans_address(pair.spans), beside=[r.id for r in runs[1:]])
        if runs[0].can_predict:
            link("What if", "Edit the text, or switch a phrase off", **here, pair=spans_address(pair.spans))
    unasked = [run.id for run, verdict in verdicts if verdict is None and run.can_predict]
    _offer_to_ask(member, unasked, key, "Score this document")
    explained = {f"Run {run.id}": verdict.explanation for run, verdict in verdicts if verdict and verdict.explanation}
    for tab, (name, explanation) in zip(st.tabs(list(explained)) if explained else (), explained.items(), strict=True):
        with tab:
            show_explanation(document, explanation, name)


def _summary(pair: Pair, run: Run, verdict: Verdict | None) -> tuple[str, ...]:
    if verdict is None:
        return run.title, _ANSWERS[pair.label], "not scored yet" if run.can_predict else "not in its file", "", ""
    mark = "" if pair.label is None else " ✓" if verdict.label == pair.label else " ✗"
    phrases = sorted((verdict.explanation or Explanation()).knowledge, key=lambda phrase: -phrase.weight)
    attended = ", ".join(f"{phrase.phrase} {phrase.weight:.2f}" for phrase in phrases[:_PHRASES_IN_SUMMARY])
    probability = "–" if verdict.probability is None else f"{verdict.probability:.3f}"
    return run.title, _ANSWERS[pair.label], _ANSWERS[verdict.label] + mark, probability, attended or "–"
