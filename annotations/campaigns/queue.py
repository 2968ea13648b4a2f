"""Who labels which document next. A reservation holds a document for one person until it lapses."""

import time
from collections.abc import Collection, Sequence
from typing import Any, Literal

from sqlalchemy import Boolean, Connection, Row, and_, bindparam
from sqlmodel import Session, col, exists, func, insert, or_, select, update

from annotations.campaigns.campaign import WANTED, Campaign, campaign_of, refresh_one_open
from annotations.campaigns.effort import record_effort
from annotations.documents.stored import in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import (
    AssignmentRow,
    BookmarkRow,
    RoundDocumentRow,
    RoundPersonRow,
    RoundRow,
    SuggestedRow,
)
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import PairRow, SightingRow
from annotations.storage.tables.people import MembershipRow
from core.documents import Chain

Mode = Literal["pair", "anaphor", "document"]
Want = Literal["now", "ahead", "previous"] | int | None

# When a document that was given by hand lapses.
NEVER = 1e18
# Renewing a reservation on every key would double the writes.
_RENEWAL_SHARE = 0.9
_LOOKING_SECONDS = 120
_SPARE_DOCUMENTS = 5
# How far to look for a first document that is not blind.
_FIRST_AMONG = 16
# Before and after every priority.
_START, _END = -1.0, 1e18

HAS_PAIRS = exists().where(col(PairRow.document_id) == DocumentRow.id)
IN_OPEN_ROUND = (
    exists()
    .where(col(RoundDocumentRow.document_id) == DocumentRow.id, col(RoundDocumentRow.round_id) == RoundRow.id)
    .where(col(RoundRow.closed).is_(None))
    .correlate(DocumentRow)
)
IS_WAITING = and_(
    ~col(AssignmentRow.finished),
    ~col(AssignmentRow.skipped),
    or_(col(DocumentRow.is_open), col(AssignmentRow.is_check), col(AssignmentRow.given)),
)

# Built once, because they run for every label and building a query costs more than running it.
_IS_OWN = col(AssignmentRow.account_id) == bindparam("person")
_IS_THIS = col(AssignmentRow.document_id) == bindparam("document")
_OWN = select(AssignmentRow).join(DocumentRow).where(_IS_OWN, in_project(bindparam("project")))
_SHOWN = select(SuggestedRow.source).where(SuggestedRow.document_id == DocumentRow.id, col(AssignmentRow.assisted))
_HAS_SEEN = exists().where(
    col(SightingRow.document_id) == DocumentRow.id, col(SightingRow.account_id) == bindparam("person")
)
_OWN_FOR_DOCUMENT = _OWN.where(_IS_THIS).add_columns(
    _SHOWN.scalar_subquery().label("suggested_by"), _HAS_SEEN.label("has_seen_help"), col(DocumentRow.conversation)
)
_OWN_WAITING = _OWN.add_columns(col(DocumentRow.conversation), HAS_PAIRS.label("has_pairs")).where(IS_WAITING)
_OWN_WAITING = _OWN_WAITING.order_by(~col(AssignmentRow.given), col(AssignmentRow.created), col(DocumentRow.id))
_CHANGE = update(AssignmentRow).where(_IS_OWN, _IS_THIS)
_ASSIGN = insert(AssignmentRow)
_ROLE = select(MembershipRow.role).filter_by(project_id=bindparam("project"), account_id=bindparam("person"))

_HOLDERS = select(func.count()).where(
    AssignmentRow.document_id == DocumentRow.id,
    ~col(AssignmentRow.is_check),
    or_(col(AssignmentRow.finished), col(AssignmentRow.expires) > bindparam("now")),
    or_(~col(AssignmentRow.looking), bindparam("may_look", type_=Boolean)),
    ~_IS_OWN,
)
_HAS_ROOM = _HOLDERS.scalar_subquery() < WANTED
_STILL_FREE = select(DocumentRow.id).where(DocumentRow.id == bindparam("document"), _HAS_ROOM)
_PLACE = (DocumentRow.id, DocumentRow.priority, DocumentRow.split, DocumentRow.draw, DocumentRow.conversation)
_UNSEEN = select(*_PLACE, WANTED.label("wanted")).where(  # type: ignore[call-overload]
    ~exists().where(col(AssignmentRow.document_id) == DocumentRow.id, _IS_OWN),
    or_(~bindparam("pairs_only", type_=Boolean), HAS_PAIRS),
)
_OURS = col(DocumentRow.project_id) == bindparam("project")
_IN_ORDER = _UNSEEN.where(
    _OURS, col(DocumentRow.is_open), col(DocumentRow.priority) >= bindparam("start"), ~IN_OPEN_ROUND
).order_by(col(DocumentRow.priority), col(DocumentRow.id))
_FIRST_UNSEEN = _IN_ORDER.limit(1)
_FREE = _IN_ORDER.where(_HAS_ROOM).limit(bindparam("most"))
_FREE_IN_ROUND = (
    _UNSEEN.join(RoundDocumentRow)
    .where(RoundDocumentRow.round_id == bindparam("round"), col(DocumentRow.is_open), _HAS_ROOM)
    .order_by(col(RoundDocumentRow.position))
    .limit(bindparam("most"))
)
_OWN_ROUNDS = (
    select(RoundRow.id)
    .join(RoundPersonRow)
    .where(RoundPersonRow.account_id == bindparam("person"), RoundRow.project_id == bindparam("project"))
    .where(col(RoundRow.closed).is_(None))
    .order_by(col(RoundRow.id))
)
_NEXT_CHECK = _UNSEEN.where(_OURS, col(DocumentRow.is_check)).order_by(col(DocumentRow.shuffle)).limit(1)

