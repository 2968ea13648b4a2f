"""Changing the queue by hand: what is in it, who gets what, and who holds what."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, exists, or_, select, update

from annotations.campaigns.campaign import campaign_of, refresh_open
from annotations.campaigns.queue import IS_WAITING, NEVER
from annotations.campaigns.suggestions import keep_ahead
from annotations.documents.stored import HAS_LABELS, batches, document_ids, ids_in_project
from annotations.labelling.summaries import refresh_summaries
from annotations.people.accounts import UNNAMED
from annotations.people.rights import Member, Role, has_accounts
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.people import AccountRow, MembershipRow
from core.errors import InputError


@dataclass(frozen=True)
class Holding:
    """`expires` is None for a document that was given by hand."""

    document_id: int
    document: str
    person: str
    since: float
    expires: float | None
    is_looking: bool


def assignable_people(member: Member) -> list[str]:
    with member.reading("adjudicator") as session:
        return list(_people(session, member))


def account_ids(session: Session, member: Member, names: Iterable[str]) -> list[int]:
    """Raises InputError for a name that cannot label in this project."""
    people, names = _people(session, member), list(dict.fromkeys(names))
    if not names:
        raise InputError("Choose at least one person.")
    if strangers := [name for name in names if name not in people]:
        raise InputError(f"{strangers[0]} is not a member of this project.")
    return [people[name] for name in names]


def assign(member: Member, ids: Collection[int], names: Collection[str]) -> int:
    """Those people get these documents before any others. Returns how many were newly given to someone."""
    return _give(member, "admin", ids, names)


def label_now(member: Member, ids: Sequence[int]) -> int | None:
    """Puts them first in this person's queue. Returns the first that they have not finished, if there is one."""
    _give(member, "adjudicator", ids, [member.person.name])
    theirs = select(AssignmentRow.document_id).filter_by(account_id=member.person.id, given=True)
    theirs = theirs.join(DocumentRow).where(DocumentRow.project_id == member.project_id, IS_WAITING)
    with member.reading("adjudicator") as session:
        waiting = set(session.exec(theirs))
    return next((key for key in ids if key in waiting), None)


def set_queued(member: Member, ids: Collection[int], queued: bool) -> int:
    """Labels already given stay. Returns how many documents changed."""
    changed = 0
    for batch in batches(list(ids), 2000):
        with member.writing("admin") as session:
            changed += queue_documents(session, member, ids_in_project(session, member.project_id, batch), queued)
    refresh_summaries(member)
    keep_ahead(member)
    return changed


def queue_documents(session: Session, member: Member, ids: Collection[int], queued: bool) -> int:
    """For ids that are known to be the project's."""
    changed, campaign = 0, campaign_of(session, member.project_id)
    for batch in batches(list(ids)):
        chosen = col(DocumentRow.id).in_(batch)
        change = update(DocumentRow).where(chosen, col(DocumentRow.for_labelling) != queued)
        changed += session.connection().execute(change.values(for_labelling=queued)).rowcount
        refresh_open(session, campaign, chosen)
        if not queued:
            held = update(AssignmentRow).where(col(AssignmentRow.document_id).in_(batch), col(AssignmentRow.given))
            session.connection().execute(held.values(given=False, expires=0))
    return changed


def left_out(member: Member) -> list[int]:
    """The documents that have no labels and are not in the queue."""
    with member.reading("admin") as session:
        return document_ids(session, member.project_id, ~col(DocumentRow.for_labelling), ~HAS_LABELS)


def holdings(member: Member) -> list[Holding]:
    """By person, oldest first."""
    query = select(AssignmentRow, DocumentRow.name, AccountRow.name).select_from(AssignmentRow)
    query = query.join(DocumentRow).join(AccountRow).where(DocumentRow.project_id == member.project_id, IS_WAITING)
    query = query.where(AssignmentRow.expires > time.time()).order_by(AccountRow.name_key, col(AssignmentRow.created))
    with member.reading("admin") as session:
        return [
            Holding(row.document_id, name, person, row.created, None if row.given else row.expires, row.looking)
            for row, name, person in session.exec(query)
        ]


def release(member: Member, held: Collection[tuple[int, str]]) -> int:
    """Let these (document, person) reservations lapse now. Labels given so far, or still on their way, are kept."""
    released = 0
    with member.writing("admin") as session:
        ours = set(ids_in_project(session, member.project_id, (document_id for document_id, _ in held)))
        for document_id, name in held:
            theirs = select(AssignmentRow).filter_by(document_id=document_id, finished=False)
            assignment = session.exec(theirs.join(AccountRow).where(AccountRow.name == name)).first()
            if assignment is not None and document_id in ours and assignment.expires > 0:
                assignment.expires, assignment.given = 0, False
                released += 1
    return released


def _give(member: Member, role: Role, ids: Collection[int], names: Collection[str]) -> int:
    given = set()
    with member.writing(role) as session:
        people = account_ids(session, member, names)
        for batch in batches(ids_in_project(session, member.project_id, ids)):
            rows = session.exec(select(AssignmentRow).where(col(AssignmentRow.document_id).in_(batch)))
            known = {(row.document_id, row.account_id): row for row in rows}
            for document_id, person in ((document_id, person) for document_id in batch for person in people):
                row = known.get((document_id, person)) or AssignmentRow(
                    document_id=document_id, account_id=person, expires=0
                )
                if not row.finished and not row.given:
                    row.given, row.skipped, row.looking, row.expires = True, False, False, NEVER
                    session.add(row)
                    given.add(document_id)
    keep_ahead(member)
    return len(given)


def _people(session: Session, member: Member) -> dict[str, int]:
    """While nobody signs in, every name can label. After that, the members and the workspace's admins can.

    The placeholder for a visitor without a name never can, because Annotate asks for a name first.
    """
    query = select(AccountRow.name, AccountRow.id).order_by(AccountRow.name_key)
    is_member = exists().where(
        col(MembershipRow.account_id) == AccountRow.id, col(MembershipRow.project_id) == member.project_id
    )
    if has_accounts(session):
        query = query.where(or_(is_member, col(AccountRow.is_admin), col(AccountRow.id) == member.person.id))
    return dict(session.exec(query.where(AccountRow.name != UNNAMED)).all())
