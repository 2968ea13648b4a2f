"""What the lists of documents share: pages of a long list, and a row with the words that were searched for."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

import streamlit as st

from annotations.documents.search import search_terms
from webapp.components import address
from webapp.components.text import Html, quiet, safe, shortened
from webapp.navigation import anchor

PAGE_SIZE = 20
SEARCH_HELP = (
    'Finds the documents that have every word, also as the start of a longer one. Put "exact words" in quotes.'
)
_EXCERPT, _BEFORE_MATCH = 200, 60
_Item = TypeVar("_Item")


def one_page(items: Sequence[_Item]) -> Sequence[_Item]:
    """A page beyond the last, as after a deletion, is the last."""
    start = (_page(len(items)) - 1) * PAGE_SIZE
    return items[start : start + PAGE_SIZE]


def pager(total: int) -> None:
    page, last = _page(total), _last_page(total)
    if last > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, to in (("First", 1), ("Previous", page - 1), ("Next", page + 1), ("Last", last)):
                is_off = to == page or not 1 <= to <= last
                st.button(label, disabled=is_off, on_click=address.put, kwargs={"page": to if to > 1 else None})
            quiet(f"Page {page:,} of {last:,}")


def back_to_list() -> None:
    st.html(anchor("Documents", "← Back to the list", **_address_of_list()))


def document_row(name: str, text: str, query: str, tags: Iterable[str]) -> None:
    """Its link keeps the search and the filters, for the way back."""
    head = anchor("Documents", shortened(name, 50), **_address_of_list(), document=name) + "".join(map(tag, tags))
    words = f'<div class="cd-excerpt" dir="auto">{_excerpt(text, query)}</div>'
    st.html(f'<div class="cd-listed"><div class="cd-chips">{head}</div>{words}</div>')


def tag(words: str, tone: str | None = None) -> Html:
    if isinstance(words, Html):
        return words
    return Html(f'<span class="cd-chip{f" cd-{tone}" if tone else ""}">{safe(shortened(words, 60))}</span>')


def _address_of_list() -> dict[str, str]:
    return {name: value for name, value in st.query_params.items() if name not in ("document", "view", "by", "model")}


def _page(total: int) -> int:
    return min(address.number("page") or 1, _last_page(total))


def _last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))


def _excerpt(text: str, query: str) -> Html:
    """Starts shortly before the first word found. A word that was found only without its accents is not marked."""
    patterns = [
        (r"\b" if term[1].isalnum() else "")
        + r"\s*".join(map(re.escape, term.split()))
        + (r"(?!\w)" if term.endswith(" ") else "")
        for term in search_terms(query)
    ]
    wanted = re.compile(f"({'|'.join(patterns) or '(?!)'})", re.IGNORECASE)
    start = max(0, first.start() - _BEFORE_MATCH) if (first := wanted.search(text)) else 0
    start = text.rfind(" ", 0, start) + 1 if start - text.rfind(" ", 0, start) < _BEFORE_MATCH else start
    parts = wanted.split(("… " if start else "") + shortened(text[start:], _EXCERPT))
    return Html("".join(f"<mark>{safe(part)}</mark>" if n % 2 else safe(part) for n, part in enumerate(parts)))
