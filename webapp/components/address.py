"""Controls whose value lives in the page's address, so that a reload, Back and a copied link all return to it.

The address is the only state: a control is set from it on every run, and writes to it when it is changed. `name` is
the parameter's name in the address, and `resets` names the parameters that stop making sense when this one changes.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

import streamlit as st

from core.errors import InputError
from webapp.components.text import notice, shortened

T = TypeVar("T")


class UnknownAddressError(InputError):
    """The address names something that is not there. The shell says so, and offers the page without it."""

    def __init__(self, what: str, value: object) -> None:
        super().__init__(
            f"This link names the {what} “{shortened(str(value))}”, which is not here. It may have been deleted."
        )


def get(name: str) -> str | None:
    return st.query_params.get(name) or None


def number(name: str, what: str | None = None) -> int | None:
    """Reads a row's id or a page's number."""
    value = get(name)
    if value is not None and not re.fullmatch(r"[0-9]{1,9}", value):
        raise UnknownAddressError(what or name, value)
    return None if value is None else int(value)


def put(**values: object) -> None:
    """Changes these parameters and keeps the others. None removes one, and a list repeats it."""
    before = {name: st.query_params.get_all(name) for name in st.query_params}
    changed = {name: _spelt(value) for name, value in values.items()}
    after = {name: texts for name, texts in (before | changed).items() if texts}
    if after != before:
        st.query_params.from_dict(after)


def view(titles: Iterable[str], name: str = "view", default: str | None = None, resets: Collection[str] = ()) -> str:
    """Draws the one control that switches views, and returns the title of the view to draw."""
    by_slug = {slug(title): title for title in titles}
    wanted = get(name) or slug(default or next(iter(by_slug.values())))
    shown = wanted if wanted in by_slug else next(iter(by_slug))
    bound = _bound(name, shown, resets)
    st.segmented_control(
        "View",
        by_slug,
        format_func=by_slug.__getitem__,
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **bound,
    )
    if shown != wanted:
        notice(f"This page has no view called “{shortened(wanted)}”, so it shows “{by_slug[shown]}”.", "warning")
    return by_slug[shown]


def slug(title: str) -> str:
    """Spells a view's title as the address holds it: "Test set" is `test-set`."""
    return re.sub(r"\W+", "-", title.lower().replace("'", "")).strip("-")


def choose(
    label: str,
    name: str,
    options: Mapping[T, str] | Iterable[T],
    default: T | None = None,
    resets: Collection[str] = (),
    **widget: Any,
) -> T:
    """Draws a select box that always has a value. `options`, which is not empty, may map values to their titles.

    The default, or else the first option, is written into the address at once, so a newer option never takes its place.
    """
    values, titles = _by_spelling(options)
    if get(name) is None:
        put(**{name: default if default is not None and str(default) in values else next(iter(values))})
    chosen = _select(label, name, titles, resets, index=0 if get(name) in titles else None, **widget)
    return values[chosen or ""]


def choose_or_none(
    label: str,
    name: str,
    options: Mapping[T, str] | Iterable[T],
    placeholder: str = "All",
    resets: Collection[str] = (),
    **widget: Any,
) -> T | None:
    """Draws a select box that starts empty and can be cleared, such as a filter."""
    values, titles = _by_spelling(options)
    chosen = _select(label, name, titles, resets, index=None, placeholder=placeholder, **widget)
    return None if chosen is None else values[chosen]


def choose_many(
    label: str, name: str, options: Mapping[T, str] | Iterable[T], resets: Collection[str] = (), **widget: Any
) -> list[T]:
    values, titles = _by_spelling(options)
    wanted = list(dict.fromkeys(filter(None, st.query_params.get_all(name))))
    known = [text for text in wanted if text in values]
    bound = _bound(name, known, resets)
    st.multiselect(label, titles, format_func=titles.__getitem__, wrap=True, **bound, **widget)
    if unknown := [text for text in wanted if text not in values]:
        raise UnknownAddressError(name, unknown[0])
    return [values[text] for text in known]


def text(label: str, name: str, resets: Collection[str] = (), **widget: Any) -> str:
    """Draws a text box. It is left alone while it is right, so that a redraw never wipes what is being typed."""
    wanted = get(name) or ""
    is_right = (st.session_state.get(f"address-{name}"), st.session_state.get(f"label-of-{name}")) == (wanted, label)
    st.session_state[f"label-of-{name}"] = label
    return st.text_input(label, **_bound(name, wanted, resets, sets=not is_right), **widget) or ""


def switch(label: str, name: str, resets: Collection[str] = (), **widget: Any) -> bool:
    """Draws a tick box that is off unless the address says otherwise."""
    return bool(st.checkbox(label, wrap=True, **_bound(name, get(name) == "1", resets), **widget))


def _select(label: str, name: str, titles: Mapping[str, str], resets: Collection[str], **widget: Any) -> str | None:
    wanted = get(name)
    bound = _bound(name, wanted if wanted in titles else None, resets)
    st.selectbox(label, titles, format_func=lambda text: titles.get(text, text), **bound, **widget)
    if wanted is not None and wanted not in titles:
        raise UnknownAddressError(name, wanted)
    return wanted


def _bound(name: str, value: object, resets: Collection[str], sets: bool = True) -> dict[str, Any]:
    """Sets a widget to `value`, and returns the arguments with which it writes changes to the address.

    It is set even if it has that value: the browser starts afresh on each page, and knows a choice only by its title.
    """
    key = f"address-{name}"
    if sets:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: put(**dict.fromkeys(resets) | {name: st.session_state[key]})}


def _by_spelling(options: Mapping[T, str] | Iterable[T]) -> tuple[dict[str, T], dict[str, str]]:
    titled: Mapping[Any, str] = options if isinstance(options, Mapping) else {value: str(value) for value in options}
    return {str(value): value for value in titled}, {str(value): title for value, title in titled.items()}


def _spelt(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    if value is None or value is False or value == "":
        return []
    return ["1" if value is True else str(value)]
