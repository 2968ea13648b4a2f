"""Adding to a domain's knowledge, and undoing what people changed."""

import streamlit as st

from annotations import knowledge
from annotations.people.rights import Member
from core.knowledge.curation import Edit, typed_edit
from webapp.components import address
from webapp.components.buttons import button, submit
from webapp.components.text import counted, heading, notice, quiet

_RELATIONS = {"kind": "is a kind of", "add": "goes with"}
_SENTENCES = {
    "kind": "“{word}” is a kind of “{phrase}”.",
    "add": "“{word}” goes with “{phrase}”.",
    "pin": "“{phrase}” is pinned for “{word}”.",
    "block": "“{phrase}” is blocked for “{word}”.",
}
_PER_PAGE = 25


def edit_sentence(edit: Edit) -> str:
    return _SENTENCES[edit.action].format(word=edit.word, phrase=edit.phrase)


def add_edit(member: Member, domain: str, word: str) -> None:
    state, word_key = st.session_state, f"edit-word-{word}"

    def add() -> str:
        edit = typed_edit(domain, state[word_key], state["edit-phrase"], state["edit-relation"])
        knowledge.save_edit(member, edit)
        state["edit-phrase"] = ""
        address.put(mention=edit.word, phrase=None)
        return f"Added: {edit_sentence(edit)}"

    heading("Add what you know")
    quiet(
        "For example, that a product's name is a kind of clock. It counts in this project's suggestions and new runs."
    )
    with st.form("add-phrase", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Word", word, key=word_key, placeholder="Moonbeam")
        st.selectbox("Link", _RELATIONS, format_func=_RELATIONS.__getitem__, key="edit-relation", width=160)
        st.text_input("Phrase", key="edit-phrase", placeholder="clock")
        submit("Add", add)


def show_edits(member: Member, domain: str) -> None:
    edits = [edit for edit in reversed(knowledge.list_edits(member)) if edit.domain == domain]
    if not edits:
        notice("Nobody has pinned, blocked or added a phrase in this domain.")
        return
    heading(f"{counted(len(edits), 'edit')}, newest first")
    if len(edits) > _PER_PAGE:
        wanted = address.text("Find an edit", "q").casefold()
        edits = [edit for edit in edits if wanted in edit_sentence(edit).casefold()]
        quiet(f"Up to {_PER_PAGE} are shown.")
    for edit in edits[:_PER_PAGE]:
        with st.container(horizontal=True, vertical_alignment="center"):
            undo_button(member, edit)
            st.text(edit_sentence(edit))


def undo_button(member: Member, edit: Edit) -> None:
    def undo() -> None:
        knowledge.undo_edit(member, edit)
        if edit.action != "block":  # The phrase may be gone with its edit.
            address.put(phrase=None)

    button("Undo", undo, f"undo-{edit}", f"Undone: {edit_sentence(edit)}")
