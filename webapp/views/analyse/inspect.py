"""Inspect: one pair or one document's chains, and what each of several runs makes of it."""

from collections.abc import Iterable, Sequence
from functools import partial

import streamlit as st

from annotations.analysis import inspection
from annotations.analysis.inspection import Verdict
from annotations.analysis.results import scored_document
from annotations.people.rights import Member
from annotations.runs.finished import Run, list_runs
from core.documents import Document, Pair, Span
from core.evaluation.analysis.scored import numbered_like
from core.labels.links import labels_from_chains
from core.predictions import Explanation
from webapp.components import address
from webapp.components.buttons import button
from webapp.components.documents import chains_html, pair_marks, question, show_document
from webapp.components.jobs import show_jobs
from webapp.components.runs import show_staleness
from webapp.components.text import notice, quiet, shortened, table
from webapp.navigation import document_link, link
from webapp.views.analyse.antecedents import choose_mention, show_antecedents
from webapp.views.analyse.coverage import chain_origin, choose_scored_run
from webapp.views.analyse.examples import addressed_spans, probability_in_words, spans_address
from webapp.views.analyse.explanations import show_explanation

_ANSWERS = {1: "yes", 0: "no", None: "none"}
_PHRASES_IN_SUMMARY = 5
_OF_THE_DOCUMENT = ("pair", "mention", "mentions")


def render(member: Member) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    run = choose_scored_run(member, controls, ("beside", "mention", "explain"))
    if run is None:
        return
    others = {other.id: other for other in list_runs(member) if other.id != run.id}
    with controls:
        titles = {key: other.title for key, other in others.items()}
        beside = address.choose_many("Beside", "beside", titles, ("mention", "explain"), placeholder="Other runs")
    runs = [run, *map(others.__getitem__, beside)]
    show_staleness(member, run)
    documents, pairs = st.columns(2, vertical_alignment="bottom")
    with documents:
        if not (names := _titles(member, run)):
            notice("No document has such an id.")
            return
        name = address.choose("Document", "document", names, resets=_OF_THE_DOCUMENT)
    key, document = inspection.document_with_gold(member, name)
    if address.get("view") is None:
        by_chains = address.get("mentions") or (run.finds_chains and not address.get("pair"))
        address.put(view="chains" if by_chains else "pair")
    if address.view(["Pair", "Chains"]) == "Chains":
        _chains(member, runs, key, document)
        return
    verdicts = inspection.verdicts(member, [run.id for run in runs], key)
    with pairs:
        pair = _choose_pair(document, verdicts[run.id])
    if pair is None:
        notice("This document has no pairs. See its Chains.")
    else:
        _pair(member, [(run, verdicts[run.id].get(pair.spans)) for run in runs], key, document, pair)


def _titles(member: Member, run: Run) -> dict[str, str]:
    titles = inspection.document_titles(member, run.id)
    if len(titles) == inspection.MOST_LISTED:
        label = f"The first {inspection.MOST_LISTED:,} documents are listed. To find others, type part of an id"
        if part := address.text(label, "q", ("document", *_OF_THE_DOCUMENT)).strip():
            titles = inspection.document_titles(member, run.id, part)
    if (linked := address.get("document")) and linked not in titles:
        titles |= {linked: linked} if inspection.has_document(member, linked) else {}
    return titles


