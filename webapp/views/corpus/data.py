"""Data: import documents, and export labels."""

from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from annotations.documents import imports
from annotations.people.rights import Member
from core.formats.io.columns import PAIR_ROLES, ROLES
from core.formats.reading import Preview, ReadOptions, all_formats
from webapp.components.erasing import documents_form
from webapp.components.jobs import show_jobs
from webapp.components.text import action, moment, notice, quiet, shortened, shown_errors, table
from webapp.views.corpus.downloads import export_form

_PREVIEWED = 5
_FORMATS = (
    "The format is found from the content: CSV, TSV, xlsx, JSON and JSON Lines, plain text, CoNLL-2012, CorefUD, "
    "e2e-coref, WebAnno, GAP, and exports of Twitter, Mastodon, Bluesky and Reddit. Zips and gzip work too."
)


def render(member: Member) -> None:
    show_jobs(member, ("import", "import_run"))
    bring, take, predictions, erase = st.tabs(["Import", "Export", "Another system's predictions", "Delete"])
    corpora, is_admin = imports.list_corpora(member), member.can("admin")
    with bring:
        with shown_errors():
            _import(member) if is_admin else notice("Only an admin can import.")
        if corpora:
            rows = [
                (corpus.name, f"{corpus.documents:,}", moment(corpus.imported), "\n".join(corpus.notes))
                for corpus in corpora
            ]
            table(["Imported", "Documents", "When", "Warnings"], rows)
    with take:
        export_form(member) if corpora else notice("There is nothing to export until you have imported documents.")
    with predictions:
        _import_run(member) if is_admin else notice("Only an admin can import.")
    with erase:
        documents_form(member) if is_admin else notice("Only an admin can delete documents.")


def _import(member: Member) -> None:
    round_ = st.session_state.setdefault("uploads", 0)  # A new key empties the widgets after an import.
    uploads = st.file_uploader("Reviews, threads or a corpus", accept_multiple_files=True, key=f"files-{round_}")
    if not uploads:
        quiet(_FORMATS)
        return
    options, splits = _options(round_)
    preview = imports.preview_upload(member, uploads[0], options)
    if preview.columns:
        options = replace(options, columns=_columns(preview, uploads[0]))
        preview = imports.preview_upload(member, uploads[0], options) if options.columns else preview
    _show_preview(uploads[0].name, preview)
    options = replace(
        options,
        skip_bad_rows=st.checkbox("Skip bad rows", help="Otherwise one stops the import, and nothing is imported."),
    )
    for_labelling = st.checkbox(
        "Queue unlabelled documents for annotators", True, help="Otherwise they only feed knowledge mining."
    )

    def start() -> None:
        if st.session_state["uploads"] == round_:
            imports.start_import(member, uploads, options, splits, for_labelling)
            st.session_state["uploads"] += 1

    st.button("Import", type="primary", on_click=action(start), disabled=preview.error is not None)


def _options(round_: int) -> tuple[ReadOptions, UploadedFile | None]:
    domain = st.text_input("Domain of documents that name none", key=f"domain-{round_}", placeholder="such as camera")
    with st.expander("Format, encoding, genre and splits"):
        titles = {found.name: found.title for found in all_formats()}
        first, second, third = st.columns(3)
        name = first.selectbox("Format", titles, None, titles.__getitem__, f"format-{round_}", placeholder="Detect")
        encoding = second.text_input("Encoding", key=f"encoding-{round_}", placeholder="Detect")
        genre = third.text_input("Genre of documents that name none", key=f"genre-{round_}")
        splits = st.file_uploader("A table of document ids with their splits", key=f"splits-{round_}")
    return ReadOptions(name, {}, domain.strip() or None, genre.strip() or None, None, encoding.strip() or None), splits


def _columns(preview: Preview, upload: UploadedFile) -> dict[str, str | None]:
    """Shows the guess for each role, and returns the ones that the user changed."""
    chosen: dict[str, str | None] = {}
    has_pairs = any(preview.roles.get(role) for role in PAIR_ROLES)
    main, pairs = st.container(), st.expander("Columns of a table of pairs", expanded=has_pairs)
    for place, roles in ((main, [role for role in ROLES if role not in PAIR_ROLES]), (pairs, PAIR_ROLES)):
        cells = place.columns(4)
        for number, role in enumerate(roles):
            choices = [None, *preview.columns]
            chosen[role] = cells[number % 4].selectbox(
                f"{role.replace('_', ' ').capitalize()} column",
                choices,
                choices.index(preview.roles.get(role)),
                lambda column: "(none)" if column is None else column,
                f"{role}-{upload.file_id}-{preview.columns}",
            )
    return {role: column for role, column in chosen.items() if column != preview.roles.get(role)}


def _show_preview(name: str, preview: Preview) -> None:
    quiet(f"{name} is read as: {preview.title}")
    if preview.error:
        notice(preview.error, "error")
    if problems := [*map(str, preview.report.bad_rows[:_PREVIEWED]), *preview.report.warnings]:
        notice("\n".join(problems), "warning")
    rows = [
        (d.id, d.domain or "", d.split or "", shortened(d.text, 200), len(d.turns), len(d.chains or ()), len(d.pairs))
        for d in preview.documents[:_PREVIEWED]
    ]
    if rows:
        table(["Id", "Domain", "Split", "Text", "Turns", "Chains", "Pairs"], rows)


def _import_run(member: Member) -> None:
    quiet("Chains or labelled pairs for this project's documents, in any corpus format. They become a run.")
    with st.form("run-import"):
        st.file_uploader("Predictions", accept_multiple_files=True, key="run-files")
        st.text_input("Name of the run", key="run-name")
        start = action(
            lambda: imports.start_run_import(member, st.session_state["run-files"], st.session_state["run-name"])
        )
        st.form_submit_button("Import the predictions", on_click=start)
