"""Mounting the JavaScript modules in static/."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

_HERE = Path(__file__).parent
STYLE = "\n".join(path.read_text(encoding="utf-8") for path in sorted((_HERE / "styles").glob("*.css")))
_LOADER = (_HERE / "loader.js").read_text(encoding="utf-8")
_SINGLE_CLICK = (_HERE / "single_click.js").read_text(encoding="utf-8")


def add_styles() -> None:
    st.html(f"<style>{STYLE}</style>")


def ignore_second_clicks() -> None:
    st.html(f'<div class="cd-script"><script>{_SINGLE_CLICK}</script></div>', unsafe_allow_javascript=True)


def mount(module: str, key: str, data: Mapping[str, Any], on_event: Callable[[Any], None] | None = None) -> None:
    """`on_event` runs before the next rerun, with the value that the module passed to `trigger`."""

    def changed() -> None:
        if on_event is not None:
            on_event(st.session_state[key]["event"])

    # Without a shadow root, the page's style sheet applies and mouse selections work alike in every browser.
    component = st.components.v2.component("corefdesk", js=_LOADER, isolate_styles=False)
    component(key=key, data={"module": module, "data": data}, on_event_change=changed)


def route_form(
    route: str,
    submit: str | None,
    fields: Sequence[Mapping[str, str]] = (),
    hidden: Mapping[str, str] | None = None,
    then: str | None = None,
    key: str | None = None,
    done: str | None = None,
) -> None:
    """Posts to a route, shows `done` for a moment, then loads `then` or this page again.

    Without a `submit` button it posts at once.
    """
    data = {"route": route, "submit": submit, "fields": fields, "hidden": hidden, "then": then, "done": done}
    mount("form", key or f"form{route}", data)


def name_field(value: str = "") -> dict[str, str]:
    return {"label": "Name", "name": "name", "autocomplete": "username", "value": value}


def password_field(label: str = "Password", name: str = "password") -> dict[str, str]:
    return {"label": label, "name": name, "type": "password", "autocomplete": "current-password"}


def new_password_fields(label: str = "Password") -> list[dict[str, str]]:
    """It is typed twice, as a slip in a hidden field would lock its owner out."""
    fields = (password_field(label), password_field("Type it again", "repeated"))
    return [field | {"autocomplete": "new-password"} for field in fields]
