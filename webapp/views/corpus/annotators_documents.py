"""Documents as an annotator sees it: their own documents and labels, and where they differed from a decision."""

import streamlit as st

from annotations.documents import own_work as own
from annotations.labelling.feedback import Feedback, settled_differences
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.documents import Mark, document_html
from webapp.components.text import counted, heading, moment, notice, quiet, table
from webapp.navigation import document_link, empty_state, link
from webapp.views.corpus.document_rows import SEARCH_HELP, back_to_list, document_row, one_page, pager, tag
from webapp.views.corpus.labellings import show_labelling

_NEAR_CHARACTERS = 120
_MOST_SHOWN = 50


def render(member: Member) -> None:
    if name := address.get("document"):
        _show_document(member, name)
    elif address.view(["Your documents", "Where you differed"], resets=("q", "state", "page")) == "Your documents":
        _show_list(member)
    else:
        _show_differences(member)


def _show_list(member: Member) -> None:
    search, state = st.columns([3, 1])
    with search:
        query = address.text("Search", "q", ("page",), placeholder="Words of the text, or an id", help=SEARCH_HELP)
    with state:
        progress = address.choose_or_none("State", "state", own.PROGRESS, resets=("page",))
    ids = own.find_own_documents(member, query, progress)
    if not ids and not query and not progress:
        empty_state("You have not labelled any document yet.", go_to="Annotate")
        return
    quiet(counted(len(ids), "document"))
    with st.container(key="documents", gap=None):
        for document in own.describe_own_documents(member, one_page(ids)):
            with st.container(key=f"listed-{document.id}"):
                tone = "success" if document.progress == "finished" else None
                tags = [tag(own.PROGRESS[document.progress], tone), moment(document.had)]
                document_row(document.name, document.text, query, tags)
    pager(len(ids))


def _show_document(member: Member, name: str) -> None:
    back_to_list()
    if (labelled := own.own_document(member, name)) is None:
        notice("This link names a document that is not one of yours. It may have been deleted.", "error")
        return
    heading(name)
    link("Annotate", "Return to it in Annotate", document=labelled.id)
    for feedback in settled_differences(member, labelled.id):
        with st.container(border=True):
            heading("Where you differed from the decision")
            _show_feedback(feedback)
    show_labelling(labelled.document, labelled.labelling)


def _show_differences(member: Member) -> None:
    differences = settled_differences(member, limit=_MOST_SHOWN)
    if not differences:
        notice("You differed from no decision so far. A document shows here once it has been settled.")
    for feedback in differences:
        with st.container(border=True):
            document_link(feedback.document.id, feedback.document.id)
            _show_feedback(feedback)
    if len(differences) == _MOST_SHOWN:
        quiet(f"These are the latest {_MOST_SHOWN}. Each earlier document shows its own differences.")


def _show_feedback(feedback: Feedback) -> None:
    rows = [
        (
            document_html(feedback.document, [Mark(s, 'class="cd-mention"') for s in point.spans], _NEAR_CHARACTERS),
            point.sentence,
            point.reason or "None was given.",
        )
        for point in feedback.points
    ]
    with st.container(key=f"feedback-{feedback.document_id}"):
        table(["Where", "Difference", "Reason"], rows)
