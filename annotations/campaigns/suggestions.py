"""Keeping a model's suggestions just ahead of the queue. Nothing here waits for one."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import bindparam
from sqlmodel import Session, col, exists, or_, select, update

from annotations.campaigns.adaptations import is_due, version_in_use
from annotations.campaigns.campaign import Campaign, campaign_of, read_campaign
from annotations.campaigns.queue import IN_OPEN_ROUND, IS_WAITING
from annotations.documents.stored import ids_in_project, in_project, read_chains
from annotations.jobs.requests import ACTIVE, submit
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, RoundDocumentRow, RoundRow, SuggestedRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.jobs import JobRow
from core.documents import Chain
from core.errors import InputError

# A worker prepares this many documents, and is called again when half of them have been handed out.
AHEAD = 32
_RETRY_SECONDS = 60

_IS_HANDED_OUT = exists().where(col(AssignmentRow.document_id) == DocumentRow.id)
_WAS_SHOWN = exists().where(col(AssignmentRow.document_id) == SuggestedRow.document_id, col(AssignmentRow.assisted))
_OURS = select(DocumentRow.id).where(DocumentRow.project_id == bindparam("project"))
_HELD = (
    select(DocumentRow.id)
    .join(AssignmentRow)
    .where(in_project(bindparam("project")), IS_WAITING, col(AssignmentRow.expires) > bindparam("now"))
    .order_by(col(AssignmentRow.given), col(AssignmentRow.created))
    .limit(8 * AHEAD)
)
_NEXT = (
    _OURS.where(col(DocumentRow.is_open), ~_IS_HANDED_OUT, ~IN_OPEN_ROUND)
    .order_by(col(DocumentRow.priority), col(DocumentRow.id))
    .limit(bindparam("most"))
)
_OPEN_ROUNDS = select(RoundRow.id).where(RoundRow.project_id == bindparam("project"), col(RoundRow.closed).is_(None))
_NEXT_IN_ROUND = (
    select(DocumentRow.id)
    .join(RoundDocumentRow)
    .where(RoundDocumentRow.round_id == bindparam("round"), col(DocumentRow.is_open), ~_IS_HANDED_OUT)
    .order_by(col(RoundDocumentRow.position))
    .limit(bindparam("most"))
)
_CHECKS = _OURS.where(col(DocumentRow.is_check))
_READY = select(SuggestedRow.document_id).where(
    col(SuggestedRow.document_id).in_(bindparam("ids", expanding=True)),
    or_(SuggestedRow.edition == bindparam("edition"), _WAS_SHOWN),
)
_LAST_JOB = (
    select(JobRow.state, JobRow.updated)
    .filter_by(project_id=bindparam("project"), kind=bindparam("kind"))
    .order_by(col(JobRow.id).desc())
    .limit(1)
)


@dataclass(frozen=True)
class ModelView:
    """`doubt` is from 0 (sure of everything) to 1."""

    source: str
    chains: tuple[Chain, ...]
    doubt: float


def refresh_suggestions(member: Member) -> None:
    """Call after an import or a change of the campaign. Ordering by the model's doubt has it read the whole queue."""
    campaign = read_campaign(member)
    if campaign.reads_ahead:
        submit(member, "admin", "suggest", "Prepare the next documents")
    if campaign.order == "uncertainty":
        submit(member, "admin", "score", "Order the queue by the model's doubt")


def renew_suggestions(member: Member) -> None:
    """Call when the model would now answer otherwise, as after a change of knowledge. What was shown stays."""
    theirs = select(DocumentRow.id).where(DocumentRow.id == SuggestedRow.document_id, in_project(member.project_id))
    with member.writing("adjudicator") as session:
        session.connection().execute(update(SuggestedRow).where(theirs.exists(), ~_WAS_SHOWN).values(edition=""))
    keep_ahead(member)


