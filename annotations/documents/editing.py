"""Changing what is said about documents: their domain, their split and the file's columns. A text never changes."""

from collections.abc import Collection
from dataclasses import replace

from sqlmodel import Session, col, select

from annotations.documents.search import index_documents
from annotations.documents.splits import move_documents
from annotations.documents.stored import batches, ids_in_project, in_project
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.typed_text import required
from core.documents import Document, Split
from core.formats.native import from_record, to_record


def set_domain(member: Member, document_ids: Collection[int], domain: str) -> int:
    """Returns how many documents had another one."""
    domain, changed = required(domain, "a domain"), 0
    member.require("admin")
    for batch in batches(list(document_ids)):
        with member.writing("admin") as session:
            others = (col(DocumentRow.id).in_(batch), in_project(member.project_id), DocumentRow.domain != domain)
            for row in session.exec(select(DocumentRow).where(*others)).all():
                row.domain, row.record = domain, row.record | {"domain": domain}
                changed += 1
    refresh_summaries(member)
    return changed


def set_split(member: Member, document_ids: Collection[int], split: Split) -> int:
    """Returns how many documents are now there. Repeats of a text, and threads of one conversation, move together."""
    with member.reading("admin") as session:
        chosen = set(ids_in_project(session, member.project_id, document_ids))
        links = select(DocumentRow.id, DocumentRow.name, DocumentRow.text_hash, DocumentRow.conversation)
        rows = session.exec(links.where(DocumentRow.project_id == member.project_id)).all()
    texts = {text for key, _, text, _ in rows if key in chosen}
    conversations = {conversation for key, _, _, conversation in rows if key in chosen and conversation}
    moves = {name: split for _, name, text, conversation in rows if text in texts or conversation in conversations}
    move_documents(member, moves)
    return len(moves)


def take_on_fields(session: Session, row: DocumentRow, arriving: Document) -> None:
    """Gives a stored document the domain, genre, split and columns of `arriving`, and keeps those that it lacks."""
    before = from_record(row.record)
    after = replace(
        before,
        domain=arriving.domain or before.domain,
        genre=arriving.genre or before.genre,
        split=arriving.split or before.split,
        extra={**before.extra, **arriving.extra},
    )
    row.record, row.domain = to_record(after), after.domain_name
    if arriving.split:
        row.split, row.split_given = arriving.split, True
    index_documents(session, row.corpus_id, {row.id: after})


def document_names(member: Member, document_ids: Collection[int]) -> list[str]:
    named = select(DocumentRow.name).where(in_project(member.project_id))
    with member.reading("adjudicator") as session:
        return [
            name
            for ids in batches(list(document_ids))
            for name in session.exec(named.where(col(DocumentRow.id).in_(ids)))
        ]
