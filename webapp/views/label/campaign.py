"""Campaign: how the work stands, and the settings of the queue, the model's help and the guidelines."""

import streamlit as st

from annotations.campaigns import checks
from annotations.campaigns.campaign import Campaign, read_campaign
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.people.rights import Member
from annotations.projects import delete_project
from webapp.components import address
from webapp.components.buttons import submit
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet
from webapp.views.label.assistance import show_assistance
from webapp.views.label.flags import show_flags
from webapp.views.label.guideline_editor import show_guidelines
from webapp.views.label.settings_form import SettingsForm
from webapp.views.label.standing import show_standing

_ORDERS = {"imported": "As imported", "random": "Random", "uncertainty": "Where the model is least sure"}


def render(member: Member) -> None:
    views = {
        "Progress": show_standing,
        "Queue": _queue,
        "Model help": show_assistance,
        "Guidelines": show_guidelines,
        "Flags": show_flags,
        "Check items": _checks,
        "Delete": _delete,
    }
    views[address.view(views, resets=("version", "q"))](member, read_campaign(member))


def _queue(member: Member, campaign: Campaign) -> None:
    def reorder(saved: Campaign) -> None:
        if saved.order != campaign.order:
            refresh_suggestions(member)

    with st.form("queue"):
        form, (first, second) = SettingsForm(member, campaign), st.columns(2)
        first.number_input("Documents labelled by several people (%)", **form.percentage("overlap"))
        second.number_input("People for each of those", 2, 100, **form.field("annotators"))
        first, second = st.columns(2)
        first.selectbox(
            "Order of the queue",
            _ORDERS,
            format_func=_ORDERS.__getitem__,
            help="The model ranks training documents only. Dev and test documents come at random among them.",
            **form.field("order"),
        )
        second.number_input(
            "Minutes that an idle annotator holds a document",
            min_value=0.01,
            max_value=10_080.0,
            step=5.0,
            format="%g",
            **form.field(
                "reservation_minutes",
                float(campaign.reservation_minutes),
                lambda minutes: {"reservation_minutes": minutes},
            ),
        )
        st.checkbox("Unanimous labels become gold only once an adjudicator accepts them", **form.field("needs_review"))
        st.checkbox("Adjudicators must give a reason for each decision", **form.field("reason_required"))
        quiet("The documents of a round follow the round's own overlap.")
        form.save("Save the queue settings", reorder)
    show_jobs(member, ("score",))


def _checks(member: Member, campaign: Campaign) -> None:
    possible = checks.possible_checks(member)
    quiet("Documents with known answers, served among the others. Agreement shows how each annotator does on them.")
    if not possible:
        notice("No document has an imported or adjudicated label for every pair yet.")
        return
    if len(possible) == checks.MOST_OFFERED:
        label = f"The first {checks.MOST_OFFERED} are offered. To find others, type part of an id"
        if part := address.text(label, "q").strip():
            possible = checks.possible_checks(member, part)
    current = checks.chosen_checks(member)
    possible = current | possible
    with st.form("checks"):
        form, key = SettingsForm(member, campaign), f"checks-{member.project_id}-{hash(tuple(current))}"
        st.multiselect("Check documents", possible, list(current), possible.__getitem__, key=key)
        st.number_input("Serve a check item once in this many documents", 2, 1000, **form.field("check_every"))
        form.save("Save the check items", lambda _: checks.choose_checks(member, st.session_state[key]))


def _delete(member: Member, _campaign: Campaign) -> None:
    def delete() -> None:
        delete_project(member, st.session_state["doomed"])
        address.put(project=None, view=None)

    with st.form("delete"):
        st.text_input("Type the project's name to delete it, with all its documents, labels and runs", key="doomed")
        submit("Delete the project for good", delete, f"delete-project-{member.project_id}")
