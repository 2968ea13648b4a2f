"""The sentences behind an attribute's counts, each of which can be rejected."""

import math
from functools import partial

import streamlit as st

from annotations.people.rights import Member
from annotations.surveys.edits import reject_opinion, restore_opinion
from core.documents import Document, Span
from core.errors import CorefdeskError
from core.opinions.findings import POLARITIES, Opinion
from core.opinions.indexed import Among, OpinionIndex, Quoted
from webapp.components import address
from webapp.components.documents import Mark, document_html
from webapp.components.text import Html, counted, notice, quiet, safe, shortened

_PAGE = 15
_CUE_CLASSES = {1: "cd-colour-2", 0: "cd-colour-0", -1: "cd-colour-4"}
_TONES = {"praise": 1, "blame": -1, "neutral": 0}


def show_sentences(member: Member, index: OpinionIndex, group: tuple[str, str] | None) -> None:
    first, second, third = st.columns([2, 1, 2], vertical_alignment="bottom")
    with first:
        attributes = dict.fromkeys(index.names.values())
        attribute = address.choose_or_none("Attribute", "attribute", list(attributes), resets=["page"])
    with second:
        tone = address.choose_or_none(
            "Opinion", "opinion", {name: name.capitalize() for name in _TONES}, resets=["page"]
        )
    with third:
        is_linked = address.switch("Only those found through coreference", "linked", ["page"])
        is_rival = address.switch("Those about other products", "rivals", ["page"])
    among = Among(None, attribute, is_rival, is_linked or None, _TONES.get(tone or ""), group=group)
    listed = among._replace(with_rejected=True)
    if not (total := index.count(listed)):
        notice("No opinion fits these choices.")
        return
    pages, kept = math.ceil(total / _PAGE), index.count(among)
    page = min(max(address.number("page") or 1, 1), pages)
    count = f"{counted(kept, 'opinion')} on {'other' if is_rival else 'the reviewed'} products"
    count += f", and {total - kept:,} rejected" if kept < total else ""
    quiet(f"{count}. Click a sentence for its whole review. Reject one that was read wrongly.")
    for quoted in index.opinions(listed, (page - 1) * _PAGE, _PAGE):
        _show_row(member, quoted, quoted.fingerprint in index.edits.rejected)
    if pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Previous", on_click=partial(address.put, page=page - 1), disabled=page == 1)
            st.button("Next", on_click=partial(address.put, page=page + 1), disabled=page == pages)
            quiet(f"Page {page:,} of {pages:,}")


def _show_row(member: Member, quoted: Quoted, is_rejected: bool) -> None:
    """A rejected row stays in place, and its button keeps its key and so the keyboard's focus."""
    key, change = f"reject-{quoted.number}-{quoted.fingerprint}", restore_opinion if is_rejected else reject_opinion

    def act() -> None:
        try:
            change(member, quoted)
        except CorefdeskError as error:
            st.session_state[f"{key}-error"] = str(error)

    words, action = st.columns([8, 1])
    words.html(f'<div class="{"op-rejected" if is_rejected else ""}">{quoted_html(quoted.opinion, quoted.text)}</div>')
    action.button("Restore" if is_rejected else "Reject", key, on_click=act)
    if message := st.session_state.pop(f"{key}-error", None):
        notice(message, "error")


def quoted_html(opinion: Opinion, text: str) -> Html:
    marks = [Mark(span, f'class="{_CUE_CLASSES[opinion.polarity]}"') for span in opinion.cue]
    if opinion.target:
        marks.append(Mark(opinion.target, f'class="cd-{"anaphor" if opinion.antecedent else "mention"}"'))
    start, end = opinion.sentence
    inside = [Mark(Span(mark.span.start - start, mark.span.end - start), mark.attributes) for mark in marks]
    if opinion.antecedent:
        marks.append(Mark(opinion.antecedent, 'class="cd-mention"'))
    sentence, review = document_html(Document("", text[start:end]), inside), document_html(Document("", text), marks)
    reading = " · ".join([opinion.attribute, POLARITIES[opinion.polarity], *_basis(opinion, text)])
    summary = f'{sentence}<div class="cd-quiet">{safe(reading)} · {safe(shortened(opinion.product, 50))}</div>'
    review_id = f'<div class="cd-quiet">Review {safe(opinion.document)}</div>'
    return Html(f'<details class="cd-opinion"><summary>{summary}</summary><div>{review_id}{review}</div></details>')


def _basis(opinion: Opinion, text: str) -> list[str]:
    if opinion.target and opinion.antecedent:
        return [f"“{opinion.target.of(text)}” is “{shortened(opinion.antecedent.of(text), 40)}”"]
    return [] if opinion.basis == "stated" else ["taken to be about the product"]
