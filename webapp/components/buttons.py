"""Buttons that act once, and say beside themselves how it went."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from core.errors import CorefdeskError
from webapp.components.text import Tone, notice

_PRESSED, _DUE = "button-pressed", "button-due"


def button(
    label: str, do: Callable[[], object], key: str | None = None, done: str | None = None, **widget: Any
) -> None:
    """Calls `do` before the page is drawn again, then shows its error, or else `done` or the string that it returned.

    `key` should name what the button acts on, such as f"block-{phrase}". A click that was meant for another subject,
    or that repeats one which has succeeded, then finds no button.
    """
    _draw(st.button, label, do, key or label, done, widget)


def button_after_fields(
    label: str, do: Callable[[], object], key: str | None = None, done: str | None = None, **widget: Any
) -> None:
    """As `button`, where `do` holds what was typed in fields outside a form. Not for use in a fragment or a dialog.

    A field sends its text on losing the focus, so text and click can arrive together, and the `do` that was drawn
    before them has the old text. The page is therefore drawn once more, and that drawing's `do` is called.
    """
    key = key or label
    turn = _turn(key)
    if st.session_state.get(_PRESSED) == (key, turn) and not widget.get("disabled"):
        st.session_state[_DUE] = partial(_act, do, key, turn, done)
    st.button(label, key=f"{key}-{turn}", on_click=st.session_state.update, args=({_PRESSED: (key, turn)},), **widget)
    _show_outcome(key)


def submit(
    label: str, do: Callable[[], object], key: str | None = None, done: str | None = None, **widget: Any
) -> None:
    """As `button`, inside a form. `do` reads the form's fields from `st.session_state`."""
    _draw(st.form_submit_button, label, do, key or label, done, widget)


@contextmanager
def page_with_buttons() -> Iterator[None]:
    """Surrounds a page. What a button has to say after its own action removed it is shown at the top."""
    top = st.container()
    st.session_state.pop(_DUE, None)
    yield
    st.session_state.pop(_PRESSED, None)
    if act := st.session_state.pop(_DUE, None):
        act()
        st.rerun()
    with top:
        for message, tone in st.session_state.pop("button-outcomes", {}).values():
            notice(message, tone)


def _draw(
    draw: Callable[..., bool], label: str, do: Callable[[], object], key: str, done: str | None, widget: dict[str, Any]
) -> None:
    turn = _turn(key)
    draw(label, key=f"{key}-{turn}", on_click=partial(_act, do, key, turn, done), **widget)
    _show_outcome(key)


def _turn(key: str) -> int:
    """Returns how often the button has succeeded."""
    successes: dict[str, int] = st.session_state.setdefault("button-successes", {})
    return successes.get(key, 0)


def _act(do: Callable[[], object], key: str, turn: int, done: str | None) -> None:
    if _turn(key) != turn:
        return
    successes: dict[str, int] = st.session_state["button-successes"]
    outcomes: dict[str, tuple[str, Tone]] = st.session_state.setdefault("button-outcomes", {})
    try:
        result = do()
    except CorefdeskError as error:
        outcomes[key] = (str(error), "error")
        return
    successes[key] = turn + 1
    if message := done or (result if isinstance(result, str) else None):
        outcomes[key] = (message, "success")


def _show_outcome(key: str) -> None:
    if outcome := st.session_state.get("button-outcomes", {}).pop(key, None):
        notice(*outcome)
