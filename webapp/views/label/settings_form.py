"""A form over some of the campaign's settings. It saves only what was changed in it, so two admins undo nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from annotations.campaigns.campaign import Campaign, change_campaign
from annotations.people.rights import Member
from webapp.components.buttons import submit

_Changes = Callable[[Any], dict[str, Any]]


class SettingsForm:
    """Use it inside `st.form`."""

    def __init__(self, member: Member, campaign: Campaign) -> None:
        self._member, self._campaign = member, campaign
        self._fields: dict[str, tuple[Any, _Changes]] = {}

    def field(self, name: str, shown: Any = None, changes: _Changes | None = None) -> dict[str, Any]:
        """Gives a widget's arguments. It starts afresh whenever the saved setting has changed.

        A widget whose value is not the setting itself gives what is `shown`, and the `changes` for another value.
        """
        shown = getattr(self._campaign, name) if changes is None else shown
        key = f"setting-{name}-{self._member.project_id}-{hash(shown)}"
        self._fields[key] = shown, changes or (lambda value: {name: value})
        st.session_state.setdefault(key, shown)
        return {"key": key}

    def percentage(self, name: str) -> dict[str, Any]:
        shown = round(100 * getattr(self._campaign, name))
        return self.field(name, shown, lambda value: {name: value / 100}) | {
            "min_value": 0,
            "max_value": 100,
            "step": 5,
        }

    def save(self, label: str, then: Callable[[Campaign], str | None] = lambda _: None) -> None:
        """`then` follows the change, and may give the words for success."""

        def do() -> str:
            changed: dict[str, Any] = {}
            for key, (shown, changes) in self._fields.items():
                if st.session_state[key] != shown:
                    changed |= changes(st.session_state[key])
            return then(change_campaign(self._member, **changed)) or "Saved."

        submit(label, do, type="primary")
