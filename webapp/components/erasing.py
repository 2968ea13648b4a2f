"""The forms that delete documents, or a person's data, for good."""

from collections.abc import Callable

import streamlit as st

from annotations.erasing import WHAT_STAYS, erase_documents, erase_person
from annotations.people.rights import Member
from core.errors import InputError
from webapp.components.text import action, quiet


def documents_form(member: Member) -> None:
    def erase() -> None:
        _require_ticked("documents")
        erase_documents(member, [*filter(None, map(str.strip, st.session_state["erased-ids"].split("\n")))])
        st.session_state["erased-ids"] = ""

    with st.form("erase-documents"):
        st.text_area("Ids of the documents to delete, one a line", key="erased-ids")
        quiet(
            "Their labels, decisions and predictions go with them, and so does every copy in snapshots, uploads and "
            f"prepared downloads. Mined knowledge and opinions that quote them must be made again.\n{WHAT_STAYS}"
        )
        _confirmation("documents", "Delete the documents for good", action(erase, "The documents are deleted."))


def person_form(member: Member, names: list[str]) -> None:
    def erase() -> None:
        _require_ticked("person")
        erase_person(member.person, st.session_state["erased-name"] or "")

    with st.expander("Delete a person's data"), st.form("erase-person", border=False):
        st.selectbox("Whose", names, None, key="erased-name")
        quiet(
            "Their account, labels, notes and decisions go, in every project. Gold is derived again without them, and "
            f"their documents return to the queue. Snapshots keep the gold of their day, without names.\n{WHAT_STAYS}"
        )
        _confirmation("person", "Delete the person for good", action(erase, "The person's data is deleted."))


def _confirmation(what: str, label: str, erase: Callable[[], None]) -> None:
    st.checkbox("I know that this cannot be undone", key=f"sure-{what}")
    st.form_submit_button(label, on_click=erase)


def _require_ticked(what: str) -> None:
    is_sure, st.session_state[f"sure-{what}"] = st.session_state[f"sure-{what}"], False
    if not is_sure:
        raise InputError("Nothing was deleted. Tick the box to confirm.")
