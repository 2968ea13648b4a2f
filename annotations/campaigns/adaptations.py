"""The versions of a project's model that have learnt from its finished documents, and when the next is due."""

from dataclasses import dataclass

from sqlalchemy import bindparam
from sqlmodel import Session, col, exists, select

from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.documents.stored import in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AdaptationRow, AssignmentRow, LearntRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import RunRow
from core.models.chains.config import TASK as CHAINS
from core.models.names import BUILTIN

# The next attempt comes once the finished documents have grown by a third, but within these bounds.
FEWEST_NEW, _MOST_NEW = 5, 100

_ATTEMPTS = (
    select(AdaptationRow)
    .filter_by(project_id=bindparam("project"), source=bindparam("source"))
    .order_by(col(AdaptationRow.id).desc())
)
_LATEST = _ATTEMPTS.limit(1)
_KNOWS_HELD_OUT = exists().where(
    col(LearntRow.adaptation_id) == AdaptationRow.id,
    col(LearntRow.document_id) == DocumentRow.id,
    col(DocumentRow.split) != "train",
)
_IN_USE = _LATEST.where(col(AdaptationRow.artefact).is_not(None), ~_KNOWS_HELD_OUT)
_COMPLETED_SINCE = (
    select(AssignmentRow.document_id)
    .join(DocumentRow)
    .where(col(AssignmentRow.completed) > bindparam("since"), ~col(AssignmentRow.is_check))
    .where(in_project(bindparam("project")), DocumentRow.split == "train")
    .limit(_MOST_NEW)
)


@dataclass(frozen=True)
class Attempt:
    """It has a `version` if it was accepted. `before` and `after` are corrections per 100 mentions."""

    created: float
    version: int | None
    learnt: int
    held_back: int
    before: float
    after: float
    is_in_use: bool


def version_in_use(session: Session, project_id: int, campaign: Campaign) -> AdaptationRow | None:
    """A version is withdrawn as soon as a document that it learnt from is moved to dev or test."""
    if not campaign.adapts:
        return None
    return session.exec(_IN_USE, params={"project": project_id, "source": campaign.source}).first()


def can_adapt(session: Session, campaign: Campaign) -> bool:
    """The built-in model and chain runs can."""
    if campaign.suggesting_run is None:
        return campaign.resolver == BUILTIN
    manifest = session.exec(select(RunRow.manifest).where(RunRow.id == campaign.suggesting_run)).first()
    return manifest is not None and manifest.get("task") == CHAINS


def is_due(session: Session, project_id: int, campaign: Campaign) -> bool:
    if not (campaign.assisted and campaign.adapts) or not can_adapt(session, campaign):
        return False
    connection, ours = session.connection(), {"project": project_id, "source": campaign.source}
    last = connection.execute(_LATEST, ours).first()
    since, known = (last.created, last.learnt + last.held_back) if last else (0, 0)
    new = connection.scalars(_COMPLETED_SINCE, ours | {"since": since}).all()
    return len(new) >= min(max(FEWEST_NEW, known // 3), _MOST_NEW)


def list_attempts(member: Member) -> list[Attempt]:
    """Those of the campaign's present model that came as far as a comparison, newest first."""
    with member.reading("adjudicator") as session:
        campaign = campaign_of(session, member.project_id)
        in_use = version_in_use(session, member.project_id, campaign)
        return [
            Attempt(row.created, row.version, row.learnt, row.held_back, row.before, row.after, row is in_use)
            for row in session.exec(_ATTEMPTS, params=member.ids | {"source": campaign.source})
            if row.before is not None and row.after is not None
        ]
