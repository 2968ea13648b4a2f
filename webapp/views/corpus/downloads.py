"""Choosing an export, and the link that downloads it."""

from collections.abc import Callable

import streamlit as st

from annotations.documents.exports import Contents, Download, prepare_download
from annotations.documents.imports import list_corpora
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.documents import SPLITS
from core.formats.writing import writable_formats
from webapp.components import address
from webapp.components.held_back import show_held_back
from webapp.components.text import notice, safe, shown_errors


def show_export(member: Member) -> None:
    if not list_corpora(member):
        notice("There is nothing to export until you have imported documents.")
        return
    choices = {"gold": "Gold labels"}
    for run in list_runs(member):
        choices[f"run-{run.id}"] = f"Predictions of run {run.title}"
        choices[f"key-{run.id}"] = f"Gold labels for scoring run {run.title}"
    first, second, third = st.columns([2, 1, 2])
    with first:
        kind, _, number = address.choose("What", "what", choices).partition("-")
    with second:
        split = address.choose_or_none("Split", "split", SPLITS)
    with third:
        format = address.choose("As", "format", format_titles())
    if kind != "run":
        show_held_back(member)
    judgements = st.checkbox("With every annotator's labels and every decision", disabled=kind == "run")
    unlabelled = st.checkbox("With the documents that nobody has labelled", disabled=kind != "gold")
    run_id, scored_by = (int(number) if kind == wanted else None for wanted in ("run", "key"))
    contents = Contents(judgements, unlabelled, run_id, split=split, scored_by=scored_by)
    download_button(member, lambda: prepare_download(member, format, contents))


def format_titles() -> dict[str, str]:
    return {format.name: format.title for format in writable_formats()}


def download_button(member: Member, prepare: Callable[[], Download]) -> None:
    """The link lasts until anything on the page changes, so it never stands beside choices that it does not match."""
    if st.button("Prepare the file", type="primary"):
        with shown_errors():
            with st.spinner("Writing the file"):
                download = prepare()
            if download.left_out:
                notice("\n".join(["Left out, because the format cannot hold them:", *download.left_out]), "warning")
            target = f"/api/projects/{member.project_id}/downloads/{download.token}"
            st.html(f'<a class="cd-button" href="{target}" download>Download {safe(download.name)}</a>')
