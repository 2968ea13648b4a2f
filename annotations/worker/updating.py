"""Applying a file to documents that the project already has."""

from collections.abc import Sequence

from sqlmodel import col, select

from annotations.documents.editing import take_on_fields
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from core.documents import Document


def update_documents(member: Member, documents: Sequence[Document]) -> int:
    """Returns how many of them the project still has."""
    arriving = {document.id: document for document in documents}
    ours = select(DocumentRow).where(DocumentRow.project_id == member.project_id, col(DocumentRow.name).in_(arriving))
    with member.writing("admin") as session:
        rows = session.exec(ours).all()
        for row in rows:
            take_on_fields(session, row, arriving[row.name])
    return len(rows)
