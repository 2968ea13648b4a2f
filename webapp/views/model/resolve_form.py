"""Resolving a new file or the project's documents with any model, and downloading the result."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import streamlit as st

from annotations.documents.imports import list_corpora
from annotations.people.rights import Member
from annotations.runs import resolved_files
from annotations.runs.choices import Choice
from core.documents import SPLITS
from webapp.components import address
from webapp.components.buttons import button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.resolving import choose_model, show_chains
from webapp.components.text import counted, heading, moment, quiet
from webapp.navigation import link
from webapp.views.corpus.downloads import download_button, format_titles

_PREVIEWED = 3
# What starts the job, given whether to keep singletons, and whether there is anything to resolve yet.
_Start = tuple[Callable[[bool], object], bool]


def show_resolve_form(member: Member) -> None:
    form, results = st.columns([2, 3], gap="large")
    with form:
        choice = choose_model(member)
        source = address.view(["A new file", "The project's documents"], "source")
        start, is_ready = _file_form(member, choice) if source == "A new file" else _documents_form(member, choice)
        singletons = st.checkbox(
            "Keep what is mentioned only once", help="If the model finds such mentions.", wrap=True
        )

        def resolve() -> None:
            start(singletons)
            address.put(result=None)

        button_after_fields("Resolve", resolve, type="primary", disabled=not is_ready)
        show_jobs(member, [resolved_files.KIND])
    with results:
        _show_results(member)


def _file_form(member: Member, choice: Choice) -> _Start:
    uploads = st.file_uploader("Reviews or threads, in any format", accept_multiple_files=True)
    quiet("They do not join the project.")
    with st.expander("How to read them"):
        column = st.text_input("Column with the text", placeholder="Detected").strip()
        domain = st.text_input("Domain", help="For documents that name none. It chooses the knowledge.").strip()
    start = partial(resolved_files.resolve_uploads, member, choice, uploads, domain=domain or None, text_column=column)
    return start, bool(uploads)


def _documents_form(member: Member, choice: Choice) -> _Start:
    corpus = address.choose_or_none("Import", "import", {corpus.id: corpus.name for corpus in list_corpora(member)})
    ids = resolved_files.documents_of(member, corpus, address.choose_or_none("Split", "split", SPLITS))
    quiet(f"{counted(len(ids), 'document')}. Their labels are neither read nor changed.")
    link("Documents", "Choose by a search or a filter")
    return partial(resolved_files.resolve_documents, member, choice, ids), bool(ids)


def _show_results(member: Member) -> None:
    results = {result.id: result for result in resolved_files.list_results(member)}
    if not results and address.get("result") is None:
        quiet(f"Results appear here. The newest {resolved_files.KEPT_RESULTS} are kept.")
        return
    titles = {key: f"{moment(result.created)}: {result.source}, by {result.model}" for key, result in results.items()}
    result = results[address.choose_or_none("Result", "result", titles, "The newest") or max(results)]
    quiet(f"{counted(result.chains, 'chain')} in {counted(result.documents, 'document')}. {titles[result.id]}.")
    format = address.choose("As", "format", format_titles())
    download_button(member, partial(resolved_files.download_result, member, result.id, format))
    for document in islice(resolved_files.result_documents(member, result.id), _PREVIEWED):
        heading(document.id)
        show_chains(document, document.chains or ())
