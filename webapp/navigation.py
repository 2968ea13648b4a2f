"""The pages, who may open each, and links between them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from annotations.people.rights import Role
from webapp.components.text import Html, notice, safe


@dataclass(frozen=True)
class Page:
    """`view` names its module under views/. The menu shows the groups in the order of their first pages."""

    view: str
    icon: str
    role: Role
    group: str | None


PAGES = {
    "Home": Page("home", "home", "annotator", None),
    "Data": Page("corpus.data", "upload_file", "adjudicator", "Corpus"),
    "Documents": Page("corpus.documents", "description", "annotator", "Corpus"),
    "Campaign": Page("label.campaign", "tune", "admin", "Label"),
    "Rounds": Page("label.rounds", "repeat", "admin", "Label"),
    "Annotate": Page("label.annotate", "keyboard", "annotator", "Label"),
    "Agreement": Page("review.agreement", "handshake", "adjudicator", "Review"),
    "Adjudicate": Page("review.adjudicate", "gavel", "adjudicator", "Review"),
    "Releases": Page("corpus.releases", "inventory_2", "adjudicator", "Review"),
    "Corpora": Page("corpus.corpora", "library_books", "adjudicator", "Model"),
    "Knowledge": Page("model.knowledge", "menu_book", "adjudicator", "Model"),
    "Train": Page("model.train", "model_training", "adjudicator", "Model"),
    "Errors": Page("analyse.errors", "troubleshoot", "adjudicator", "Analyse"),
    "Compare": Page("analyse.compare", "compare_arrows", "adjudicator", "Analyse"),
    "Inspect": Page("analyse.inspect", "search", "adjudicator", "Analyse"),
    "What if": Page("analyse.what_if", "science", "adjudicator", "Analyse"),
    "Opinions": Page("opinions.page", "thumbs_up_down", "adjudicator", "Analyse"),
    "People": Page("team.people", "group", "admin", "Team"),
    "Tokens": Page("team.tokens", "key", "adjudicator", "Team"),
}


def address(title: str) -> str:
    return title.lower().replace(" ", "_")


def streamlit_page(title: str, render: Callable[[], None] = lambda: None) -> StreamlitPage:
    """Streamlit knows a page by its address, so one made here without `render` serves as a link."""
    return st.Page(
        render,
        title=title,
        icon=f":material/{PAGES[title].icon}:",
        url_path=address(title),
        default=title == "Home",
    )


def link(title: str, label: str | None = None, **query: Any) -> None:
    """Draws a link to a page of this project. Streamlit reads `label` as Markdown, so users' words need `anchor`."""
    st.page_link(streamlit_page(title), label=label or f"Go to {title}", query_params=_in_project(query))


def go_to(title: str, **query: Any) -> None:
    st.switch_page(streamlit_page(title), query_params=_in_project(query))


def url(title: str, **query: Any) -> str:
    return f"/{'' if title == 'Home' else address(title)}?{urlencode(_in_project(query), doseq=True)}"


def anchor(title: str, label: str, **query: Any) -> Html:
    """Returns a link to a page of this project, for a table's cell or a notice."""
    return Html(f'<a class="cd-link" href="{safe(url(title, **query))}">{safe(label)}</a>')


def document_anchor(name: str, label: str | None = None) -> Html:
    """Returns a link to a document's own page. `name` is its id as users see it: `Document.id`."""
    return anchor("Documents", label or name, document=name)


def document_link(name: str, label: str = "Open the document") -> None:
    st.html(document_anchor(name, label))


def _in_project(query: dict[str, Any]) -> dict[str, Any]:
    wanted = {"project": st.query_params.get("project")} | query
    return {name: value for name, value in wanted.items() if value is not None}


def empty_state(message: str, go_to: str) -> None:
    notice(message)
    link(go_to)
