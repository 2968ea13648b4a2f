"""Drawing a document with marked spans, as static/text.js does where no script is needed."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import streamlit as st

from core.documents import Chain, Document, Span
from core.predictions import WordWeight
from webapp.components.text import Html, safe

_COLOURS = 8
# A page shows this much of a very long document, around what is marked.
_CONTEXT_CHARACTERS = 3000


class Mark(NamedTuple):
    """`attributes` is safe markup."""

    span: Span
    attributes: str
    badge: int | None = None


def pair_marks(mention: Span, anaphor: Span) -> list[Mark]:
    return [Mark(mention, 'class="cd-mention"'), Mark(anaphor, 'class="cd-anaphor"')]


def chain_marks(chains: Iterable[Chain]) -> list[Mark]:
    return [
        Mark(span, f'class="cd-colour-{number % _COLOURS}"', number)
        for number, chain in enumerate(chains, 1)
        for span in chain.mentions
    ]


def weight_marks(weights: Sequence[WordWeight]) -> list[Mark]:
    """The heaviest word is the darkest."""
    most = max((word.weight for word in weights), default=0) or 1
    return [
        Mark(Span(start, end), f'class="cd-weight" style="--cd-weight: {0.7 * weight / most:.0%}" title="{weight:.3f}"')
        for start, end, weight in weights
    ]


def question(document: Document, mention: Span, anaphor: Span) -> None:
    sides = [
        f'<mark class="cd-{role}">{safe(span.of(document.text))}</mark>'
        for role, span in (("anaphor", anaphor), ("mention", mention))
    ]
    st.html(f'<div class="cd-question" style="margin: 0">Does {sides[0]} refer to {sides[1]}?</div>')


def show_document(document: Document, marks: Sequence[Mark], context: int = _CONTEXT_CHARACTERS) -> None:
    st.html(document_html(document, marks, context))


def document_html(document: Document, marks: Sequence[Mark], context: int = _CONTEXT_CHARACTERS) -> Html:
    """The text from `context` characters before the first mark to as many after the last. A cut is shown as "…"."""
    first = max(0, min((mark.span.start for mark in marks), default=0) - context)
    last = min(len(document.text), max((mark.span.end for mark in marks), default=0) + context)
    speakers = {turn.start: turn.speaker or "" for turn in document.turns}
    blocks = []
    for start, end in pairwise(sorted({0, len(document.text)}.union(*(turn.span for turn in document.turns)))):
        shown = Span(max(start, first), min(end, last))
        if shown.of(document.text).strip():
            words = "… " * (shown.start > start) + _marked(document.text, shown, marks) + " …" * (shown.end < end)
            block = f'<div class="cd-words" dir="auto">{words}</div>'
            turn = f'<div class="cd-turn"><div class="cd-speaker">{safe(speakers.get(start))}</div>{block}</div>'
            blocks.append(turn if start in speakers else block)
    return Html(f'<div class="cd-text">{"".join(blocks)}</div>')


def _marked(text: str, shown: Span, marks: Sequence[Mark]) -> str:
    inside = sorted((mark for mark in marks if mark.span.overlaps(shown)), key=lambda m: (m.span.start, -m.span.end))
    cuts = sorted(cut for cut in {*shown}.union(*(mark.span for mark in inside)) if shown.start <= cut <= shown.end)
    parts: list[str] = []
    opened: list[Mark] = []
    for piece in map(Span._make, pairwise(cuts)):
        active = [mark for mark in inside if mark.span.contains(piece)]
        while opened != active[: len(opened)]:
            parts.append("</mark>")
            opened.pop()
        for mark in active[len(opened) :]:
            badge = f' data-badge="{mark.badge}"' if mark.badge else ""
            parts.append(f"<mark {mark.attributes}{badge}>")
        opened = active
        parts.append(safe(piece.of(text)))
    return "".join(parts) + "</mark>" * len(opened)
