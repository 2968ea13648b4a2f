"""Home: projects, progress, and the next step to take."""

import streamlit as st

from annotations.campaigns.progress import ProjectProgress, project_progress
from annotations.next_step import next_step
from annotations.people.rights import Member, Person
from annotations.projects import DEMO_NAME, can_create_projects, create_project, list_projects, start_demo
from webapp.components.jobs import show_jobs
from webapp.components.progress import show_people
from webapp.components.text import action, heading, notice, table
from webapp.navigation import link


def welcome(person: Person) -> None:
    st.write(
        "Label coreference in reviews and threads, measure agreement, adjudicate, train a model, "
        "and see where and why it fails."
    )
    if can_create_projects(person):
        _new_projects(person)
    else:
        notice("You are not in any project yet. Ask a project's admin to add you.")


def render(member: Member) -> None:
    projects = list_projects(member.person)
    heading(next(project.name for project in projects if project.id == member.project_id))
    is_busy = member.can("adjudicator") and show_jobs(
        member, ("demo", "import", "train", "train_chains"), successes=False
    )
    progress = project_progress(member)
    if not is_busy:
        step = next_step(member, progress)
        notice(f"Next: {step.advice}")
        if step.page:
            link(step.page)
    _progress(member, progress)
    if len(projects) > 1:
        st.subheader("Projects", anchor=False)
        rows = ((project.name, project_progress(Member(member.person, project.id))) for project in projects)
        table(
            ["Project", "Documents", "Labelled so far"],
            [(name, f"{p.documents:,}", f"{p.passes_done:,} of {p.passes_wanted:,}") for name, p in rows],
        )
    if can_create_projects(member.person):
        st.subheader("Another project", anchor=False)
        _new_projects(member.person, offer_demo=all(project.name != DEMO_NAME for project in projects))


def _progress(member: Member, progress: ProjectProgress) -> None:
    if not progress.documents:
        return
    counts = {
        "Documents": progress.documents,
        "Came with labels": progress.came_labelled,
        "To label": progress.for_labelling,
    }
    for column, (title, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(title, f"{count:,}")
    if progress.passes_wanted:
        done = f"{progress.passes_done:,} of {progress.passes_wanted:,} labellings done, one per annotator and document"
        st.progress(progress.passes_done / progress.passes_wanted, done)
    show_people(member)


def _new_projects(person: Person, offer_demo: bool = True) -> None:
    def open_it(member: Member) -> None:
        st.session_state["open_project"] = member.project_id

    own, demo = st.columns(2)
    with own.form("new-project", clear_on_submit=True):
        st.text_input("Name of a new project", key="project-name")
        create = action(lambda: open_it(create_project(person, st.session_state["project-name"])))
        st.form_submit_button("Create project", on_click=create)
    if offer_demo:
        with demo.container(border=True):
            st.write(
                "The demo has short reviews and threads, two model-labelled sets of labels that disagree on the hard "
                "cases, and a small model that is trained while you look around."
            )
            st.button("Load the demo", type="primary", on_click=action(lambda: open_it(start_demo(person))))
