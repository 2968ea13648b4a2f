"""What surrounds every page: sign-in, the choice of project, the sidebar, and failures."""

import importlib
from functools import partial
from itertools import groupby

import streamlit as st

from annotations.people.rights import Member, Person
from annotations.projects import Project, list_projects
from core.errors import CorefdeskError
from webapp import server
from webapp.components import address
from webapp.components.browser import add_styles, ignore_second_clicks, mount
from webapp.components.buttons import page_with_buttons
from webapp.components.text import notice
from webapp.navigation import PAGES, empty_state, link, streamlit_page
from webapp.views import home
from webapp.views.team import account


def main() -> None:
    st.set_page_config(page_title="Corefdesk", page_icon="🔗", layout="wide", initial_sidebar_state=232)
    add_styles()
    ignore_second_clicks()
    person = server.visitor(st.context.headers, st.context.cookies)
    if person is None or "invitation" in st.query_params or "reset" in st.query_params:
        st.navigation(
            [streamlit_page(title, partial(account.render, person)) for title in PAGES], position="hidden"
        ).run()
        return
    projects = list_projects(person)
    with st.sidebar:
        project = _choose_project(projects)
    member = Member(person, project.id) if project else None
    pages = [streamlit_page(title, partial(_render, title, person, member, bool(projects))) for title in PAGES]
    page = st.navigation(pages, position="hidden")
    with st.sidebar:
        _menu(person, member, page.title)
        account.sidebar(person)
        with st.container(key="page-script"):
            mount("corpus/page", "page", {})
    page.run()


def show_failure(error: Exception) -> bool:
    """In place of a traceback, which Streamlit still writes to the server's log."""
    if isinstance(error, CorefdeskError):
        notice(str(error), "error")
    else:
        notice(f"Corefdesk failed unexpectedly ({type(error).__name__}). The server's log has the details.", "error")
    return True


def _choose_project(projects: list[Project]) -> Project | None:
    """Returns None if there is no project, or if the address names one that this person cannot open."""
    if not projects:
        return None
    by_id = {str(project.id): project for project in projects}
    if opened := st.session_state.pop("open_project", None):
        st.query_params.from_dict({"project": str(opened)})
    if address.get("project") is None:
        last = st.session_state.get("last_project")
        address.put(project=last if last in by_id else projects[0].id)
    names = {key: project.name for key, project in by_id.items()}
    try:
        chosen = address.choose("Project", "project", names, resets=list(st.query_params))
    except address.UnknownAddressError:
        return None
    st.session_state["last_project"] = chosen
    return by_id[chosen]


def _menu(person: Person, member: Member | None, current: str) -> None:
    """Lists the pages that the person's role can use. A short list needs no groups."""
    allowed = {role: member is not None and member.can(role) for role in {page.role for page in PAGES.values()}}
    always = ("Home", "People") if person.trust == "local" else ("Home",)
    titles = [title for title, page in PAGES.items() if allowed[page.role] or title in always]
    project = member.project_id if member else None
    with st.container(key="menu"):
        for group, grouped in groupby(titles, lambda title: PAGES[title].group if allowed["adjudicator"] else None):
            with st.expander(group, expanded=group == PAGES[current].group) if group else st.container():
                for title in grouped:
                    link(title, title, project=project)


def _render(title: str, person: Person, member: Member | None, has_projects: bool) -> None:
    st.header("Corefdesk" if title == "Home" else title, anchor=False)
    with page_with_buttons():
        try:
            if member is not None:
                member.require(PAGES[title].role)
                importlib.import_module(f"{__package__}.views.{PAGES[title].view}").render(member)
            elif has_projects:
                notice("This link names a project that was deleted, or that you are not in. Choose one.", "error")
            elif title == "People" and person.trust == "local":
                account.first_admin(person)
            elif title == "Home":
                home.welcome(person)
            else:
                empty_state("There is no project yet. Create one, or load the demo.", go_to="Home")
        except address.UnknownAddressError as error:
            show_failure(error)
            link(title, f"Open {title} afresh")
        except CorefdeskError as error:
            show_failure(error)
