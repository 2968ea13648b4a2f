"""Reading threads together with the labelled threads that begin with the same posts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlmodel import Session, col, or_, select

from annotations.documents.stored import WAS_JUDGED, StoredDocument
from annotations.labelling.agreement_counts import Sibling
from annotations.labelling.case import Case, read_cases
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.labels import SummaryRow
from core.documents import shared_end


def judged_siblings(session: Session, ids: Sequence[int]) -> list[int]:
    """The other judged documents in the conversations of those that are judged, or were when last summarised."""
    was_judged = col(DocumentRow.id).in_(
        select(SummaryRow.document_id).where(col(SummaryRow.document_id).in_(ids), col(SummaryRow.judged) > 0)
    )
    threads = select(CorpusRow.project_id, DocumentRow.conversation).join(CorpusRow).distinct()
    threads = threads.where(col(DocumentRow.id).in_(ids), col(DocumentRow.conversation).is_not(None))
    siblings = set[int]()
    for project_id, conversation in session.exec(threads.where(or_(WAS_JUDGED, was_judged))).all():
        related = select(DocumentRow.id).join(CorpusRow).where(CorpusRow.project_id + 0 == project_id, WAS_JUDGED)
        for owner in (project_id, None):  # An import's documents have no project until it has succeeded.
            siblings.update(
                session.exec(related.where(DocumentRow.project_id == owner, DocumentRow.conversation == conversation))
            )
    return sorted(siblings.difference(ids))


def read_with_siblings(session: Session, ids: Sequence[int]) -> Iterator[tuple[StoredDocument, Case, list[Sibling]]]:
    """Siblings are looked for among these documents only."""
    documents = list(read_cases(session, sorted(ids)))
    conversations = defaultdict(list)
    for _, case in documents:
        if case.document.conversation is not None and case.labellings:
            conversations[case.document.conversation].append(case)
    for stored, case in documents:
        others = (other for other in conversations.get(case.document.conversation or "", ()) if other is not case)
        siblings = (Sibling(other, shared_end(case.document, other.document)) for other in others)
        yield stored, case, [sibling for sibling in siblings if sibling.end]
