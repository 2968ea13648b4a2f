"""Check items: documents with known answers, slipped into each annotator's queue."""

from collections.abc import Collection

from sqlmodel import col, select, update

from annotations.documents import HAS_LABELS, stored_documents
from annotations.labelling.gold import derive_gold
from annotations.people.rights import Member
from annotations.storage.tables import DocumentRow
from core.errors import InputError


def possible_checks(member: Member) -> dict[int, str]:
    """The documents whose every pair has an imported or adjudicated label."""
    with member.reading("admin") as session:
        return {
            stored.id: stored.document.id
            for stored in stored_documents(session, member.project_id, HAS_LABELS)
            if {state.status for state in derive_gold(stored.document).pairs.values()} <= {"imported", "adjudicated"}
            and stored.pair_ids
        }


def chosen_checks(member: Member) -> list[int]:
    with member.reading("admin") as session:
        return list(
            session.exec(
                select(DocumentRow.id).where(DocumentRow.project_id == member.project_id, col(DocumentRow.is_check))
            )
        )


def choose_checks(member: Member, document_ids: Collection[int]) -> None:
    if not possible_checks(member).keys() >= set(document_ids):
        raise InputError("A check item needs an imported or adjudicated label for every pair.")
    with member.writing("admin") as session:
        ours = update(DocumentRow).where(col(DocumentRow.project_id) == member.project_id)
        session.exec(
            ours.values(is_check=col(DocumentRow.id).in_(document_ids)).execution_options(synchronize_session=False)
        )
