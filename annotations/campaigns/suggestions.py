"""Keeping a model's suggestions in step with the campaign."""

from annotations.campaigns.campaign import read_campaign
from annotations.jobs.requests import submit
from annotations.people.rights import Member


def refresh_suggestions(member: Member) -> None:
    """Queue the scoring of every open document, if the campaign shows hints or orders by uncertainty."""
    campaign = read_campaign(member)
    if campaign.uses_model:
        submit(member, "admin", "suggest", "Score the open documents", run_id=campaign.suggesting_run)
