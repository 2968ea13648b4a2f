"""The pages, who may open each, and links between them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from annotations.people.rights import Role
from webapp.components.text import notice


@dataclass(frozen=True)
class Page:
    """`view` names its module under views/."""

    view: str
    icon: str
    role: Role


PAGES = {
    "Home": Page("home", "home", "annotator"),
    "Data": Page("corpus.data", "upload_file", "adjudicator"),
    "Annotate": Page("label.annotate", "keyboard", "annotator"),
    "Agreement": Page("review.agreement", "handshake", "adjudicator"),
    "Adjudicate": Page("review.adjudicate", "gavel", "adjudicator"),
    "Knowledge": Page("model.knowledge", "menu_book", "adjudicator"),
    "Corpora": Page("corpus.corpora", "library_books", "adjudicator"),
    "Train": Page("model.train", "model_training", "adjudicator"),
    "Inspect": Page("analyse.inspect", "search", "adjudicator"),
    "Errors": Page("analyse.errors", "troubleshoot", "adjudicator"),
    "Compare": Page("analyse.compare", "compare_arrows", "adjudicator"),
    "What if": Page("analyse.what_if", "science", "adjudicator"),
    "Opinions": Page("opinions.page", "thumbs_up_down", "adjudicator"),
    "Campaign": Page("label.campaign", "tune", "admin"),
    "People": Page("team.people", "group", "admin"),
    "Tokens": Page("team.tokens", "key", "adjudicator"),
}


def address(title: str) -> str:
    return title.lower().replace(" ", "_")


def streamlit_page(title: str, render: Callable[[], None] = lambda: None, hidden: bool = False) -> StreamlitPage:
    """Streamlit knows a page by its address, so one made here without `render` serves as a link."""
    return st.Page(
        render,
        title=title,
        icon=f":material/{PAGES[title].icon}:",
        url_path=address(title),
        default=title == "Home",
        visibility="hidden" if hidden else "visible",
    )


def link(title: str, label: str | None = None, **query: Any) -> None:
    st.page_link(streamlit_page(title), label=label or f"Go to {title}", query_params=query or None)


def empty_state(message: str, go_to: str) -> None:
    notice(message)
    link(go_to)
