"""Inspect: one pair, and what each of several runs makes of it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from annotations import analysis
from annotations.analysis import Verdict
from annotations.people.rights import Member
from annotations.runs import Run, list_runs
from core.documents import Document, Pair
from core.predictions import Explanation, WordWeight
from webapp.components import charts
from webapp.components.documents import pair_marks, question, show_document, weight_marks
from webapp.components.jobs import show_jobs
from webapp.components.runs import choose_run
from webapp.components.text import action, bar, heading, notice, quiet, shortened, table

_ANSWERS = {1: "yes", 0: "no", None: "none"}
_PHRASES_IN_SUMMARY = 5


def render(member: Member) -> None:
    first, second = st.columns(2)
    with first:
        run = choose_run(member)
    if run is None:
        return
    others = {other.id: other for other in list_runs(member) if other.id != run.id}
    runs = [
        run,
        *map(others.__getitem__, second.multiselect("Beside", others, format_func=lambda key: others[key].title)),
    ]
    documents, pairs = st.columns(2)
    names = analysis.document_names(member, run.id)
    index = next((n for n, key in enumerate(names) if str(key) == st.query_params.get("document")), 0)
    document_id = documents.selectbox("Document", names, index, names.__getitem__)
    document = analysis.document_with_gold(member, document_id)
    if not document.pairs:
        notice("This document has no pairs.")
        return
    with pairs:
        pair = _choose_pair(document)
    found = analysis.verdicts(member, [run.id for run in runs], document_id)
    verdicts = [(run, found[run.id].get(pair.spans)) for run in runs]
    with st.container(border=True):
        question(document, *pair.spans)
        show_document(document, pair_marks(*pair.spans))
    table(
        ["Run", "Gold", "Prediction", "Probability", "Knowledge it attended to most"],
        [_summary(pair, *item) for item in verdicts],
    )
    unasked = [run.id for run, verdict in verdicts if verdict is None and run.can_predict]
    if not show_jobs(member, ("predict",), successes=False) and unasked:
        st.button(
            "Score this document",
            type="primary",
            on_click=action(partial(analysis.ask_runs, member, unasked, document_id)),
        )
    explained = [(run, verdict.explanation) for run, verdict in verdicts if verdict and verdict.explanation]
    for tab, (run, explanation) in zip(
        st.tabs([f"Run {run.id}" for run, _ in explained]) if explained else (), explained, strict=True
    ):
        with tab:
            _explain(document, run, explanation)


def _choose_pair(document: Document) -> Pair:
    def title(number: int) -> str:
        pair = document.pairs[number]
        mention, anaphor = (shortened(span.of(document.text), 40) for span in pair.spans)
        return f"{number + 1}. “{anaphor}” → “{mention}” (gold: {_ANSWERS[pair.label]})"

    addresses = ["-".join(map(str, (*pair.mention, *pair.anaphor))) for pair in document.pairs]
    index = next((n for n, address in enumerate(addresses) if address == st.query_params.get("pair")), 0)
    return document.pairs[st.selectbox("Pair", range(len(addresses)), index, title)]


def _summary(pair: Pair, run: Run, verdict: Verdict | None) -> tuple[str, ...]:
    if verdict is None:
        return run.title, _ANSWERS[pair.label], "not scored yet" if run.can_predict else "not in its file", "", ""
    mark = "" if pair.label is None else " ✓" if verdict.label == pair.label else " ✗"
    phrases = sorted((verdict.explanation or Explanation()).knowledge, key=lambda phrase: -phrase.weight)
    attended = ", ".join(f"{phrase.phrase} {phrase.weight:.2f}" for phrase in phrases[:_PHRASES_IN_SUMMARY])
    probability = "–" if verdict.probability is None else f"{verdict.probability:.3f}"
    return run.title, _ANSWERS[pair.label], _ANSWERS[verdict.label] + mark, probability, attended or "–"


def _explain(document: Document, run: Run, explanation: Explanation) -> None:
    if explanation.reasons:
        table(["Reasons"], [(reason,) for reason in explanation.reasons])
    parts, spans, phrases = st.columns(3, gap="large")
    if explanation.parts:
        with parts:
            heading("Parts of the score")
            charts.show(charts.signed_bars(explanation.parts), f"parts-{run.id}", 80 + 36 * len(explanation.parts))
            quiet("F_C comes from the context, F_K from knowledge, and F_SK from knowledge with the related phrases.")
    if explanation.mention_words:
        with spans:
            heading("Attention within the spans")
            _word_weights("Mention", document, explanation.mention_words)
            _word_weights("Anaphor", document, explanation.anaphor_words)
        with phrases:
            heading("Attention over knowledge")
            ranked = sorted(explanation.knowledge, key=lambda phrase: -phrase.weight)
            rows = [
                (phrase.phrase, phrase.source, f"{phrase.weight:.3f}", bar(phrase.weight / ranked[0].weight))
                for phrase in ranked
            ]
            table(["Phrase", "Source", "Weight", ""], rows) if rows else quiet(
                "The run has no knowledge of this mention."
            )
    if explanation.mention_context:
        contexts = {"mention": explanation.mention_context, "anaphor": explanation.anaphor_context}
        for column, (side, weights) in zip(st.columns(2, gap="large"), contexts.items(), strict=True):
            with column:
                heading(f"Attention over the context, from the {side}")
                show_document(document, weight_marks(weights))
        quiet("Darker is heavier; point at a word for its weight. Attention is not proof of cause.")


def _word_weights(title: str, document: Document, weights: Sequence[WordWeight]) -> None:
    table(
        [title, "Weight", ""],
        [(document.text[start:end], f"{weight:.3f}", bar(weight)) for start, end, weight in weights],
    )
