"""How many documents are held back from gold, and why."""

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case
from sqlmodel import col

from annotations.campaigns.campaign import campaign_of
from annotations.labelling.summaries import read_tallies, summarised
from annotations.people.rights import Member
from annotations.storage.tables.labels import SummaryRow

REASONS = {
    "disagreement": "the annotators disagree",
    "unsure": "an annotator was unsure",
    "reopened": "someone changed a label after the decision",
    "contradiction": "the labels contradict each other",
    "review": "the campaign has unanimous labels wait for an adjudicator",
}


class HeldBack(NamedTuple):
    reason: str
    documents: int

    @property
    def sentence(self) -> str:
        subject = "1 document is" if self.documents == 1 else f"{self.documents:,} documents are"
        return f"{subject} held back from gold, wholly or in part, because {REASONS[self.reason]}."


def held_back(member: Member) -> list[HeldBack]:
    """Each document is counted under one reason."""
    with member.reading("adjudicator") as session:
        needs_review = campaign_of(session, member.project_id).needs_review
    counts = read_tallies(member, "held back")["held back"]
    reasons = (reason for reason in REASONS if needs_review or reason != "review")
    return [HeldBack(reason, counts[reason,]) for reason in reasons if counts[reason,]]


def held_back_among(member: Member, document_ids: Collection[int]) -> list[HeldBack]:
    """As `held_back`, for these documents only."""
    with member.reading("adjudicator") as session:
        reason = reason_column(campaign_of(session, member.project_id).needs_review)
    wanted, rows = set(document_ids), summarised(member, [SummaryRow.document_id, reason], [reason.is_not(None)])
    counts = Counter(why for document_id, why in map(list, rows) if document_id in wanted)
    return [HeldBack(why, counts[why]) for why in REASONS if counts[why]]


def reason_column(needs_review: bool) -> ColumnElement[Any]:
    """A summary's reason, or null. The stored one leaves review out, so that the setting can change."""
    stored = col(SummaryRow.held_back)
    waits = (col(SummaryRow.unanimous_pairs) > 0) | (col(SummaryRow.unreviewed) > 0)
    return case((stored.is_(None) & waits, "review"), else_=stored) if needs_review else stored.expression  # type: ignore[attr-defined]


def state_column(needs_review: bool) -> ColumnElement[Any]:
    """A summary's state: "unlabelled", "partial", "held back" or "gold"."""
    return case((reason_column(needs_review).is_not(None), "held back"), else_=SummaryRow.state)
