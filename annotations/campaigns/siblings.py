"""Threads of one conversation that begin with the same posts. Offsets inside those posts are the same in each."""

from typing import NamedTuple

from sqlmodel import Session, col, select

from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow
from core.documents import shared_end
from core.formats.native import from_record


class Sibling(NamedTuple):
    """The shared posts are the text before `end`."""

    id: int
    name: str
    end: int


def shared_beginnings(session: Session, project_id: int, document_id: int, person: int | None = None) -> list[Sibling]:
    """Those that share the most come first. With a `person`, only those that they have finished, and no check item."""
    conversation = session.exec(select(DocumentRow.conversation).where(DocumentRow.id == document_id)).first()
    if conversation is None:
        return []
    related = select(DocumentRow.id, DocumentRow.name, DocumentRow.record).where(
        DocumentRow.project_id == project_id, DocumentRow.conversation == conversation, DocumentRow.id != document_id
    )
    if person is not None:
        related = related.join(AssignmentRow).where(AssignmentRow.account_id == person)
        related = related.where(col(AssignmentRow.finished), ~col(AssignmentRow.is_check))
    if not (rows := session.exec(related.order_by(col(DocumentRow.id))).all()):
        return []
    thread = from_record(session.exec(select(DocumentRow.record).where(DocumentRow.id == document_id)).one())
    siblings = (Sibling(key, name, shared_end(thread, from_record(other))) for key, name, other in rows)
    return sorted((sibling for sibling in siblings if sibling.end), key=lambda sibling: -sibling.end)
