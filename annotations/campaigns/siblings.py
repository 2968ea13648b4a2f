"""Threads of one conversation that begin with the same posts. Offsets inside those posts are the same in each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow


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
    record = session.exec(select(DocumentRow.record).where(DocumentRow.id == document_id)).one()
    siblings = (Sibling(key, name, _shared_end(record, other)) for key, name, other in rows)
    return sorted((sibling for sibling in siblings if sibling.end), key=lambda sibling: -sibling.end)


def _shared_end(first: Mapping[str, Any], second: Mapping[str, Any]) -> int:
    """Of two native records."""
    end = 0
    for turn, other in zip(first.get("turns", ()), second.get("turns", ()), strict=False):
        is_same_post = all(turn.get(field) == other.get(field) for field in ("start", "end", "speaker"))
        if not is_same_post or first["text"][end : turn["end"]] != second["text"][end : turn["end"]]:
            break
        end = turn["end"]
    return end