def _chains(member: Member, runs: list[Run], key: int, document: Document) -> None:
    scored = {run.id: stored for run in runs if (stored := scored_document(member, run.id, key, singletons=True))}
    resolved = inspection.resolutions(member, [run.id for run in runs], key, document.text)
    if unasked := [run.id for run in runs if run.finds_chains and run.can_predict and run.id not in resolved]:
        _offer_to_ask(member, unasked, key, "Resolve this document")
    predicted = {run: stored.predicted for run, stored in scored.items() if stored.chains is not None}
    predicted |= {run: tuple(chain.mentions for chain in result.chains) for run, result in resolved.items()}
    if not predicted:
        if not unasked:
            notice("This run has chains only for the documents that it was scored on, and only if it predicts any.")
        return
    today = None if document.chains is None else [chain.mentions for chain in document.chains]
    gold = next((stored.gold for stored in scored.values() if stored.key.chains is not None), today)
    focus = addressed_spans("mentions")
    if address.get("mentions") and not (focus and all(start < end <= len(document.text) for start, end in focus)):
        raise address.UnknownAddressError("mention", address.get("mentions"))
    if resolved and (mention := choose_mention(document, list(resolved.values()), gold or (), focus)):
        show_antecedents(document, mention, {f"Run {run}": result for run, result in resolved.items()}, gold)
        focus = focus if mention in focus else [mention]
    versions: dict[str, Sequence[Sequence[Span]]] = {} if gold is None else {"Gold": gold}
    versions |= {f"Run {run}": numbered_like(gold or (), chains) for run, chains in predicted.items()}
    st.html(chains_html(document, versions, focus, whole=True))
    quiet(("" if gold is today else "Gold is as it was when the run was scored. ") + chain_origin(runs))
    document_link(document.id)


def _offer_to_ask(member: Member, run_ids: list[int], key: int, label: str) -> None:
    if run_ids:
        button(label, partial(inspection.ask_runs, member, run_ids, key), f"ask-{run_ids}-{key}", type="primary")
        show_jobs(member, ("predict",), successes=False)


def _choose_pair(document: Document, answered: Iterable[tuple[Span, Span]]) -> Pair | None:
    """A run may have been scored on pairs that the document's chains imply, and that it does not list."""
    listed = {pair.spans: pair for pair in document.pairs}
    further = [spans for spans in answered if spans not in listed]
    implied = [None] * len(further) if document.chains is None else labels_from_chains(document.chains, further)
    listed |= {spans: Pair(*spans, label) for spans, label in zip(further, implied, strict=True)}
    pairs, titles = {spans_address(spans): pair for spans, pair in listed.items()}, {}
    if not pairs and address.get("pair") is None:
        return None
    for number, (spans, pair) in enumerate(pairs.items(), 1):
        mention, anaphor = (shortened(span.of(document.text), 40) for span in pair.spans)
        titles[spans] = f"{number}. “{anaphor}” → “{mention}” (gold: {_ANSWERS[pair.label]})"
    return pairs[address.choose("Pair", "pair", titles)]


def _pair(member: Member, verdicts: list[tuple[Run, Verdict | None]], key: int, document: Document, pair: Pair) -> None:
    with st.container(border=True):
        question(document, *pair.spans)
        show_document(document, pair_marks(*pair.spans))
    columns = ["Run", "Gold", "Prediction", "Probability", "Knowledge it attended to most"]
    table(columns, [_summary(document, pair, *item) for item in verdicts])
    with st.container(horizontal=True, vertical_alignment="center"):
        if (first := verdicts[0][0]).can_predict:
            here = {"run": first.id, "document": document.id, "pair": spans_address(pair.spans)}
            link("What if", "Edit the text, or switch a phrase off", **here)
        document_link(document.id)
    unasked = [run.id for run, verdict in verdicts if verdict is None and run.can_predict]
    _offer_to_ask(member, unasked, key, "Score this document")
    explained = {f"Run {run.id}": verdict.explanation for run, verdict in verdicts if verdict and verdict.explanation}
    if explained:
        name = address.view(explained, name="explain") if len(explained) > 1 else next(iter(explained))
        show_explanation(document, explained[name], name)


def _summary(document: Document, pair: Pair, run: Run, verdict: Verdict | None) -> tuple[str, ...]:
    if verdict is None:
        return run.title, _ANSWERS[pair.label], "not scored yet" if run.can_predict else "not among its answers", "", ""
    mark = "" if pair.label is None else " ✓" if verdict.label == pair.label else " ✗"
    phrases = sorted((verdict.explanation or Explanation()).knowledge, key=lambda phrase: -phrase.weight)
    attended = ", ".join(f"{phrase.phrase} {phrase.weight:.2f}" for phrase in phrases[:_PHRASES_IN_SUMMARY])
    probability = (
        "–" if verdict.probability is None else probability_in_words(run, document.domain_name, verdict.probability)
    )
    return run.title, _ANSWERS[pair.label], _ANSWERS[verdict.label] + mark, probability, attended or "–"
