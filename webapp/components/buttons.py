"""Buttons that act once, and say beside themselves how it went."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from core.errors import CorefdeskError
from webapp.components.text import Tone, notice


def button(
    label: str, do: Callable[[], object], key: str | None = None, done: str | None = None, **widget: Any
) -> None:
    """Calls `do` before the page is drawn again, then shows its error, or else `done` or the string that it returned.

    `key` should name what the button acts on, such as f"block-{phrase}". A click that was meant for another subject,
    or that repeats one which has succeeded, then finds no button.
    """
    _draw(st.button, label, do, key or label, done, widget)


def submit(
    label: str, do: Callable[[], object], key: str | None = None, done: str | None = None, **widget: Any
) -> None:
    """As `button`, inside a form. `do` reads the form's fields from `st.session_state`."""
    _draw(st.form_submit_button, label, do, key or label, done, widget)


@contextmanager
def outcomes_of_vanished_buttons() -> Iterator[None]:
    """Surrounds a page. What a button has to say after its own action removed it is shown at the top."""
    top = st.container()
    yield
    with top:
        for message, tone in st.session_state.pop("button-outcomes", {}).values():
            notice(message, tone)


def _draw(
    draw: Callable[..., bool], label: str, do: Callable[[], object], key: str, done: str | None, widget: dict[str, Any]
) -> None:
    successes: dict[str, int] = st.session_state.setdefault("button-successes", {})
    turn = successes.get(key, 0)

    def act() -> None:
        if successes.get(key, 0) != turn:
            return
        outcomes: dict[str, tuple[str, Tone]] = st.session_state.setdefault("button-outcomes", {})
        try:
            result = do()
        except CorefdeskError as error:
            outcomes[key] = (str(error), "error")
            return
        successes[key] = turn + 1
        if message := done or (result if isinstance(result, str) else None):
            outcomes[key] = (message, "success")

    draw(label, key=f"{key}-{turn}", on_click=act, **widget)
    if outcome := st.session_state.get("button-outcomes", {}).pop(key, None):
        notice(*outcome)
