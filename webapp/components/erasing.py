"""The forms that delete documents, or a person's data, for good."""

from collections.abc import Callable

import streamlit as st

from annotations.erasing import WHAT_STAYS, erase_person
from annotations.people.rights import Member
from core.errors import InputError
from webapp.components.buttons import submit
from webapp.components.text import counted, quiet


def deletion_form(documents: int, erase: Callable[[], str], subject: str) -> None:
    """`subject` names the documents, so that a tick never carries over to others."""
    with st.form(f"erase-{subject}"):
        quiet(
            "Their labels, decisions and predictions go with them, and so does every copy in releases, snapshots, "
            "uploads and prepared downloads. Mined knowledge and opinions that quote them must be made again.\n"
            + WHAT_STAYS
        )
        _confirmation(subject, f"Delete {counted(documents, 'document')} for good", erase)


def person_form(member: Member, names: list[str]) -> None:
    def erase() -> str:
        erase_person(member.person, st.session_state["erased-name"] or "")
        return "The person's data is deleted."

    with st.expander("Delete a person's data"), st.form("erase-person", border=False):
        st.selectbox("Whose", names, None, key="erased-name")
        quiet(
            "Their account, labels, notes and decisions go, in every project. Gold is derived again without them, and "
            "their documents return to the queue. Releases and snapshots keep the gold of their day, without names.\n"
            + WHAT_STAYS
        )
        _confirmation("person", "Delete the person for good", erase)


def _confirmation(subject: str, label: str, erase: Callable[[], str]) -> None:
    def confirmed() -> str:
        is_sure, st.session_state[f"sure-{subject}"] = st.session_state[f"sure-{subject}"], False
        if not is_sure:
            raise InputError("Nothing was deleted. Tick the box to confirm.")
        return erase()

    st.checkbox("I know that this cannot be undone", key=f"sure-{subject}")
    submit(label, confirmed, f"delete-{subject}")
