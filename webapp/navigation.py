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
    """Its view is the module in views/ that `view_name` gives for its title."""

    icon: str
    role: Role


PAGES = {
    "Home": Page("home", "annotator"),
    "Data": Page("upload_file", "adjudicator"),
    "Annotate": Page("keyboard", "annotator"),
    "Agreement": Page("handshake", "adjudicator"),
    "Adjudicate": Page("gavel", "adjudicator"),
    "Knowledge": Page("menu_book", "adjudicator"),
    "Corpora": Page("library_books", "adjudicator"),
    "Train": Page("model_training", "adjudicator"),
    "Inspect": Page("search", "adjudicator"),
    "Errors": Page("troubleshoot", "adjudicator"),
    "Compare": Page("compare_arrows", "adjudicator"),
    "What if": Page("science", "adjudicator"),
    "Opinions": Page("thumbs_up_down", "adjudicator"),
    "Campaign": Page("tune", "admin"),
    "People": Page("group", "admin"),
    "Tokens": Page("key", "adjudicator"),
}


def view_name(title: str) -> str:
    return title.lower().replace(" ", "_")


def streamlit_page(title: str, render: Callable[[], None] = lambda: None, hidden: bool = False) -> StreamlitPage:
    """Streamlit knows a page by its address, so one made here without `render` serves as a link."""
    return st.Page(
        render,
        title=title,
        icon=f":material/{PAGES[title].icon}:",
        url_path=view_name(title),
        default=title == "Home",
        visibility="hidden" if hidden else "visible",
    )


def link(title: str, label: str | None = None, **query: Any) -> None:
    st.page_link(streamlit_page(title), label=label or f"Go to {title}", query_params=query or None)


def empty_state(message: str, go_to: str) -> None:
    notice(message)
    link(go_to)
