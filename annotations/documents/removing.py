"""Deleting a selection of documents, or a whole import, for good."""

from collections.abc import Collection

from sqlmodel import delete, select

from annotations.documents.editing import document_names
from annotations.documents.imports import corpus_row
from annotations.erasing import erase_documents
from annotations.people.rights import Member
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from core.errors import InputError


def remove_documents(member: Member, document_ids: Collection[int]) -> int:
    """Returns their number."""
    if not (names := document_names(member, document_ids)):
        raise InputError("These documents have already been deleted.")
    return erase_documents(member, names)


def remove_corpus(member: Member, corpus_id: int) -> int:
    """Returns the number of its documents."""
    with member.reading("admin") as session:
        corpus_row(session, member, corpus_id)
        names = session.exec(select(DocumentRow.name).filter_by(corpus_id=corpus_id)).all()
    if names:
        erase_documents(member, names)
    with member.writing("admin") as session:
        session.exec(delete(CorpusRow).filter_by(id=corpus_id))
    return len(names)
