"""Campaign's view of the guidelines, their versions, and the kinds that a chain can have."""

import streamlit as st

from annotations.campaigns.campaign import MOST_KINDS, Campaign
from annotations.campaigns.guidelines import as_html, guideline_versions
from annotations.campaigns.rounds import list_rounds
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.text import heading, moment, quiet
from webapp.views.label.settings_form import SettingsForm


def show_guidelines(member: Member, campaign: Campaign) -> None:
    with st.form("guidelines"):
        form, (first, second) = SettingsForm(member, campaign), st.columns(2)
        first.text_area("Beside reviews", height=260, **form.field("review_guidelines"))
        second.text_area("Beside threads", height=260, **form.field("thread_guidelines"))
        quiet("Write in Markdown. Images and raw HTML are not drawn. Each change is kept as a new version.")
        st.text_input(
            f"The kinds that a chain can have, separated by commas (up to {MOST_KINDS})",
            help="Chains that already have another kind keep it.",
            **form.field("kinds", ", ".join(campaign.kinds), lambda typed: {"kinds": typed.split(",")}),
        )
        form.save("Save the guidelines", lambda saved: _saved(member, campaign, saved))
    heading("As annotators see them")
    versions = {one.version: one for one in guideline_versions(member)}
    titles = {number: f"Version {number}, {moment(one.created)}" for number, one in versions.items()}
    latest = f"The latest, version {campaign.guidelines_version}"
    shown = versions[address.choose_or_none("Version", "version", titles, latest) or max(versions)]
    for column, markdown in zip(st.columns(2, border=True), (shown.reviews, shown.threads), strict=True):
        column.html(f'<div class="cd-markdown">{as_html(markdown)}</div>')


def _saved(member: Member, before: Campaign, saved: Campaign) -> str:
    if saved.guidelines_version == before.guidelines_version:
        return "Saved."
    address.put(version=None)
    has_round = any(one.is_open for one in list_rounds(member))
    rounds = " An open round keeps its own version until you change that on the Rounds page." if has_round else ""
    return f"Saved as version {saved.guidelines_version}.{rounds}"
