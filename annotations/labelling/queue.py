"""Who labels which document next. A reservation holds a document for one person until it lapses."""

import time
from collections.abc import Collection

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, col, exists, func, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from annotations.labelling.campaign import Campaign
from annotations.people.rights import Member
from annotations.storage.tables import AssignmentRow, DocumentRow

# Renewing a reservation on every key would double the writes.
_RENEWAL_SHARE = 0.9
_SPARE_DOCUMENTS = 5

# Built once, because they run for every label and building a query costs more than running it.
# The addition keeps SQLite from starting at the project's index, which would visit every document.
_OWN = (
    select(AssignmentRow)
    .join(DocumentRow)
    .where(AssignmentRow.account_id == bindparam("person"), col(DocumentRow.project_id) + 0 == bindparam("project"))
)
_OWN_FOR_DOCUMENT = _OWN.where(AssignmentRow.document_id == bindparam("document"))
_OWN_WAITING = _OWN.where(
    ~col(AssignmentRow.finished), or_(col(DocumentRow.is_open), col(AssignmentRow.is_check))
).order_by(col(AssignmentRow.created))


def held_documents(session: Session, member: Member, campaign: Campaign) -> list[int]:
    """Renew this person's reservations, oldest first. One that lapsed comes back unless others have taken its place."""
    now, seconds = time.time(), campaign.reservation_minutes * 60
    held = []
    for assignment in session.exec(_OWN_WAITING, params=member.ids).all():
        if assignment.expires <= now and not assignment.is_check:
            free = select(DocumentRow.id).where(DocumentRow.id == assignment.document_id, _has_room(campaign, now))
            if session.exec(free).first() is None:
                continue
        if assignment.expires < now + seconds * _RENEWAL_SHARE:
            assignment.expires = now + seconds
        held.append(assignment.document_id)
    return held


def reserve(session: Session, member: Member, campaign: Campaign, ahead: bool) -> int | None:
    """Reserve the next document. One fetched `ahead` of need is granted only while plenty are left for others."""
    now = time.time()
    spare = _SPARE_DOCUMENTS if ahead else 0
    free = _unseen(member).where(col(DocumentRow.is_open), _has_room(campaign, now))
    found = session.exec(free.order_by(col(DocumentRow.priority), col(DocumentRow.id)).limit(spare + 1)).all()
    if len(found) <= spare:
        return None
    check = _due_check(session, member, campaign)
    assignment = AssignmentRow(
        document_id=check or found[0],
        account_id=member.person.id,
        expires=now + campaign.reservation_minutes * 60,
        is_check=check is not None,
    )
    session.add(assignment)
    return assignment.document_id


def last_finished(session: Session, member: Member, skipping: Collection[int]) -> int | None:
    earlier = _OWN.where(col(AssignmentRow.finished), col(DocumentRow.id).not_in(skipping))
    assignment = session.exec(earlier.order_by(col(AssignmentRow.created).desc()).limit(1), params=member.ids).first()
    return assignment.document_id if assignment else None


def own_assignment(session: Session, member: Member, document_id: int) -> AssignmentRow | None:
    return session.exec(_OWN_FOR_DOCUMENT, params=member.ids | {"document": document_id}).first()


def _unseen(member: Member) -> SelectOfScalar[int]:
    seen = exists().where(
        col(AssignmentRow.document_id) == DocumentRow.id, col(AssignmentRow.account_id) == member.person.id
    )
    return select(DocumentRow.id).where(DocumentRow.project_id == member.project_id, ~seen)


def _has_room(campaign: Campaign, now: float) -> ColumnElement[bool]:
    holders = select(func.count()).where(
        AssignmentRow.document_id == DocumentRow.id,
        ~col(AssignmentRow.is_check),
        or_(col(AssignmentRow.finished), col(AssignmentRow.expires) > now),
    )
    return holders.scalar_subquery() < campaign.wanted


def _due_check(session: Session, member: Member, campaign: Campaign) -> int | None:
    """Every `check_every`-th document of a person is a check item, while there are any that they have not seen."""
    checks = _unseen(member).where(col(DocumentRow.is_check))
    check = session.exec(checks.order_by(col(DocumentRow.shuffle)).limit(1)).first()
    if check is None:
        return None
    served = session.exec(select(func.count()).select_from(_OWN.subquery()), params=member.ids).one()
    return check if (served + 1) % campaign.check_every == 0 else None
