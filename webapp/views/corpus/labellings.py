"""Drawing gold, a person's labels or a model's answer on a document's page."""

import re
from collections.abc import Iterable, Sequence

import streamlit as st

from core.documents import Chain, Document, Judgement, Spans
from core.labels.labelling import Labelling
from core.labels.links import partial_chains
from webapp.components.documents import chain_marks, document_html
from webapp.components.text import Html, counted, quiet, safe, shortened, table

_MENTIONS_SPELT = 12
_CONTEXT = 25
_SPACES = re.compile(r"\s+")


def show_chains(document: Document, chains: Sequence[Chain]) -> None:
    """Draws the whole text, and the chains by number beneath it."""
    st.html(f'<div class="cd-card">{document_html(document, chain_marks(chains), len(document.text))}</div>')
    rows = [(number, chain.kind or "", _spelt_out(document, chain)) for number, chain in enumerate(chains, 1)]
    if rows:
        table(["Chain", "Kind", "Mentions"], rows)


def show_pairs(document: Document, columns: Sequence[str], rows: Iterable[tuple[Spans, Sequence[str]]]) -> None:
    listed = [(_in_context(document, *spans[1]), _in_context(document, *spans[0]), *cells) for spans, cells in rows]
    if listed:
        with st.expander(counted(len(listed), "labelled pair")):
            table(["Anaphor", "Mention", *columns], listed)


def show_labelling(document: Document, labelling: Labelling) -> None:
    facts = ["All its mentions are labelled." if labelling.complete else "Only some of its mentions are labelled."]
    facts.append("Labelled with a model's help." if labelling.help else "Labelled blind.")
    if labelling.unsure:
        facts.append(f"Unsure of: {', '.join(f'“{span.of(document.text)}”' for span in labelling.unsure)}.")
    quiet(" ".join(facts) + (f"\nNote: {labelling.note}" if labelling.note else ""))
    show_chains(document, labelling.chains or partial_chains(_linked(labelling.answers.values())))
    answers = [(spans, (said.answer, said.note)) for spans, said in labelling.answers.items()]
    show_pairs(document, ["Answer", "Note"], answers)


def _linked(answers: Iterable[Judgement]) -> list[Spans]:
    return [(said.mention, said.anaphor) for said in answers if said.answer == "yes"]


def _spelt_out(document: Document, chain: Chain) -> str:
    shown, more = sorted(chain.mentions)[:_MENTIONS_SPELT], len(chain.mentions) - _MENTIONS_SPELT
    return " · ".join(shortened(span.of(document.text), 40) for span in shown) + (
        f" and {more} more" if more > 0 else ""
    )


def _in_context(document: Document, start: int, end: int) -> Html:
    """Two pairs can have the same words, such as "it"."""
    before, after = document.text[max(0, start - _CONTEXT) : start], document.text[end : end + _CONTEXT]
    before, after = (f'<span class="cd-quiet">{safe(_SPACES.sub(" ", part))}</span>' for part in (before, after))
    return Html(f"{before}<b>{safe(document.text[start:end])}</b>{after}")
