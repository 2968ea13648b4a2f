"""Home: the loop, where the project stands in it, and the next step to take."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from annotations.next_step import Standing, Step, annotators_step, next_step, standing
from annotations.people.rights import Member, Person
from annotations.projects import DEMO_NAME, can_create_projects, create_project, list_projects, start_demo
from webapp.components.buttons import button, submit
from webapp.components.held_back import show_held_back
from webapp.components.jobs import show_jobs
from webapp.components.progress import show_people
from webapp.components.text import Html, counted, heading, notice, quiet, safe
from webapp.navigation import anchor, link


class _Stage(NamedTuple):
    """It links to the first of its `pages`, and is the present one if the next step is on any of them."""

    title: str
    figure: str
    meaning: str
    pages: tuple[str, ...]


def welcome(person: Person) -> None:
    st.write(
        "Mark which words refer to the same thing in reviews and threads, by correcting a model that learns as you go. "
        "Then check how well people agree, train on the result, and see where and why the model still fails."
    )
    if can_create_projects(person):
        _new_projects(person)
    else:
        notice("You are not in any project yet. Ask a project's admin to add you.")


def render(member: Member) -> None:
    projects = list_projects(member.person)
    heading(next(project.name for project in projects if project.id == member.project_id))
    if member.can("adjudicator"):
        _show_project(member)
    else:
        _show_step(annotators_step(member))
        show_people(member)
        link("Documents", "See your documents and the feedback on them")
    if can_create_projects(member.person):
        st.subheader("Another project", anchor=False)
        _new_projects(member.person, offer_demo=all(project.name != DEMO_NAME for project in projects))


def _show_project(member: Member) -> None:
    is_busy = show_jobs(member, ("demo", "import"), successes=False)
    now = standing(member)
    step = next_step(member, now)
    if now.progress.documents or not is_busy:
        _show_step(step)
    items = (
        f"<li{' aria-current=step' if step.page in stage.pages else ''}>"
        f"{anchor(stage.pages[0], f'{number}. {stage.title}')}"
        f'<b>{safe(stage.figure)}</b><span class="cd-quiet">{safe(stage.meaning)}</span></li>'
        for number, stage in enumerate(_stages(now), 1)
    )
    st.html(f'<ol class="cd-loop" aria-label="The loop">{"".join(items)}</ol>')
    for round_ in now.open_rounds:
        done = f"is open, with {round_.done:,} of {counted(round_.wanted, 'labelling')} done."
        if round_.done == round_.wanted:
            closed = anchor("Rounds", "closed", round=round_.id) if member.can("admin") else "closed"
            done += f" Its people get nothing from the queue until it is {closed}."
        notice(Html(f"The round {anchor('Documents', round_.name, round=round_.id)} {done}"))
    if now.flagged:
        flagged = anchor("Documents", counted(now.flagged, "document"), flag="any")
        notice(Html(f"Annotators have flagged {flagged}."), "warning")
    show_held_back(member)
    show_jobs(member, ("train", "train_chains"), successes=False)
    show_people(member)


def _show_step(step: Step) -> None:
    onward = f" {anchor(step.page, f'Go to {step.page}', **step.query)}" if step.page else ""
    notice(Html(f"<b>Next:</b> {safe(step.advice)}{onward}"))


def _stages(now: Standing) -> list[_Stage]:
    def words(number: int, one: str, many: str) -> tuple[str, str]:
        return f"{number:,}", one if number == 1 else many

    progress = now.progress
    released = f"latest release: {now.releases[0].name}" if now.releases else "not released yet"
    return [
        _Stage("Import", *words(progress.documents, "document", "documents"), ("Data", "Documents")),
        _Stage(
            "Label",
            f"{progress.passes_done:,}",
            f"of {counted(progress.passes_wanted, 'labelling')} done",
            ("Annotate", "Campaign", "Rounds"),
        ),
        _Stage(
            "Review", *words(now.disputed, "document needs a decision", "documents need a decision"), ("Adjudicate",)
        ),
        _Stage("Release", f"{now.gold:,}", f"with gold labels; {released}", ("Releases",)),
        _Stage("Train", *words(now.trained, "model trained here", "models trained here"), ("Train",)),
        _Stage("Analyse", *words(now.runs, "run to analyse", "runs to analyse"), ("Errors",)),
    ]


def _new_projects(person: Person, offer_demo: bool = True) -> None:
    def opening(start: Callable[[], Member]) -> Callable[[], None]:
        return lambda: st.session_state.update(open_project=start().project_id)

    named, demo = st.columns(2)
    with named.form("new-project", clear_on_submit=True):
        st.text_input("Name of a new project", key="project-name")
        submit("Create project", opening(lambda: create_project(person, st.session_state["project-name"])))
    if offer_demo:
        with demo.container(border=True):
            quiet(
                "The demo has short reviews and threads, two model-labelled sets of labels that disagree on the hard "
                "cases, and the built-in model's suggestions and errors. A small model trains while you look around."
            )
            button("Load the demo", opening(lambda: start_demo(person)), type="primary")
