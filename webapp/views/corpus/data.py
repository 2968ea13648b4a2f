"""Data: import documents, manage the imports, and export labels."""

import streamlit as st

from annotations.documents import imports
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.buttons import submit
from webapp.components.jobs import show_jobs
from webapp.components.text import quiet
from webapp.views.corpus.downloads import show_export
from webapp.views.corpus.import_form import show_import
from webapp.views.corpus.past_imports import show_imports


def render(member: Member) -> None:
    views = {"Past imports": show_imports, "Export": show_export}
    if member.can("admin"):
        views = {"Import": show_import} | views | {"Another system's predictions": _import_run}
    views[address.view(views, resets=("import", "what", "split"))](member)


def _import_run(member: Member) -> None:
    def start() -> None:
        imports.start_run_import(member, st.session_state["run-files"], st.session_state["run-name"])

    quiet(
        "Upload the chains or labelled pairs that another system gave this project's documents, in any corpus format. "
        "They become a run, which you can analyse and compare like a model that was trained here."
    )
    with st.form("run-import"):
        st.file_uploader("Predictions", accept_multiple_files=True, key="run-files")
        st.text_input("Name of the run", key="run-name")
        submit("Import the predictions", start)
    show_jobs(member, ("import_run",))
