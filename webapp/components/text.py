"""Showing text as it was typed. Streamlit reads Markdown in its alerts, captions and labels, so users' words and
error messages go through here instead."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from html import escape
from typing import Literal

import streamlit as st

from annotations.wording import counted as counted
from core.errors import CorefdeskError

Tone = Literal["info", "success", "warning", "error"]
_LONGEST_FIGURE = 40

_FLAG = re.compile(r" \(--[a-z][^()]*\)")


class Html(str):
    """Markup that is already safe."""


def safe(content: object) -> Html:
    return content if isinstance(content, Html) else Html(escape(str(content)))


def without_flags(message: str) -> str:
    """Readers' messages name the command's flag for a choice in brackets, which means nothing on a page."""
    return message if isinstance(message, Html) else _FLAG.sub("", message)


def notice(message: str, tone: Tone = "info") -> None:
    message = without_flags(message)
    st.html(f'<div class="cd-notice cd-{tone}" role="{"alert" if tone == "error" else "status"}">{safe(message)}</div>')


def quiet(message: str) -> None:
    st.html(f'<div class="cd-quiet">{safe(message)}</div>')


def heading(title: str) -> None:
    st.html(f'<h4 class="cd-words" style="margin: 0">{safe(title)}</h4>')


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    head = "".join(f"<th>{safe(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    content = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    st.html(f'<div class="cd-scroll"><table class="cd-table">{content}</table></div>')


def _cell(content: object) -> str:
    """A sentence is marked, so that a narrow screen does not squeeze it to one word a line."""
    is_sentence = not isinstance(content, Html) and len(str(content)) > _LONGEST_FIGURE
    return f"<td{' class=cd-sentence' if is_sentence else ''}>{safe(content)}</td>"


def bar(share: float) -> Html:
    return Html(f'<div style="min-width: 5rem"><div class="cd-bar" style="width: {share:.0%}"></div></div>')


def score(value: float | None, low: float | None = None, high: float | None = None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.3f}" if low is None or high is None else f"{value:.3f} ({low:.2f} to {high:.2f})"


def moment(when: float | str | None) -> str:
    """Seconds since the epoch, or ISO 8601."""
    if when is None:
        return ""
    time = datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when, UTC)
    return f"{time:%Y-%m-%d %H:%M} UTC"


def shortened(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


@contextmanager
def shown_errors() -> Iterator[None]:
    """An expected failure is shown in place, and the rest of the page still draws."""
    try:
        yield
    except CorefdeskError as error:
        notice(str(error), "error")
