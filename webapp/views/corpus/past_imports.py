"""The list of imports, and renaming or removing one."""

import streamlit as st

from annotations.documents.imports import Corpus, list_corpora, rename_corpus
from annotations.documents.removing import remove_corpus
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.buttons import submit
from webapp.components.erasing import deletion_form
from webapp.components.text import counted, moment, notice, table, without_flags
from webapp.navigation import anchor


def show_imports(member: Member) -> None:
    corpora = {corpus.id: corpus for corpus in list_corpora(member)}
    if not corpora:
        notice("Nothing has been imported yet.")
        return
    rows = [
        (
            anchor("Documents", c.name, **{"import": c.id}),
            f"{c.documents:,}",
            moment(c.imported),
            without_flags("\n".join(c.notes)),
        )
        for c in corpora.values()
    ]
    table(["Import", "Documents", "When", "Warnings"], rows)
    if member.can("admin"):
        titles = {key: f"{corpus.name} ({counted(corpus.documents, 'document')})" for key, corpus in corpora.items()}
        chosen = address.choose_or_none("Rename or remove", "import", titles, "Choose an import")
        if chosen is not None:
            _manage(member, corpora[chosen])


def _manage(member: Member, corpus: Corpus) -> None:
    def rename() -> None:
        rename_corpus(member, corpus.id, st.session_state[f"import-name-{corpus.id}"])

    def remove() -> str:
        removed = remove_corpus(member, corpus.id)
        address.put(**{"import": None})
        return f"Removed {corpus.name}, with {counted(removed, 'document')}."

    left, right = st.columns(2)
    with left.form(f"rename-{corpus.id}"):
        st.text_input("Name", corpus.name, key=f"import-name-{corpus.id}")
        submit("Rename", rename, f"rename-import-{corpus.id}", "The import is renamed.")
    with right:
        deletion_form(corpus.documents, remove, f"import-{corpus.id}")