_MARKS = (col(BookmarkRow.project_id) == bindparam("project"), col(BookmarkRow.account_id) == bindparam("person"))
_BOOKMARKS = select(BookmarkRow.by_pair, BookmarkRow.priority, BookmarkRow.served).where(*_MARKS)
_MOVE_BOOKMARK = update(BookmarkRow).where(*_MARKS, col(BookmarkRow.by_pair) == bindparam("pairs_only"))


def held_documents(
    session: Session, member: Member, campaign: Campaign, renew: bool = True, working: bool = False
) -> list[int]:
    """This person's reservations, in the order to do them. One that lapsed comes back unless others took its place.

    Someone who is `working` has just sent labels, and so is no longer only looking.
    """
    return [assignment.document_id for assignment in _held(session, member, campaign, renew, working)]


def wanted_document(
    session: Session, member: Member, campaign: Campaign, want: Want, have: Collection[int], mode: Mode, working: bool
) -> int | None:
    """One to work on "now", one "ahead" of need, the "previous" one, or one of the person's own by its id."""
    if want is None:
        return None
    if isinstance(want, int):
        return want if own_assignment(session, member, want) else None
    if want == "previous":
        return last_finished(session, member, have)
    held = _held(session, member, campaign, True, working)
    # A thread is not fetched ahead while its sibling is unfinished, as it will start from that one's labels.
    begun = {row.conversation for row in held if want == "ahead" and row.document_id in have} - {None}
    for row in held:
        if row.document_id not in have and (row.has_pairs or row.given or mode != "pair"):
            return None if row.conversation in begun else row.document_id
    return reserve(session, member, campaign, want == "ahead", mode, working, begun)


def reserve(
    session: Session,
    member: Member,
    campaign: Campaign,
    ahead: bool,
    mode: Mode = "pair",
    working: bool = False,
    begun: Collection[str | None] = (),
) -> int | None:
    """Reserve the next document. One fetched `ahead` of need is granted only while plenty are left for others.

    Someone in an open round gets only that round's documents. For everyone else, a bookmark spares the way past all
    that they have done and that still waits for someone else.
    """
    connection, asking = session.connection(), _asking(session, member, campaign) | {"pairs_only": mode == "pair"}
    start, served, served_in_all = _bookmark(connection, member, mode == "pair")
    is_first = campaign.assisted and not served_in_all
    asking["most"] = _FIRST_AMONG if is_first else _SPARE_DOCUMENTS + 1
    if rounds := open_rounds(session, member):
        free = [row for key in rounds for row in connection.execute(_FREE_IN_ROUND, asking | {"round": key})]
    else:
        first = connection.execute(_FIRST_UNSEEN, asking | {"start": start}).first()
        start = _END if first is None else first.priority
        free = list(connection.execute(_FREE, asking | {"start": start}))
    if is_first:
        free.sort(key=lambda row: campaign.is_blind(row.split, row.draw, row.wanted))
    chosen = None
    if len(free) > (_SPARE_DOCUMENTS if ahead else 0) and free[0].conversation not in begun:
        served += 1
        check = connection.scalar(_NEXT_CHECK, asking) if (served_in_all + 1) % campaign.check_every == 0 else None
        chosen, looking = check or free[0].id, asking["may_look"] and not (working or ahead)
        holder = {"document_id": chosen, "account_id": member.person.id, "is_check": check is not None}
        connection.execute(_ASSIGN, holder | {"looking": looking, "expires": time.time() + _seconds(campaign, looking)})
    connection.execute(_MOVE_BOOKMARK, member.ids | {"pairs_only": mode == "pair", "priority": start, "served": served})
    return chosen


def finish(
    session: Session, member: Member, campaign: Campaign, document_id: int, chains: Sequence[Chain] | None = None
) -> None:
    """`chains` are the person's, if they are complete."""
    done = {"person": member.person.id, "document": document_id, "finished": True, "skipped": False, "looking": False}
    session.connection().execute(_CHANGE, done)
    refresh_one_open(session, campaign, document_id)
    if chains is not None:
        record_effort(session, member, document_id, chains)


