"""Skipping a document, and flagging one for the admin."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlmodel import Session, col, delete, func, select

from annotations.campaigns.queue import change_assignment, own_assignment
from annotations.documents.stored import batches, ids_in_project, in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, FlagRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.people import AccountRow
from core.errors import InputError
from core.formats.io.decoding import storable

FLAG_REASONS = {"not_english": "Not English", "spam": "Spam", "unclear": "Unclear"}
_LONGEST_NOTE = 5000


@dataclass(frozen=True)
class Flag:
    """`reason` is a key of FLAG_REASONS, and `text` is the document's."""

    document_id: int
    document: str
    person: str
    reason: str
    note: str
    created: float
    text: str


def set_aside(session: Session, member: Member, document_id: int, reason: str | None, note: str = "") -> None:
    """Free the document for others, and offer it to this person no more. With a reason, flag it too."""
    assignment = own_assignment(session, member, document_id)
    if assignment is None:
        raise InputError("That document was not given to you.")
    if reason is not None and reason not in FLAG_REASONS:
        raise InputError(f"A flag needs one of these reasons: {', '.join(FLAG_REASONS)}.")
    if len(note) > _LONGEST_NOTE:
        raise InputError(f"A flag's note has at most {_LONGEST_NOTE:,} characters; this one has {len(note):,}.")
    if not assignment.finished:
        change_assignment(session, member, document_id, skipped=True, given=False, looking=False, expires=0)
    if reason is not None:
        session.merge(FlagRow(document_id=document_id, account_id=member.person.id, reason=reason, note=storable(note)))


def list_flags(member: Member, document_id: int | None = None, limit: int | None = None) -> list[Flag]:
    """Newest first."""
    columns = FlagRow, DocumentRow.name, AccountRow.name, DocumentRow.record
    query = select(*columns).select_from(FlagRow).join(DocumentRow).join(AccountRow)
    query = query.where(in_project(member.project_id)).order_by(col(FlagRow.created).desc()).limit(limit)
    with member.reading("adjudicator") as session:
        rows = session.exec(query if document_id is None else query.where(FlagRow.document_id == document_id))
        return [
            Flag(row.document_id, name, person, row.reason, row.note, row.created, record["text"])
            for row, name, person, record in rows
        ]


def count_flags(member: Member) -> int:
    """The number of flagged documents."""
    flagged = select(func.count(col(FlagRow.document_id).distinct())).select_from(FlagRow).join(DocumentRow)
    with member.reading("adjudicator") as session:
        return session.exec(flagged.where(in_project(member.project_id))).one()


def dismiss_flags(member: Member, document_ids: Collection[int]) -> int:
    with member.writing("admin") as session:
        ours = batches(ids_in_project(session, member.project_id, document_ids))
        return sum(session.exec(delete(FlagRow).where(col(FlagRow.document_id).in_(ids))).rowcount for ids in ours)


def skipped_documents(member: Member) -> list[int]:
    """Those that someone has skipped and that still wait for labels."""
    skipped = select(DocumentRow.id).join(AssignmentRow).where(col(AssignmentRow.skipped), col(DocumentRow.is_open))
    with member.reading("admin") as session:
        return sorted(set(session.exec(skipped.where(DocumentRow.project_id == member.project_id))))


def offer_again(member: Member, document_ids: Collection[int]) -> None:
    """To those who skipped them."""
    with member.writing("admin") as session:
        for ids in batches(ids_in_project(session, member.project_id, document_ids)):
            skips = select(AssignmentRow).where(col(AssignmentRow.document_id).in_(ids), col(AssignmentRow.skipped))
            for assignment in session.exec(skips):
                assignment.skipped = False
