"""Combinations of slices that a project has given a name."""

from collections.abc import Sequence

from sqlmodel import col, delete, select

from annotations.people.rights import Member
from annotations.storage.tables.runs import SavedSliceRow
from annotations.typed_text import required
from core.errors import InputError


def saved_slices(member: Member) -> dict[str, list[str]]:
    """Each name with the slices that it combines."""
    ours = select(SavedSliceRow).where(SavedSliceRow.project_id == member.project_id)
    with member.reading("adjudicator") as session:
        return {row.name: row.parts for row in session.exec(ours.order_by(SavedSliceRow.name))}


def save_slice(member: Member, name: str, parts: Sequence[str]) -> None:
    name = required(name, "a name for the slice", 80)
    if not parts:
        raise InputError("Choose the slices to combine first.")
    with member.writing("adjudicator") as session:
        if session.get(SavedSliceRow, (member.project_id, name)):
            raise InputError(f"A slice is already saved as {name}. Choose another name, or delete that one.")
        session.add(SavedSliceRow(project_id=member.project_id, name=name, parts=list(parts)))


def delete_slice(member: Member, name: str) -> None:
    ours = col(SavedSliceRow.project_id) == member.project_id
    with member.writing("adjudicator") as session:
        session.exec(delete(SavedSliceRow).where(ours, col(SavedSliceRow.name) == name))
