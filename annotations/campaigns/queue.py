"""Who labels which document next. A reservation holds a document for one person until it lapses."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, bindparam
from sqlmodel import Session, col, exists, func, insert, or_, select, update

from annotations.campaigns.campaign import WANTED, Campaign, refresh_one_open
from annotations.documents.stored import in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, BookmarkRow
from annotations.storage.tables.documents import DocumentRow

# Renewing a reservation on every key would double the writes.
_RENEWAL_SHARE = 0.9
_SPARE_DOCUMENTS = 5
# Before and after every priority.
_START, _END = -1.0, 1e18

# Built once, because they run for every label and building a query costs more than running it.
_IS_OWN = col(AssignmentRow.account_id) == bindparam("person")
_IS_THIS = col(AssignmentRow.document_id) == bindparam("document")
_OWN = select(AssignmentRow).join(DocumentRow).where(_IS_OWN, in_project(bindparam("project")))
_OWN_FOR_DOCUMENT = _OWN.where(_IS_THIS)
_OWN_WAITING = _OWN.where(
    ~col(AssignmentRow.finished), or_(col(DocumentRow.is_open), col(AssignmentRow.is_check))
).order_by(col(AssignmentRow.created))
_CHANGE = update(AssignmentRow).where(_IS_OWN, _IS_THIS)
_ASSIGN = insert(AssignmentRow)

_HOLDERS = select(func.count()).where(
    AssignmentRow.document_id == DocumentRow.id,
    ~col(AssignmentRow.is_check),
    or_(col(AssignmentRow.finished), col(AssignmentRow.expires) > bindparam("now")),
)
_HAS_ROOM = _HOLDERS.scalar_subquery() < WANTED
_STILL_FREE = select(DocumentRow.id).where(DocumentRow.id == bindparam("document"), _HAS_ROOM)
_UNSEEN = select(DocumentRow.id, DocumentRow.priority).where(
    DocumentRow.project_id == bindparam("project"),
    ~exists().where(col(AssignmentRow.document_id) == DocumentRow.id, _IS_OWN),
)
_IN_ORDER = _UNSEEN.where(col(DocumentRow.is_open), col(DocumentRow.priority) >= bindparam("start")).order_by(
    col(DocumentRow.priority), col(DocumentRow.id)
)
_FIRST_UNSEEN = _IN_ORDER.limit(1)
_FREE = _IN_ORDER.where(_HAS_ROOM).limit(_SPARE_DOCUMENTS + 1)
_NEXT_CHECK = _UNSEEN.where(col(DocumentRow.is_check)).order_by(col(DocumentRow.shuffle)).limit(1)

_MARK = (col(BookmarkRow.project_id) == bindparam("project"), col(BookmarkRow.account_id) == bindparam("person"))
_BOOKMARK = select(BookmarkRow.priority, BookmarkRow.served).where(*_MARK)
_MOVE_BOOKMARK = update(BookmarkRow).where(*_MARK)


def held_documents(session: Session, member: Member, campaign: Campaign) -> list[int]:
    """Renew this person's reservations, oldest first. One that lapsed comes back unless others have taken its place."""
    connection, now, seconds = session.connection(), time.time(), campaign.reservation_minutes * 60
    held = []
    for assignment in connection.execute(_OWN_WAITING, member.ids).all():
        this = {"person": member.person.id, "document": assignment.document_id}
        has_lapsed = assignment.expires <= now and not assignment.is_check
        if has_lapsed and connection.scalar(_STILL_FREE, this | campaign.overlap_values | {"now": now}) is None:
            continue
        if assignment.expires < now + seconds * _RENEWAL_SHARE:
            connection.execute(_CHANGE, this | {"expires": now + seconds})
        held.append(assignment.document_id)
    return held


def reserve(session: Session, member: Member, campaign: Campaign, ahead: bool) -> int | None:
    """Reserve the next document. One fetched `ahead` of need is granted only while plenty are left for others.

    The bookmark spares a person the way past all that they have done and that still waits for someone else.
    """
    connection, now = session.connection(), time.time()
    start, served = _bookmark(connection, member)
    first = connection.execute(_FIRST_UNSEEN, member.ids | {"start": start}).first()
    start = _END if first is None else first.priority
    free = connection.scalars(_FREE, member.ids | campaign.overlap_values | {"start": start, "now": now}).all()
    chosen = None
    if len(free) > (_SPARE_DOCUMENTS if ahead else 0):
        served += 1
        check = connection.scalar(_NEXT_CHECK, member.ids) if served % campaign.check_every == 0 else None
        chosen = check or free[0]
        holder = {"document_id": chosen, "account_id": member.person.id, "is_check": check is not None}
        connection.execute(_ASSIGN, holder | {"expires": now + campaign.reservation_minutes * 60})
    connection.execute(_MOVE_BOOKMARK, member.ids | {"priority": start, "served": served})
    return chosen


def finish(session: Session, member: Member, campaign: Campaign, document_id: int) -> None:
    session.connection().execute(_CHANGE, {"person": member.person.id, "document": document_id, "finished": True})
    refresh_one_open(session, campaign, document_id)


def last_finished(session: Session, member: Member, skipping: Collection[int]) -> int | None:
    earlier = _OWN.where(col(AssignmentRow.finished), col(DocumentRow.id).not_in(skipping))
    assignment = session.exec(earlier.order_by(col(AssignmentRow.created).desc()).limit(1), params=member.ids).first()
    return assignment.document_id if assignment else None


def own_assignment(session: Session, member: Member, document_id: int) -> Row[Any] | None:
    return session.connection().execute(_OWN_FOR_DOCUMENT, member.ids | {"document": document_id}).first()


def _bookmark(connection: Connection, member: Member) -> tuple[float, int]:
    if found := connection.execute(_BOOKMARK, member.ids).first():
        return found.priority, found.served
    owner = {"project_id": member.project_id, "account_id": member.person.id}
    connection.execute(insert(BookmarkRow), owner | {"priority": _START, "served": 0})
    return _START, 0