def keep_ahead(member: Member, document_id: int | None = None) -> None:
    """Call a worker if this document or the next few lack suggestions, or if enough is finished to learn from."""
    with member.reading("annotator") as session:
        campaign = campaign_of(session, member.project_id)
        if not campaign.reads_ahead:
            return
        suggests = _may_start(session, member, "suggest")
        lacks_this = suggests and document_id is not None and unprepared(session, member, campaign, [document_id])
        lacks_next = suggests and unprepared(session, member, campaign, _next_in_line(session, member, AHEAD // 2))
        adapts = is_due(session, member.project_id, campaign) and _may_start(session, member, "adapt")
    if lacks_this or lacks_next:
        submit(member, "annotator", "suggest", "Prepare the next documents", also=[document_id] if lacks_this else [])
    if adapts:
        submit(member, "annotator", "adapt", "Adapt the model to the finished documents")


def score_documents(member: Member, ids: Collection[int]) -> int:
    """Have the campaign's model read these documents, wherever they are in the queue. Returns the job's id."""
    with member.reading("adjudicator") as session:
        ours = ids_in_project(session, member.project_id, ids)
    if not ours:
        raise InputError("Choose at least one document.")
    return submit(member, "adjudicator", "score", "Run the model on the chosen documents", document_ids=ours)


def model_view(member: Member, document_id: int) -> ModelView | None:
    query = select(SuggestedRow, DocumentRow.record).join(DocumentRow).where(DocumentRow.id == document_id)
    with member.reading("adjudicator") as session:
        read = session.exec(query.where(DocumentRow.project_id == member.project_id)).first()
    if read is None or read[0].chains is None:
        return None
    return ModelView(read[0].title, read_chains(read[0].chains, read[1]["text"]), read[0].doubt)


def latest_notice(member: Member) -> str:
    """Why the documents that come next were not read by the model that the campaign asks for. Empty if they were."""
    with member.reading("annotator") as session:
        theirs = select(SuggestedRow.notice).where(col(SuggestedRow.document_id).in_(due_soon(session, member)))
        return session.exec(theirs.order_by(col(SuggestedRow.created).desc()).limit(1)).first() or ""


def due_soon(session: Session, member: Member) -> list[int]:
    """The documents that people hold, those that come next, and the check items, most urgent first."""
    connection = session.connection()
    held = connection.scalars(_HELD, member.ids | {"now": time.time()}).all()
    return list(
        dict.fromkeys([*held, *_next_in_line(session, member, AHEAD), *connection.scalars(_CHECKS, member.ids)])
    )


def unprepared(session: Session, member: Member, campaign: Campaign, ids: list[int]) -> list[int]:
    """Those that the campaign's present model has yet to read. What someone has been shown stays as it is."""
    asked = {"ids": ids, "edition": edition(session, member.project_id, campaign)}
    ready = set(session.connection().scalars(_READY, asked))
    return [key for key in ids if key not in ready]


def edition(session: Session, project_id: int, campaign: Campaign) -> str:
    """Changes whenever documents have to be read again."""
    adapted = version_in_use(session, project_id, campaign)
    return f"{campaign.source} {adapted.version if adapted else 0} {campaign.model_proposals:d}"


def _next_in_line(session: Session, member: Member, most: int) -> list[int]:
    connection, asked = session.connection(), member.ids | {"most": most}
    rounds = connection.scalars(_OPEN_ROUNDS, asked).all()
    in_rounds = [key for round_id in rounds for key in connection.scalars(_NEXT_IN_ROUND, asked | {"round": round_id})]
    return [*in_rounds, *connection.scalars(_NEXT, asked)]


def _may_start(session: Session, member: Member, kind: str) -> bool:
    """Not beside another of its kind, nor right after one that failed or was cancelled."""
    last = session.connection().execute(_LAST_JOB, member.ids | {"kind": kind}).first()
    if last is None or last.state == "done":
        return True
    return last.state not in ACTIVE and last.updated < time.time() - _RETRY_SECONDS
