"""Creating, listing and deleting projects."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from annotations.campaigns.campaign import NEW_PROJECT
from annotations.jobs.requests import ACTIVE, submit
from annotations.people.rights import Member, Person
from annotations.storage.scrubbing import scrub
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.people import MembershipRow
from annotations.storage.tables.projects import ProjectRow
from annotations.typed_text import required
from core.errors import InputError, NotAllowedError

DEMO_NAME = "Demo (model-labelled)"


@dataclass(frozen=True)
class Project:
    id: int
    uid: str
    name: str


def list_projects(person: Person) -> list[Project]:
    """The projects that this person may open, newest first."""
    query = select(ProjectRow).order_by(col(ProjectRow.id).desc())
    with person.workspace.reading() as session:
        if not person.is_workspace_admin(session):
            query = query.join(MembershipRow).where(MembershipRow.account_id == person.id)
        return [Project(row.id, row.uid, row.name) for row in session.exec(query)]


def can_create_projects(person: Person) -> bool:
    with person.workspace.reading() as session:
        return person.is_workspace_admin(session)


def create_project(person: Person, name: str) -> Member:
    name = required(name, "a name for the project")
    with person.workspace.writing() as session:
        if not person.is_workspace_admin(session):
            raise NotAllowedError("Only an admin of the workspace can create projects.")
        if session.exec(select(ProjectRow).where(ProjectRow.name == name)).first() is not None:
            raise InputError(f"There is already a project named {name!r}.")
        project = ProjectRow(name=name, campaign=dict(NEW_PROJECT))
        session.add(project)
    return Member(person, project.id)


def open_project(person: Person, name: str | None, create: bool = False) -> Member:
    """The project of that name or, without a name, the only one."""
    projects = list_projects(person)
    matching = [project for project in projects if name is None or project.name == name.strip()]
    if len(matching) == 1:
        return Member(person, matching[0].id)
    if create and not matching:
        return create_project(person, name or "My project")
    names = ", ".join(repr(project.name) for project in projects)
    problem = f"There is no project named {name!r}." if name else "Name a project with --project."
    raise InputError(f"{problem} The workspace {person.workspace.home} has {names or 'none'}.")


def start_demo(person: Person) -> Member:
    member = open_project(person, DEMO_NAME, create=True)
    submit(member, "admin", "demo", "Load the demo")
    return member


def delete_project(member: Member, typed_name: str) -> None:
    """With all its documents, labels and runs. The name must be typed to confirm."""
    with member.writing("admin") as session:
        project = session.get_one(ProjectRow, member.project_id)
        if typed_name.strip() != project.name:
            raise InputError("That is not this project's name. Nothing was deleted.")
        require_idle(session, project.id)
        session.delete(project)
    member.workspace.artefacts.delete(project.uid)
    scrub(member.workspace)


def require_idle(session: Session, project_id: int) -> None:
    """Before a deletion: a job under way could write again what it has read.

    Those that start by themselves as people label store no text, and nothing for a document that has gone.
    """
    active = select(JobRow.id).where(JobRow.project_id == project_id, col(JobRow.state).in_(ACTIVE))
    if session.exec(active.where(col(JobRow.kind).not_in(("suggest", "adapt")))).first():
        name = session.get_one(ProjectRow, project_id).name
        raise InputError(f"The project {name!r} has a job under way. Cancel it or let it finish first.")


def artefact_key(member: Member, *parts: object) -> str:
    """A key under the project's own prefix, so that deleting the project deletes it."""
    with member.reading("annotator") as session:
        return "/".join([session.get_one(ProjectRow, member.project_id).uid, *map(str, parts)])
