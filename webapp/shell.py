"""What surrounds every page: sign-in, the choice of project, the sidebar, and failures."""

import importlib
from functools import partial

import streamlit as st

from annotations.people.rights import Member, Person
from annotations.projects import Project, list_projects
from core.errors import CorefdeskError
from webapp import server
from webapp.components.browser import add_styles
from webapp.components.text import notice, show_outcome
from webapp.navigation import PAGES, empty_state, streamlit_page
from webapp.views import home
from webapp.views.team import account


def main() -> None:
    st.set_page_config(page_title="Corefdesk", page_icon="🔗", layout="wide")
    add_styles()
    person = server.visitor(st.context.headers, st.context.cookies)
    if person is None or "invitation" in st.query_params:
        st.navigation(
            [streamlit_page(title, partial(account.render, person)) for title in PAGES], position="hidden"
        ).run()
        return
    projects = list_projects(person)
    with st.sidebar:
        project = _choose_project(projects)
        account.sidebar(person)
    member = Member(person, project.id) if project else None
    roles = {role: member is None or member.can(role) for role in {page.role for page in PAGES.values()}}
    pages = [
        streamlit_page(title, partial(_render, title, person, member), hidden=not roles[page.role])
        for title, page in PAGES.items()
    ]
    st.navigation(pages, expanded=True).run()


def show_failure(error: Exception) -> bool:
    """In place of a traceback, which Streamlit still writes to the server's log."""
    if isinstance(error, CorefdeskError):
        notice(str(error), "error")
    else:
        notice(f"Corefdesk failed unexpectedly ({type(error).__name__}). The server's log has the details.", "error")
    return True


def _choose_project(projects: list[Project]) -> Project | None:
    """The choice is kept in the address, so that it outlasts a reload and can be sent to someone."""
    if not projects:
        return None
    by_id = {project.id: project for project in projects}
    in_address = next((key for key in by_id if str(key) == st.query_params.get("project")), None)
    wanted = (st.session_state.pop("open_project", None), st.session_state.get("project"), in_address, projects[0].id)
    st.session_state["project"] = next(key for key in wanted if key in by_id)
    chosen = st.selectbox("Project", by_id, format_func=lambda key: by_id[key].name, key="project")
    if chosen != in_address:
        st.query_params["project"] = str(chosen)
    return by_id[chosen]


def _render(title: str, person: Person, member: Member | None) -> None:
    st.header("Corefdesk" if title == "Home" else title, anchor=False)
    show_outcome()
    try:
        if member is not None:
            member.require(PAGES[title].role)
            importlib.import_module(f"webapp.views.{PAGES[title].view}").render(member)
        elif title == "Home":
            home.welcome(person)
        else:
            empty_state("There is no project yet. Create one, or load the demo.", go_to="Home")
    except CorefdeskError as error:
        show_failure(error)
