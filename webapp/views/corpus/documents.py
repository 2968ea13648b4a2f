"""Documents: find the project's documents, open one, or act on several."""

import streamlit as st

from annotations.campaigns.aside import FLAG_REASONS
from annotations.campaigns.rounds import list_rounds
from annotations.documents import listing
from annotations.people.rights import Member
from core.documents import SPLITS
from webapp.components import address
from webapp.components.text import notice, quiet
from webapp.navigation import empty_state
from webapp.views.corpus import annotators_documents, one_document
from webapp.views.corpus.document_rows import SEARCH_HELP, document_row, one_page, pager
from webapp.views.corpus.selection import Selection, choose_action

_FILTERS = ("import", "domain", "split", "state", "annotator", "flag", "round", "column", "value")
_RESETS = ("page",)


def render(member: Member) -> None:
    if not member.can("adjudicator"):
        annotators_documents.render(member)
    elif name := address.get("document"):
        one_document.render(member, name)
    elif (choices := listing.filter_choices(member)).domains:
        _show_list(member, choices)
    else:
        empty_state("This project has no documents yet.", go_to="Data")


def _show_list(member: Member, choices: listing.FilterChoices) -> None:
    search, order = st.columns([3, 1])
    with search:
        query = address.text("Search", "q", _RESETS, placeholder="Words of the text, or an id", help=SEARCH_HELP)
    with order:
        sort = address.choose_or_none("Sort by", "sort", listing.SORTS, listing.SORTS["imported"], _RESETS)
    filters = _filters(member, choices, query)
    ids = listing.find_documents(member, filters, sort or "imported")
    selection = Selection(member, filters, ids)
    _show_selection(member, selection, len(ids), filters != listing.Filters())
    listed = listing.describe_documents(member, one_page(ids))
    if sort == "doubt" and listed and listed[-1].doubt is None:
        quiet("Documents that no model has read come last. Select them and choose “Measure the doubt”.")
    with st.container(key="documents", gap=None):
        for document in listed:
            with st.container(horizontal=True, gap="xsmall", key=f"listed-{document.id}"):
                selection.tick(document.id, document.name)
                document_row(document.name, document.text, query, one_document.tags(document))
    pager(len(ids))


def _show_selection(member: Member, selection: Selection, matching: int, is_filtered: bool) -> None:
    """Nothing here grows when a document is ticked, so that the list stays where the pointer is."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if matching:
            selection.tick_all(f"Select all {matching:,} documents" if matching > 1 else "Select the 1 document")
        if is_filtered:
            st.button("Clear the search and filters", type="tertiary", on_click=_clear)
        st.space("stretch")
        st.text(f"{len(selection.ids):,} selected")
        action = choose_action(member)
    with st.container(border=bool(action and matching)):
        if not matching:
            notice("No document matches.")
        elif action and selection.ids:
            action(member, selection.ids, selection.key)
        elif action:
            quiet("Tick the documents to act on.")


def _filters(member: Member, choices: listing.FilterChoices, query: str) -> listing.Filters:
    rounds = {round_.id: round_.name for round_ in list_rounds(member)}
    flags = {listing.ANY_FLAG: "Any flag"} | FLAG_REASONS
    choose = address.choose_or_none
    with st.container(horizontal=True, key="filters", gap="xsmall"):
        state = choose("State", "state", listing.STATES, resets=_RESETS)
        corpus = choose("Import", "import", choices.corpora, resets=_RESETS)
        domain = choose("Domain", "domain", choices.domains, resets=_RESETS)
        split = choose("Split", "split", SPLITS, resets=_RESETS)
        annotator = choose("Annotator", "annotator", choices.annotators, resets=_RESETS)
        flag = choose("Flag", "flag", flags, resets=_RESETS)
        round_id = choose("Round", "round", rounds, resets=_RESETS)
        column = choose("File's column", "column", choices.columns, "None", ("value", *_RESETS))
        value = _value(member, column) if column else None
    return listing.Filters(query.strip(), corpus, domain, split, state, annotator, flag, round_id, column, value)


def _value(member: Member, column: str) -> str | None:
    """A rare value is not in the list, and can be typed."""
    values = {value: f"{value} ({number:,})" for value, number in listing.column_values(member, column).items()}
    if (typed := address.get("value")) is not None:
        values.setdefault(typed, typed)
    return address.choose_or_none("Value", "value", values, "Any", _RESETS, accept_new_options=True)


def _clear() -> None:
    address.put(**dict.fromkeys(("q", *_FILTERS, *_RESETS)))
