"""Campaign: overlap, guidelines, check items and the model's help."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from annotations.campaigns import checks
from annotations.campaigns.campaign import Campaign, change_campaign, read_campaign
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.people.rights import Member
from annotations.projects import delete_project
from annotations.runs.finished import list_runs
from webapp.components.jobs import show_jobs
from webapp.components.progress import show_people
from webapp.components.text import action, notice, quiet

_ORDERS = {"imported": "As imported", "random": "Random", "uncertainty": "Where the model is least sure"}


def render(member: Member) -> None:
    show_jobs(member, ("suggest",))
    campaign = read_campaign(member)
    sections = {
        "Queue": _queue,
        "Guidelines": _guidelines,
        "Check items": _checks,
        "Model help": _model,
        "Delete": _delete,
    }
    for tab, (title, section) in zip(st.tabs(list(sections)), sections.items(), strict=True):
        with tab:
            section(member, campaign)
            if title == "Queue":
                show_people(member)


def _save(label: str, *changes: Callable[[], object]) -> None:
    """Inside a form, whose values are current only once the button has been pressed."""
    if st.form_submit_button(label, type="primary"):
        action(lambda: [change() for change in changes], "Saved.")()
        st.rerun()


def _queue(member: Member, campaign: Campaign) -> None:
    with st.form("queue"):
        first, second, third = st.columns(3)
        overlap = first.number_input(
            "Documents labelled by several people (%)", 0, 100, round(100 * campaign.overlap), 5
        )
        annotators = second.number_input("People for each of those", 2, 100, campaign.annotators)
        minutes = third.number_input(
            "Minutes until an idle reservation lapses", 0.01, 10_080.0, float(campaign.reservation_minutes), 5.0, "%g"
        )
        review = st.checkbox(
            "Unanimous labels become gold only once an adjudicator accepts them", campaign.needs_review
        )
        changes = {
            "overlap": overlap / 100,
            "annotators": annotators,
            "reservation_minutes": minutes,
            "needs_review": review,
        }
        _save("Save the queue settings", partial(change_campaign, member, **changes))


def _guidelines(member: Member, campaign: Campaign) -> None:
    with st.form("guidelines"):
        first, second = st.columns(2)
        reviews = first.text_area("Beside reviews", campaign.review_guidelines, 360)
        threads = second.text_area("Beside threads", campaign.thread_guidelines, 360)
        _save(
            "Save the guidelines",
            partial(change_campaign, member, review_guidelines=reviews, thread_guidelines=threads),
        )


def _checks(member: Member, campaign: Campaign) -> None:
    possible = checks.possible_checks(member)
    quiet("Documents with known answers, served among the others. Agreement shows how each annotator does on them.")
    if not possible:
        notice("No document has an imported or adjudicated label for every pair yet.")
        return
    if len(possible) == checks.MOST_OFFERED:
        label = f"The first {checks.MOST_OFFERED} are offered. To find others, type part of an id"
        if part := st.text_input(label).strip():
            possible = checks.possible_checks(member, part)
    current = checks.chosen_checks(member)
    possible = current | possible
    with st.form("checks"):
        chosen = st.multiselect("Check documents", possible, list(current), possible.__getitem__)
        every = st.number_input("One in this many documents", 2, 1000, campaign.check_every)
        _save(
            "Save the check items",
            partial(checks.choose_checks, member, chosen),
            partial(change_campaign, member, check_every=every),
        )


def _model(member: Member, campaign: Campaign) -> None:
    runs = {None: "The rule-based resolver, which needs no training"} | {
        run.id: run.title for run in list_runs(member) if run.can_predict
    }
    with st.form("model"):
        run = st.selectbox("Model", runs, list(runs).index(campaign.suggesting_run), runs.__getitem__)
        hints = st.checkbox(
            "Show annotators its suggestions",
            campaign.hints,
            help="Labels given with one on screen stay out of the agreement figures.",
        )
        order = st.selectbox("Order of the queue", _ORDERS, list(_ORDERS).index(campaign.order), _ORDERS.__getitem__)
        quiet("The model ranks training documents only. Dev and test documents come at random among them.")
        change = partial(change_campaign, member, suggesting_run=run, hints=hints, order=order)
        _save("Save and score the documents", change, partial(refresh_suggestions, member))


def _delete(member: Member, _campaign: Campaign) -> None:
    with st.form("delete"):
        st.text_input("Type the project's name to delete it, with all its documents, labels and runs", key="doomed")
        st.form_submit_button(
            "Delete the project for good", on_click=action(lambda: delete_project(member, st.session_state["doomed"]))
        )
