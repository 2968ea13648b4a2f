"""The documents that the person asking has had. Nothing here tells a check item from any other document."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, or_, select

from annotations.documents.listing import IS_THEIRS
from annotations.documents.search import matching
from annotations.documents.stored import in_project
from annotations.labelling.own_labels import own_labelling
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow
from core.documents import Document
from core.formats.io.decoding import storable
from core.formats.native import from_record
from core.labels.labelling import Labelling

PROGRESS = {"unfinished": "Not finished", "finished": "Finished", "skipped": "Skipped"}

_FINISHED, _SKIPPED = col(AssignmentRow.finished), col(AssignmentRow.skipped)
_HAS_PROGRESS = {"finished": _FINISHED, "skipped": ~_FINISHED & _SKIPPED, "unfinished": ~_FINISHED & ~_SKIPPED}


@dataclass(frozen=True)
class OwnDocument:
    """`progress` is a key of PROGRESS, and `had` the time at which they got it."""

    id: int
    name: str
    text: str
    progress: str
    had: float


@dataclass(frozen=True)
class OwnLabels:
    """`document` has only its text and its posts."""

    id: int
    document: Document
    labelling: Labelling


def find_own_documents(member: Member, query: str = "", progress: str | None = None) -> list[int]:
    """Returns their ids, the latest first."""
    with member.reading("annotator") as session:
        theirs = _theirs(member, select(AssignmentRow.document_id)).where(*matching(session, query))
        if progress is not None:
            theirs = theirs.where(_HAS_PROGRESS[progress])
        latest_first = theirs.order_by(col(AssignmentRow.created).desc(), col(AssignmentRow.document_id))
        return list(session.connection().scalars(latest_first).all())


def describe_own_documents(member: Member, ids: Sequence[int]) -> list[OwnDocument]:
    theirs = _theirs(member, select(DocumentRow, AssignmentRow)).where(col(DocumentRow.id).in_(ids))
    with member.reading("annotator") as session:
        described = {
            row.id: OwnDocument(row.id, row.name, row.record["text"], _progress(held), held.created)
            for row, held in session.exec(theirs)
        }
    return [described[key] for key in ids if key in described]


def own_document(member: Member, name: str) -> OwnLabels | None:
    """Returns None alike for a document that is not there and for one that is someone else's."""
    named = (DocumentRow.project_id == member.project_id, DocumentRow.name == storable(name))
    with member.reading("annotator") as session:
        row = session.exec(_theirs(member, select(DocumentRow)).where(*named)).first()
        if row is None:
            return None
        imported, labelling = from_record(row.record), own_labelling(session, member, row.id).labelling
    return OwnLabels(row.id, Document(imported.id, imported.text, turns=imported.turns), labelling)


def _theirs(member: Member, query: Any) -> Any:
    assigned = query.select_from(AssignmentRow).join(DocumentRow).where(AssignmentRow.account_id == member.person.id)
    return assigned.where(in_project(member.project_id), or_(_SKIPPED, IS_THEIRS))


def _progress(held: AssignmentRow) -> str:
    if held.finished:
        return "finished"
    return "skipped" if held.skipped else "unfinished"
