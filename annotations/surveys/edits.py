"""Users' corrections. They belong to the project, and so hold for all its analyses, earlier and later."""

from collections.abc import Iterable, Sequence

from sqlmodel import Session, delete, select

from annotations.people.rights import Member
from annotations.storage.tables.surveys import AttributeEditRow, RejectedOpinionRow
from annotations.typed_text import required
from core.errors import InputError
from core.formats.io.values import text_digest
from core.opinions.findings import WHOLE
from core.opinions.grouping import AttributeEdit, Edits, group_key
from core.opinions.indexed import Quoted


def project_edits(member: Member) -> Edits:
    with member.reading("adjudicator") as session:
        attributes = {row.group_key: AttributeEdit(row.leader, row.name, row.hidden) for row in _rows(session, member)}
        rejected = session.exec(select(RejectedOpinionRow.fingerprint).filter_by(project_id=member.project_id))
        return Edits(attributes, frozenset(rejected))


def merge_attributes(member: Member, wordings: Iterable[str], name: str | None = None) -> None:
    """Make one attribute of these wordings and of all that is grouped with them. With one attribute's, this renames.

    Without a `name`, it keeps one that a user gave, or else takes its commonest wording in each analysis.
    """
    name = None if name is None else required(name, "a name for the attribute", 60)
    if name == WHOLE:
        raise InputError(f"To count these as opinions on the whole product, merge them with “{WHOLE}”.")
    with member.writing("adjudicator") as session:
        rows = _grouped_rows(session, member, wordings)
        leader, name = rows[0].leader, name or next((row.name for row in rows if row.name), None)
        for row in rows:
            row.leader, row.name, row.hidden = leader, name, False


def hide_attributes(member: Member, wordings: Sequence[str]) -> None:
    if WHOLE in wordings:
        raise InputError("The product itself cannot be hidden.")
    with member.writing("adjudicator") as session:
        for row in _grouped_rows(session, member, wordings):
            row.hidden = True


def undo_attribute_edit(member: Member, edit: AttributeEdit) -> None:
    """Show a hidden attribute again as it was, or else take back its merge and its name."""
    with member.writing("adjudicator") as session:
        rows = [row for row in _rows(session, member) if AttributeEdit(row.leader, row.name, row.hidden) == edit]
        for row in rows:
            if edit.hidden and (edit.name or len(rows) > 1):
                row.hidden = False
            else:
                session.delete(row)


def reject_opinion(member: Member, quoted: Quoted) -> None:
    """In every copy of its review."""
    row = RejectedOpinionRow(
        project_id=member.project_id, fingerprint=quoted.fingerprint, text_hash=text_digest(quoted.text)
    )
    with member.writing("adjudicator") as session:
        session.merge(row)


def restore_opinion(member: Member, quoted: Quoted) -> None:
    with member.writing("adjudicator") as session:
        session.exec(delete(RejectedOpinionRow).filter_by(project_id=member.project_id, fingerprint=quoted.fingerprint))


def _rows(session: Session, member: Member) -> Sequence[AttributeEditRow]:
    return session.exec(select(AttributeEditRow).filter_by(project_id=member.project_id).order_by("group_key")).all()


def _grouped_rows(session: Session, member: Member, wordings: Iterable[str]) -> list[AttributeEditRow]:
    """The rows of these wordings, new where they have none, and those of the groups that were merged with them."""
    keys = list(dict.fromkeys(map(group_key, wordings)))
    if not keys:
        raise InputError("Choose an attribute first.")
    rows = {row.group_key: row for row in _rows(session, member)}
    for key in (key for key in keys if key not in rows):
        rows[key] = AttributeEditRow(project_id=member.project_id, group_key=key, leader=key)
        session.add(rows[key])
    leaders = {rows[key].leader for key in keys}
    return [row for row in rows.values() if row.leader in leaders]
