"""Drawing a document with marked spans, as static/text.js does where no script is needed."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import streamlit as st

from core.documents import Chain, Document, Span
from core.predictions import WordWeight
from webapp.components.text import Html, safe, shortened

_COLOURS = 8
# A page shows this much of a very long document, around what is marked.
_CONTEXT_CHARACTERS = 3000
_NEAR_CHARACTERS = 160
_MENTIONS_SPELT = 12
_LONGEST_WORD = 20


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


def chains_html(
    document: Document, versions: Mapping[str, Sequence[Sequence[Span]]], focus: Sequence[Span], whole: bool = False
) -> Html:
    """Versions of the chains side by side, with the `focus` outlined.

    Unless `whole`, only the text near the focus is shown, and only its chains and those that overlap them.
    """
    related = set(focus).union(
        *(chain for chains in versions.values() for chain in chains if not set(focus).isdisjoint(chain))
    )
    near = None if whole else [span for span in focus if abs(span.start - focus[0].start) < 3 * _NEAR_CHARACTERS]
    columns = []
    for title, chains in versions.items():
        shown = [(n, chain) for n, chain in enumerate(chains, 1) if whole or not related.isdisjoint(chain)]
        marks = _focused(shown, focus)
        text = document_html(document, marks, len(document.text) if whole else _NEAR_CHARACTERS, near)
        listed = "" if whole else "\n".join(_spelt_out(document, *numbered) for numbered in shown) or "In no chain."
        columns.append(f'<div><b>{safe(title)}</b><div class="cd-quiet">{safe(listed)}</div>{text}</div>')
    return Html(f'<div class="cd-versions">{"".join(columns)}</div>')


def _focused(chains: Iterable[tuple[int, Sequence[Span]]], focus: Collection[Span]) -> list[Mark]:
    marks = [
        Mark(span, f'class="cd-colour-{number % _COLOURS}{" cd-focus" if span in focus else ""}"', number)
        for number, chain in chains
        for span in chain
    ]
    absent = set(focus) - {mark.span for mark in marks}
    return marks + [Mark(span, 'class="cd-unlinked"') for span in sorted(absent)]


def _spelt_out(document: Document, number: int, chain: Sequence[Span]) -> str:
    more = f" and {len(chain) - _MENTIONS_SPELT} more" if len(chain) > _MENTIONS_SPELT else ""
    return f"{number}: " + " · ".join(shortened(span.of(document.text), 40) for span in chain[:_MENTIONS_SPELT]) + more


def document_html(
    document: Document, marks: Sequence[Mark], context: int = _CONTEXT_CHARACTERS, around: Sequence[Span] | None = None
) -> Html:
    """The text within `context` characters of the marks, or of the spans `around`. A cut is shown as "…"."""
    around = around or [mark.span for mark in marks]
    first = max(0, min((span.start for span in around), default=0) - context)
    last = min(len(document.text), max((span.end for span in around), default=0) + context)
    if first and (space := document.text.find(" ", first, first + _LONGEST_WORD)) >= 0:
        first = space + 1
    if last < len(document.text) and (space := document.text.rfind(" ", last - _LONGEST_WORD, last)) >= 0:
        last = space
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
    waiting, active = deque(inside), list[Mark]()
    for piece in map(Span._make, pairwise(cuts)):
        while waiting and waiting[0].span.start <= piece.start:
            active = [*active, waiting.popleft()]
        active = [mark for mark in active if mark.span.end > piece.start]
        while opened != active[: len(opened)]:
            parts.append("</mark>")
            opened.pop()
        for mark in active[len(opened) :]:
            badge = f' data-badge="{mark.badge}"' if mark.badge else ""
            parts.append(f"<mark {mark.attributes}{badge}>")
        opened = active
        parts.append(safe(piece.of(text)))
    return "".join(parts) + "</mark>" * len(opened)
