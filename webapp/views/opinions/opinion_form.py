"""Choosing the reviews to find opinions in, and what resolves their pronouns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from annotations import surveys
from annotations.documents import imports
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.formats.io.options import ReadOptions
from core.formats.reading import Preview
from core.opinions.products import product_column
from webapp.components.text import action, notice, shortened, table

_UPLOAD, _STORED = "Upload a file", "Already in this project"
_PREVIEWED = 3

_Start = Callable[[int | None], object]


def opinion_form(member: Member) -> None:
    corpora = imports.list_corpora(member)
    sources = [_UPLOAD] * member.can("admin") + [_STORED] * bool(corpora)
    if not sources:
        notice("This project has no documents yet, and only an admin can upload them.")
        return
    source = st.radio("Reviews", sources, horizontal=True) if len(sources) > 1 else sources[0]
    start = _upload(member) if source == _UPLOAD else _stored(member, corpora)
    if start:
        runs: dict[int | None, str] = {run.id: f"Run {run.title}" for run in list_runs(member) if run.can_predict}
        runs[None] = "The rule-based resolver"
        run_id = st.selectbox("Resolve pronouns with", runs, format_func=runs.__getitem__, disabled=len(runs) == 1)
        st.button("Find opinions", type="primary", on_click=action(partial(start, run_id)))


def _stored(member: Member, corpora: list[imports.Corpus]) -> _Start:
    titles: dict[int | None, str] = {None: f"All ({sum(corpus.documents for corpus in corpora):,})"}
    titles |= {corpus.id: f"{shortened(corpus.name)} ({corpus.documents:,})" for corpus in corpora}
    corpus_id = st.selectbox("Documents", titles, format_func=titles.__getitem__)
    return partial(surveys.start_on_documents, member, corpus_id)


def _upload(member: Member) -> _Start | None:
    round_ = st.session_state.setdefault("opinion-uploads", 0)  # A new key empties the widget after an upload.
    label = "Reviews as CSV, a spreadsheet, JSON or text"
    uploads = st.file_uploader(label, accept_multiple_files=True, key=f"reviews-{round_}")
    if not uploads:
        return None
    options, column = ReadOptions(), None
    preview = imports.preview_upload(member, uploads[0], options)
    first, second, third = st.columns(3)
    if preview.columns:
        choice = partial(_column, preview, uploads[0].file_id)
        with first:
            text = choice("Text column", preview.roles.get("text"))
        with second:
            column = choice("Product column", product_column(preview.columns)) or ""
        # A column that plays another role is not kept with the document.
        freed = {role: None for role, name in preview.roles.items() if name and name == column}
        options = ReadOptions(columns=freed | {"text": text})
        preview = imports.preview_upload(member, uploads[0], options)
    kind = third.text_input("Kind of product (optional)", placeholder="such as camera")
    if preview.error:
        notice(preview.error, "error")
        return None
    table(["The first reviews"], [[shortened(document.text, 250)] for document in preview.documents[:_PREVIEWED]])
    skip = st.checkbox("Skip bad rows", help="Otherwise one stops the import, and nothing is read.")
    options = replace(options, domain=kind.strip() or None, skip_bad_rows=skip)

    def start(run_id: int | None) -> None:
        if st.session_state["opinion-uploads"] == round_:
            surveys.start_on_upload(member, uploads, options, column, run_id)
            st.session_state["opinion-uploads"] += 1

    return start


def _column(preview: Preview, file_id: str, label: str, guess: str | None) -> str | None:
    choices = [None, *preview.columns]
    return st.selectbox(label, choices, choices.index(guess), lambda name: name or "(none)", f"{label}-{file_id}")
