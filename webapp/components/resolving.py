"""Choosing a model, having it resolve the project's documents, and showing its chains."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from annotations.jobs.requests import find_job
from annotations.people.rights import Member
from annotations.runs import resolved_files
from annotations.runs.choices import Choice, builtin_notice, model_choices
from annotations.runs.resolve_requests import start_resolving
from core.documents import Chain, Document
from core.formats.native import chain_from_record, to_record
from core.models.names import BUILTIN, RULES
from core.predictions import without_labels
from webapp.components import address
from webapp.components.buttons import button
from webapp.components.documents import chain_marks, show_document
from webapp.components.jobs import show_jobs
from webapp.components.text import heading, notice, quiet, shortened
from webapp.navigation import link

_MENTIONS_SPELT = 12


def choose_model(member: Member, name: str = "model") -> Choice:
    """Starts at the built-in model. If that cannot be had it says so, and starts at the newest run or the rules."""
    choices = model_choices(member)
    if BUILTIN not in choices and address.get(name) == BUILTIN:
        address.put(**{name: RULES})
    default = next(choice for choice in choices if isinstance(choice, int) or choice in (BUILTIN, RULES))
    choice = address.choose("Model", name, choices, default)
    if choice == RULES and (problem := builtin_notice()):
        notice(problem, "warning")
    return choice


def show_chains(document: Document, chains: Sequence[Chain]) -> None:
    show_document(document, chain_marks(chains), len(document.text))
    lines = [
        f"{number}{f' ({chain.kind})' if chain.kind else ''}: "
        + " · ".join(shortened(span.of(document.text), 40) for span in chain.mentions[:_MENTIONS_SPELT])
        + (f" and {more} more" if (more := len(chain.mentions) - _MENTIONS_SPELT) > 0 else "")
        for number, chain in enumerate(chains, 1)
    ]
    quiet("\n".join(lines) or "No chains.")


def resolve_button(member: Member, document_ids: Callable[[], Collection[int]]) -> None:
    choice = choose_model(member)
    button("Resolve these documents", lambda: resolved_files.resolve_documents(member, choice, document_ids()))
    if not show_jobs(member, [resolved_files.KIND]) and (results := resolved_files.list_results(member)):
        link("Train", "See and download the latest result", view="resolve", result=results[0].id)


def show_model_chains(member: Member, document_id: int, document: Document) -> None:
    """Shows the chains of the runs that have answered on the document, and lets any model be asked."""
    choice = choose_model(member)
    key = f"model-chains-{document_id}-{choice}"

    def ask() -> None:
        record = to_record(without_labels(document))
        st.session_state[key] = start_resolving(member, [record | {"pairs": []}], choice)

    button("Show its chains", ask, f"ask-{key}")
    if stored := key in st.session_state and find_job(member, st.session_state[key]):
        job, result = stored
        if result:
            records = result["documents"][0]["chains"]
            show_chains(document, [chain_from_record(record, document.text) for record in records])
        elif job.is_active:
            _wait(member, job.id)
        else:
            notice(job.message, "error")
    for title, chains in resolved_files.stored_chains(member, document_id, document.text).items():
        heading(f"Run {title}")
        show_chains(document, chains)


@st.fragment(run_every=0.5)
def _wait(member: Member, job_id: int) -> None:
    stored = find_job(member, job_id)
    if stored is None or not stored[0].is_active:
        st.rerun()
    quiet(stored[0].message)
