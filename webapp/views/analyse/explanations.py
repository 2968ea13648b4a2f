"""Why a run answered as it did: its reasons, the parts of its score, and its attention."""

from collections.abc import Sequence

import streamlit as st

from core.documents import Document
from core.predictions import Explanation, WordWeight
from webapp.components import charts
from webapp.components.documents import show_document, weight_marks
from webapp.components.text import bar, heading, quiet, table

_PARTS = {
    "F_C": "the context",
    "F_K": "knowledge",
    "F_SK": "knowledge with the related phrases",
    "F_L": "the encoder's attention between the two",
}


def show_explanation(document: Document, explanation: Explanation, key: str) -> None:
    if explanation.reasons:
        table(["Reasons"], [(reason,) for reason in explanation.reasons])
    parts, spans, phrases = st.columns(3, gap="large")
    if len(explanation.parts) > 1:
        with parts:
            heading("Parts of the score")
            charts.show(charts.signed_bars(explanation.parts), f"parts-{key}", 80 + 36 * len(explanation.parts))
            quiet("\n".join(f"{name}: {source}" for name, source in _PARTS.items() if name in explanation.parts))
    if explanation.mention_words:
        with spans:
            heading("Attention within the spans")
            _word_weights("Mention", document, explanation.mention_words)
            _word_weights("Anaphor", document, explanation.anaphor_words)
        with phrases:
            _knowledge(explanation)
    if explanation.mention_context:
        contexts = {"mention": explanation.mention_context, "anaphor": explanation.anaphor_context}
        for column, (side, weights) in zip(st.columns(2, gap="large"), contexts.items(), strict=True):
            with column:
                heading(f"Attention over the context, from the {side}")
                show_document(document, weight_marks(weights))
        quiet("Darker is heavier; point at a word for its weight. Attention is not proof of cause.")


def _knowledge(explanation: Explanation) -> None:
    heading("Attention over knowledge")
    ranked = sorted(explanation.knowledge, key=lambda phrase: -phrase.weight)
    if not ranked:
        quiet("The run has no knowledge of this mention.")
        return
    rows = [(phrase, source, f"{weight:.3f}", bar(weight / ranked[0].weight)) for phrase, source, weight in ranked]
    table(["Phrase", "Source", "Weight", ""], rows)


def _word_weights(title: str, document: Document, weights: Sequence[WordWeight]) -> None:
    table(
        [title, "Weight", ""],
        [(document.text[start:end], f"{weight:.3f}", bar(weight)) for start, end, weight in weights],
    )
