"""Opinions as a chart, and as the sentences that they were found in."""

import math
from collections.abc import Mapping
from html import escape

import plotly.graph_objects as go
import streamlit as st

from core.documents import Document, Span
from core.opinions.findings import Opinion
from core.opinions.indexed import OpinionIndex, Topic
from core.opinions.tables import POLARITIES
from webapp.components.documents import Mark, document_html
from webapp.components.text import Html, heading, safe, shortened, table

_PAGE = 20
_HALF_TICKS_BELOW = 6
_COLOURS = {1: "#1f9e6e", -1: "#d9534f"}
_CUE_CLASSES = {1: "cd-colour-2", 0: "cd-colour-0", -1: "cd-colour-4"}


def polarity_bars(rows: Mapping[str, Topic]) -> go.Figure:
    """Blame to the left and praise to the right. The paler part was found only through coreference."""
    figure = go.Figure()
    for polarity, colour in _COLOURS.items():
        for is_linked in (False, True):
            counts = [row.counts[polarity, is_linked] for row in rows.values()]
            name = POLARITIES[polarity] + ", through coreference" * is_linked
            figure.add_bar(
                x=[polarity * count for count in counts],
                orientation="h",
                marker={"color": colour, "opacity": 0.4 if is_linked else 1},
                customdata=counts,
                hovertemplate=f"%{{customdata}} {name}<extra></extra>",
            )
    # Bars are placed by number, as two long names may be shortened to one.
    names = [escape(shortened(name, 28), quote=False) for name in rows]
    figure.update_yaxes(autorange="reversed", tickvals=list(range(len(rows))), ticktext=names, zeroline=False)
    is_few = max(row.counts.total() for row in rows.values()) < _HALF_TICKS_BELOW
    return figure.update_xaxes(dtick=1 if is_few else None).update_layout(barmode="relative")


def show_sentences(index: OpinionIndex, row: Topic) -> None:
    heading(f"{shortened(row.product, 60)} · {row.among.attribute}")
    first, second = st.columns([4, 1], vertical_alignment="bottom")
    counts = {None: f"All ({row.counts.total():,})"} | {
        p: f"{name} ({row.of_polarity(p):,})" for p, name in POLARITIES.items()
    }
    polarity = first.radio("Sentences", counts, format_func=lambda p: counts[p].capitalize(), horizontal=True)
    pages = math.ceil((row.counts.total() if polarity is None else row.of_polarity(polarity)) / _PAGE)
    page = second.number_input(f"Page, of {pages}", 1, pages) if pages > 1 else 1
    shown = index.opinions(row.among._replace(polarity=polarity), (page - 1) * _PAGE, _PAGE)
    table(
        ["Sentence (click for the whole review)", "Polarity", "Found"],
        [(_sentence(opinion, text), POLARITIES[opinion.polarity], _basis(opinion, text)) for opinion, text in shown],
    )


def _sentence(opinion: Opinion, text: str) -> Html:
    marks = [Mark(span, f'class="{_CUE_CLASSES[opinion.polarity]}"') for span in opinion.cue]
    if opinion.target:
        marks.append(Mark(opinion.target, f'class="cd-{"anaphor" if opinion.antecedent else "mention"}"'))
    start, end = opinion.sentence
    inside = [Mark(Span(mark.span.start - start, mark.span.end - start), mark.attributes) for mark in marks]
    if opinion.antecedent:
        marks.append(Mark(opinion.antecedent, 'class="cd-mention"'))
    sentence, review = document_html(Document("", text[start:end]), inside), document_html(Document("", text), marks)
    review_id = f'<div class="cd-quiet">{safe(opinion.document)}</div>'
    return Html(f'<details class="cd-opinion"><summary>{sentence}</summary><div>{review_id}{review}</div></details>')


def _basis(opinion: Opinion, text: str) -> str:
    if opinion.target and opinion.antecedent:
        link = f"“{opinion.target.of(text)}” is “{shortened(opinion.antecedent.of(text), 40)}”"
        return f"through\N{NO-BREAK SPACE}coreference:\n{link}"
    return "stated" if opinion.basis == "stated" else "assumed to be of the product"
