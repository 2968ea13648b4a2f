"""Annotate. All labelling happens in static/annotate/, which talks to the exchange route."""

from annotations.campaigns.campaign import read_campaign
from annotations.campaigns.progress import has_queue
from annotations.people.accounts import UNNAMED
from annotations.people.rights import Member
from annotations.projects import list_projects
from webapp.components.browser import mount, name_field, route_form
from webapp.components.text import notice
from webapp.navigation import empty_state


def render(member: Member) -> None:
    if not has_queue(member):
        if member.can("admin"):
            empty_state("Nothing waits to be labelled. Import documents that have no labels yet.", go_to="Data")
        else:
            notice("Nothing waits to be labelled yet.")
        return
    if member.person.name == UNNAMED:
        notice("Who is labelling? Your labels are filed under this name, and agreement is measured between names.")
        route_form("/name", "Start labelling", [name_field()])
        return
    project = next(project for project in list_projects(member.person) if project.id == member.project_id)
    data = {
        "project": project.id,
        "account": member.person.id,
        "owner": f"{project.uid}-{member.person.id}",
        "assisted": read_campaign(member).assisted,
    }
    mount("annotate/desk", "desk", data)
