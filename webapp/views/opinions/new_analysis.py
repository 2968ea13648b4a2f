"""Choosing the reviews to find opinions in, and the model that reads them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from annotations.documents import imports
from annotations.people.rights import Member
from annotations.runs.choices import Choice, builtin_notice, model_choices
from annotations.surveys.requests import Choices, start_on_documents, start_on_upload, stored_columns
from annotations.surveys.stored import Survey
from core.formats.io.columns import find_column
from core.formats.io.options import ReadOptions
from core.opinions.products import product_column
from webapp.components import address
from webapp.components.buttons import button_after_fields
from webapp.components.text import counted, notice, shortened, table

AWAITED = "awaited-opinions"

_UPLOAD, _STORED = "Upload a file", "Already in this project"
_PREVIEWED = 3

# What starts the job, given the model and the choices, and the choices that were made so far.
_Start = tuple[Callable[[Choice, Choices], int], Choices]


def new_analysis_form(member: Member, earlier: list[Survey]) -> None:
    corpora = imports.list_corpora(member)
    sources = [title for title, usable in ((_UPLOAD, member.can("admin")), (_STORED, corpora)) if usable]
    if not sources:
        notice("This project has no documents yet, and only an admin can upload them.")
        return
    source = address.view(sources, "source") if len(sources) > 1 else sources[0]
    if not (chosen := _upload(member) if source == _UPLOAD else _stored(member, corpora, earlier)):
        return
    (start, choices), models = chosen, model_choices(member)
    first, second = st.columns(2)
    name = first.text_input("Name of this analysis (optional)", key=f"analysis-name-{len(earlier)}")
    model = second.selectbox("Model", models, format_func=models.__getitem__)
    if missing := builtin_notice():
        notice(missing, "warning")

    def find() -> None:
        st.session_state[AWAITED] = start(model, replace(choices, name=name))

    button_after_fields("Find opinions", find, type="primary")


def _stored(member: Member, corpora: list[imports.Corpus], earlier: list[Survey]) -> _Start:
    """The choices of the last analysis of the same documents are offered again."""
    titles: dict[int | None, str] = {None: f"All ({sum(corpus.documents for corpus in corpora):,})"}
    titles |= {corpus.id: f"{shortened(corpus.name)} ({counted(corpus.documents, 'document')})" for corpus in corpora}
    first, second, third = st.columns(3)
    corpus_id = first.selectbox("Documents", titles, format_func=titles.__getitem__)
    source = next((corpus.name for corpus in corpora if corpus.id == corpus_id), "all the project's documents")
    last, columns = next((one for one in earlier if one.source == source), None), stored_columns(member, corpus_id)
    wanted = last.product_column if last else None
    with second:
        guess = product_column(columns) if wanted is None else find_column(columns, wanted, f"{wanted} column")
        column = _column(columns, f"stored-{corpus_id}", "Product column", guess)
    with third:
        kind = _kind(f"stored-{corpus_id}", last.kind if last else None)
    # Imports may spell the usual column differently, so a guess that was left alone is made again for each document.
    choices = Choices(None if wanted is None and column == guess else column or "", kind)
    return partial(start_on_documents, member, corpus_id), choices


def _upload(member: Member) -> _Start | None:
    turn = st.session_state.setdefault("opinion-uploads", 0)  # A new key empties the widget after an upload.
    label = "Reviews as CSV, a spreadsheet, JSON or text"
    uploads = st.file_uploader(label, accept_multiple_files=True, key=f"reviews-{turn}")
    if not uploads:
        return None
    options, column, key = ReadOptions(decode_markup=True), None, uploads[0].file_id
    preview = imports.preview_upload(member, uploads[0], options)
    first, second, third = st.columns(3)
    if preview.columns:
        with first:
            text = _column([*preview.columns], key, "Text column", preview.roles.get("text"))
        with second:
            column = _column([*preview.columns], key, "Product column", product_column(preview.columns)) or ""
        # A column that plays another role is not kept with the document.
        freed = {role: None for role, name in preview.roles.items() if name and name == column}
        if freed or text != preview.roles.get("text"):
            options = replace(options, columns=freed | {"text": text})
            preview = imports.preview_upload(member, uploads[0], options)
    with third:
        kind = _kind(key, None)
    if preview.error:
        notice(preview.error, "error")
        return None
    table(["The first reviews"], [[shortened(document.text, 250)] for document in preview.documents[:_PREVIEWED]])
    skip = st.checkbox("Skip bad rows", help="Otherwise a row that cannot be read stops the analysis.")

    def start(model: Choice, choices: Choices) -> int:
        job = start_on_upload(member, uploads, replace(options, domain=kind, skip_bad_rows=skip), model, choices)
        st.session_state["opinion-uploads"] += 1
        return job

    return start, Choices(column, kind)


def _column(columns: list[str], key: str, label: str, guess: str | None) -> str | None:
    choices = [None, *columns]
    return st.selectbox(label, choices, choices.index(guess), lambda name: name or "(none)", f"{label}-{key}")


def _kind(key: str, value: str | None) -> str | None:
    label = "Kind of product (optional)"
    return st.text_input(label, value or "", key=f"kind-{key}", placeholder="such as camera").strip() or None
