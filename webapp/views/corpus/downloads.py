"""Choosing an export, and the link that downloads it."""

import streamlit as st

from annotations.documents.exports import Contents, prepare_download
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.formats.writing import writable_formats
from webapp.components.text import notice, shown_errors


def export_form(member: Member) -> None:
    runs = {None: "Gold labels"} | {run.id: f"Predictions of run {run.title}" for run in list_runs(member)}
    titles = {found.name: found.title for found in writable_formats()}
    first, second = st.columns(2)
    run = first.selectbox("What", runs, format_func=runs.__getitem__)
    name = second.selectbox("As", titles, format_func=titles.__getitem__)
    judgements = st.checkbox("With every annotator's labels and every decision", disabled=run is not None)
    unlabelled = st.checkbox("With the documents that nobody has labelled", disabled=run is not None)
    if st.button("Prepare the file", type="primary"):
        with shown_errors():
            with st.spinner("Writing the file"):
                download = prepare_download(member, name, Contents(judgements, unlabelled, run))
            if download.left_out:
                notice("\n".join(["Left out, because the format cannot hold them:", *download.left_out]), "warning")
            address = f"/api/projects/{member.project_id}/downloads/{download.token}"
            st.html(f'<a class="cd-button" href="{address}" download>Download {download.name}</a>')
