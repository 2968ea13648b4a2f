"""One document, and what each run makes of it."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlmodel import col, select

from annotations.documents import Spans, stored_document
from annotations.jobs.requests import submit
from annotations.labelling.campaign import campaign_of
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.storage.tables import DocumentRow, PredictionRow, RunDocumentRow, RunRow
from core.documents import Document
from core.errors import InputError
from core.predictions import Explanation


@dataclass(frozen=True)
class Verdict:
    """`probability` is None when another system gave only its decision."""

    label: int
    probability: float | None
    explanation: Explanation | None


def document_titles(member: Member, run_id: int) -> dict[str, str]:
    """Every document by name, those that the run was tested on first."""
    with member.reading("adjudicator") as session:
        scored = select(RunDocumentRow.document_id, RunDocumentRow.split).where(RunDocumentRow.run_id == run_id)
        splits = dict(session.exec(scored).all())
        named = select(DocumentRow.id, DocumentRow.name).where(DocumentRow.project_id == member.project_id)
        rows = session.exec(named.order_by(DocumentRow.name)).all()
    ordered = sorted(rows, key=lambda row: (splits.get(row[0]) != "test", row[0] not in splits))
    return {name: f"{name} ({splits[key]})" if key in splits else name for key, name in ordered}


def document_with_gold(member: Member, name: str) -> tuple[int, Document]:
    """Its id, and the document with today's gold."""
    named = select(DocumentRow.id).where(DocumentRow.project_id == member.project_id, DocumentRow.name == name)
    with member.reading("adjudicator") as session:
        if (key := session.exec(named).first()) is None:
            raise InputError(f"This project has no document {name}.")
        stored = stored_document(session, member.project_id, key)
        return key, gold_document(stored, campaign_of(session, member.project_id).needs_review)


def verdicts(member: Member, run_ids: Collection[int], document_id: int) -> dict[int, dict[Spans, Verdict]]:
    """What each run says about a document's pairs, as far as it has been asked."""
    found: dict[int, dict[Spans, Verdict]] = {run_id: {} for run_id in run_ids}
    ours = (
        RunRow.project_id == member.project_id,
        col(RunRow.id).in_(run_ids),
        PredictionRow.document_id == document_id,
    )
    with member.reading("adjudicator") as session:
        for row in session.exec(select(PredictionRow).join(RunRow).where(*ours)):
            explanation = None if row.explanation is None else Explanation.from_record(row.explanation)
            found[row.run_id][row.spans] = Verdict(row.label, row.probability, explanation)
    return found


def ask_runs(member: Member, run_ids: Collection[int], document_id: int) -> int:
    return submit(
        member, "adjudicator", "predict", "Score the document", run_ids=sorted(run_ids), document_id=document_id
    )
