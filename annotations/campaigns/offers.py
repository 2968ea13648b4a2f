"""What help one person gets on one document. A blind document gets mentions and nothing else."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, bindparam
from sqlmodel import Session, select

from annotations.campaigns.campaign import WANTED, Campaign
from annotations.campaigns.queue import Mode
from annotations.storage.tables.campaigns import SuggestedRow, SuggestionRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import PairRow

_PLACE = select(DocumentRow.split, DocumentRow.draw, WANTED).where(DocumentRow.id == bindparam("document"))
_SUGGESTED = select(SuggestedRow).where(SuggestedRow.document_id == bindparam("document"))
_HINTS = select(SuggestionRow).join(PairRow).where(PairRow.document_id == bindparam("document"))


@dataclass(frozen=True)
class Offer:
    """`mentions` is None where the parser's are all there is. `is_pending` says that a worker has yet to answer."""

    is_blind: bool
    is_pending: bool
    mentions: list[list[int]] | None
    suggestions: dict[str, Any] | None
    hints: dict[int, dict[str, Any]]


def offer_for(session: Session, campaign: Campaign, assignment: Row[Any], mode: Mode) -> Offer:
    """A document that someone finished without suggestions stays that way when they open it again."""
    connection, about = session.connection(), {"document": assignment.document_id}
    is_blind = campaign.is_blind(*connection.execute(_PLACE, about | campaign.overlap_values).one())
    if assignment.is_check:  # With suggestions it would stand out among the blind documents of a round.
        is_blind = campaign.assisted and (campaign.blind_overlap or is_blind)
    is_blind = is_blind and not assignment.assisted
    suggests = campaign.assisted and mode == "document" and (assignment.assisted or not assignment.finished)
    suggests, shows_hints = suggests and not is_blind, campaign.hints and not is_blind
    proposes = campaign.model_proposals and mode != "pair" and not assignment.finished
    read = connection.execute(_SUGGESTED, about).first()
    hints = connection.execute(_HINTS, about).all() if shows_hints else []
    return Offer(
        is_blind=is_blind,
        is_pending=read is None and (suggests or proposes or (shows_hints and not hints)),
        mentions=read and read.mentions,
        suggestions=_for_browser(read) if suggests and read and read.chains is not None else None,
        hints={row.pair_id: {"label": row.label, "probability": row.probability} for row in hints},
    )


def _for_browser(read: Row[Any]) -> dict[str, Any]:
    title = f"{read.title}, as the built-in model cannot be used here" if read.notice else read.title
    return {"source": title, "suggested_by": read.source, "chains": read.chains, "links": read.links}
