"""A document's own page: its gold, each person's labels, the model's chains and its history."""

import streamlit as st

from annotations.campaigns.aside import FLAG_REASONS
from annotations.campaigns.suggestions import model_view
from annotations.documents.dossier import Dossier, read_dossier
from annotations.documents.listing import STATES, Listed
from annotations.documents.search import own_columns
from annotations.labelling.held_back import REASONS
from annotations.people.rights import Member
from core.labels.links import partial_chains
from webapp.components import address
from webapp.components.resolving import show_model_chains
from webapp.components.text import Tone, counted, heading, moment, notice, quiet, shortened, table
from webapp.navigation import link
from webapp.views.corpus.document_rows import back_to_list, tag
from webapp.views.corpus.labellings import show_chains, show_labelling, show_pairs
from webapp.views.corpus.selection import choose_action

_TONES: dict[str, Tone] = {"gold": "success", "held-back": "warning"}
_PEOPLE_NAMED = 4
_SOURCES = {"imported": "imported", "adjudicated": "decided", "unanimous": "undisputed"}


def render(member: Member, name: str) -> None:
    if (dossier := read_dossier(member, name)) is None:
        raise address.UnknownAddressError("document", name)
    back_to_list()
    heading(name)
    st.html(f'<div class="cd-chips">{"".join(map(tag, tags(dossier.listed)))}</div>')
    facts = {"import": dossier.corpus, "round": dossier.round} | own_columns(dossier.case.document)
    quiet("  ·  ".join(f"{title}: {shortened(value, 120)}" for title, value in facts.items() if value))
    for flag in dossier.flags:
        notice(f"{flag.person} flagged it: {FLAG_REASONS[flag.reason]}. {flag.note}".strip(), "warning")
    views = {"Gold": _gold, "Each person": _people, "Model": _model, "History": _history, "Actions": _actions}
    views[address.view(views)](member, dossier)


def tags(document: Listed) -> list[str]:
    shown = [tag(STATES[document.state], _TONES.get(document.state)), document.domain, document.split]
    if document.is_queued:
        shown.append(STATES["queued"])
    if document.disagreement:
        shown.append(counted(document.disagreement, "difference"))
    if document.doubt is not None:
        shown.append(f"Doubt {document.doubt:.2f}")
    if document.people:
        few = len(document.people) <= _PEOPLE_NAMED
        shown.append(", ".join(document.people) if few else f"{len(document.people)} people")
    return shown + [tag(f"Flagged: {FLAG_REASONS[reason]}", "error") for reason in document.flags]


def _gold(member: Member, dossier: Dossier) -> None:
    gold, document = dossier.gold, dossier.case.document
    labelled = {spans: state for spans, state in gold.pairs.items() if state.label is not None}
    if dossier.listed.held_back:
        which = "Some of its" if labelled or gold.chains is not None else "Its"
        notice(f"{which} labels are held back from gold: {REASONS[dossier.listed.held_back]}.", "warning")
    if gold.chains is not None:
        quiet(f"Gold chains ({_SOURCES.get(gold.chain_status, gold.chain_status)})")
    elif labelled:
        quiet("Only pairs are gold so far. The chains below are what the positive pairs give, and may be incomplete.")
    else:
        quiet("It has no gold labels yet.")
    linked = [spans for spans, state in labelled.items() if state.label]
    show_chains(document, partial_chains(linked) if gold.chains is None else gold.chains)
    rows = [(spans, ("yes" if s.label else "no", _SOURCES.get(s.status, s.status))) for spans, s in labelled.items()]
    show_pairs(document, ["Gold", "Source"], rows)
    link("Adjudicate", "Decide or edit its gold", document=dossier.listed.id)


def _people(member: Member, dossier: Dossier) -> None:
    labellings = list(dossier.case.labellings.values())
    if not labellings:
        notice("Nobody has labelled it here.")
    for start in range(0, len(labellings), 2):
        for column, labelling in zip(st.columns(min(2, len(labellings))), labellings[start : start + 2], strict=False):
            with column:
                heading(labelling.annotator + (" (as a check item)" if labelling.check else ""))
                show_labelling(dossier.case.document, labelling)


def _model(member: Member, dossier: Dossier) -> None:
    if (read := model_view(member, dossier.listed.id)) is not None:
        quiet(f"What {read.source} suggests. Its doubt is {read.doubt:.2f}, on a scale from 0 (sure of all) to 1.")
        show_chains(dossier.case.document, read.chains)
    show_model_chains(member, dossier.listed.id, dossier.case.document)


def _history(member: Member, dossier: Dossier) -> None:
    table(["When", "Who", "What", "Reason or note"], [(moment(time), *rest) for time, *rest in dossier.history])


def _actions(member: Member, dossier: Dossier) -> None:
    if action := choose_action(member):
        action(member, [dossier.listed.id], f"one-{dossier.listed.id}")