def last_finished(session: Session, member: Member, skipping: Collection[int]) -> int | None:
    """Or skipped."""
    is_past = col(AssignmentRow.finished) | col(AssignmentRow.skipped)
    earlier = _OWN.where(is_past, col(DocumentRow.id).not_in(skipping))
    assignment = session.exec(earlier.order_by(col(AssignmentRow.created).desc()).limit(1), params=member.ids).first()
    return assignment.document_id if assignment else None


def own_assignment(session: Session, member: Member, document_id: int) -> Row[Any] | None:
    """Its columns, with `conversation`, `has_seen_help` and `suggested_by`: the source of what they were handed."""
    return session.connection().execute(_OWN_FOR_DOCUMENT, member.ids | {"document": document_id}).first()


def change_assignment(session: Session, member: Member, document_id: int, **values: Any) -> None:
    session.connection().execute(_CHANGE, {"person": member.person.id, "document": document_id, **values})


def has_work(member: Member) -> bool:
    """Whether Annotate would hand this person a document now. It reserves none."""
    with member.reading("annotator") as session:
        connection, campaign = session.connection(), campaign_of(session, member.project_id)
        if _held(session, member, campaign, renew=False, working=False):
            return True
        start = next((mark.priority for mark in connection.execute(_BOOKMARKS, member.ids) if not mark.by_pair), _START)
        asking = _asking(session, member, campaign) | {"pairs_only": False, "most": 1, "start": start}
        if rounds := open_rounds(session, member):
            return any(connection.scalar(_FREE_IN_ROUND, asking | {"round": key}) for key in rounds)
        return connection.scalar(_FREE, asking) is not None


def open_rounds(session: Session, member: Member) -> Sequence[int]:
    """Those that this person is in, oldest first."""
    return session.connection().scalars(_OWN_ROUNDS, member.ids).all()


def count_without_pairs(session: Session, member: Member) -> int:
    """The open documents that this person could label, though not by pair."""
    rounds = open_rounds(session, member)
    in_theirs = select(RoundDocumentRow.document_id).where(col(RoundDocumentRow.round_id).in_(rounds))
    done = exists().where(col(AssignmentRow.document_id) == DocumentRow.id, _IS_OWN, ~IS_WAITING)
    waiting = select(func.count()).select_from(DocumentRow).where(_OURS, col(DocumentRow.is_open), ~HAS_PAIRS, ~done)
    waiting = waiting.where(col(DocumentRow.id).in_(in_theirs) if rounds else ~IN_OPEN_ROUND)
    return session.exec(waiting, params=member.ids).one()


def rewind_bookmarks(session: Session, project_id: int) -> None:
    """Call when documents become available in a way that the triggers cannot see."""
    session.exec(update(BookmarkRow).filter_by(project_id=project_id).values(priority=_START))


def _held(session: Session, member: Member, campaign: Campaign, renew: bool, working: bool) -> list[Row[Any]]:
    connection, now = session.connection(), time.time()
    held = []
    for assignment in connection.execute(_OWN_WAITING, member.ids).all():
        if (assignment.expires <= now or assignment.looking) and not assignment.is_check:
            this = _asking(session, member, campaign) | {"document": assignment.document_id}
            if connection.scalar(_STILL_FREE, this) is None:
                continue
        looking = assignment.looking and not working
        seconds = _seconds(campaign, looking)
        if renew and (assignment.expires < now + seconds * _RENEWAL_SHARE or looking != assignment.looking):
            change_assignment(session, member, assignment.document_id, expires=now + seconds, looking=looking)
        held.append(assignment)
    return held


def _seconds(campaign: Campaign, looking: bool) -> float:
    return min(campaign.reservation_minutes * 60, _LOOKING_SECONDS if looking else NEVER)


def _asking(session: Session, member: Member, campaign: Campaign) -> dict[str, Any]:
    """The parameters of the queries for room. What an admin or adjudicator only looks at is free for annotators."""
    is_admin = member.person.is_workspace_admin(session)
    may_look = is_admin or session.connection().scalar(_ROLE, member.ids) != "annotator"
    return member.ids | campaign.overlap_values | {"now": time.time(), "may_look": may_look}


def _bookmark(connection: Connection, member: Member, by_pair: bool) -> tuple[float, int, int]:
    """Its place, and how many documents were served through it and through both."""
    marks = {mark.by_pair: mark for mark in connection.execute(_BOOKMARKS, member.ids)}
    served = sum(mark.served for mark in marks.values())
    if by_pair in marks:
        return marks[by_pair].priority, marks[by_pair].served, served
    owner = {"project_id": member.project_id, "account_id": member.person.id, "by_pair": by_pair}
    connection.execute(insert(BookmarkRow), owner | {"priority": _START, "served": 0})
    return _START, 0, served
