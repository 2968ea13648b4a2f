"""Check items: documents with known answers, slipped into each annotator's queue."""

from collections.abc import Collection
from typing import Any

from sqlmodel import col, select, update

from annotations.labelling.summaries import summarised
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import SummaryRow
from core.errors import InputError

MOST_OFFERED = 500

_IS_KNOWN = col(SummaryRow.known) > 0


def possible_checks(member: Member, name_part: str = "") -> dict[int, str]:
    """The first documents whose every pair has an imported or adjudicated label."""
    return _known(member, name_part=name_part, limit=MOST_OFFERED)


def chosen_checks(member: Member) -> dict[int, str]:
    chosen = select(DocumentRow.id).filter_by(project_id=member.project_id, is_check=True).correlate(None)
    return _known(member, col(SummaryRow.document_id).in_(chosen))


def choose_checks(member: Member, document_ids: Collection[int]) -> None:
    if _known(member, col(SummaryRow.document_id).in_(document_ids)).keys() != set(document_ids):
        raise InputError("A check item needs an imported or adjudicated label for every pair.")
    with member.writing("admin") as session:
        ours = update(DocumentRow).filter_by(project_id=member.project_id).execution_options(synchronize_session=False)
        session.exec(ours.filter_by(is_check=True).values(is_check=False))
        session.exec(ours.where(col(DocumentRow.id).in_(document_ids)).values(is_check=True))


def _known(member: Member, *conditions: Any, name_part: str = "", limit: int | None = None) -> dict[int, str]:
    member.require("admin")
    rows = summarised(member, [DocumentRow.id, DocumentRow.name], [_IS_KNOWN, *conditions], name_part, limit)
    return dict(map(tuple, rows))
