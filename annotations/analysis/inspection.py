"""One document, and what each run makes of it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from sqlmodel import col, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import Spans, read_chains, stored_document
from annotations.jobs.requests import submit
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import PredictionRow, ResolutionRow, RunDocumentRow, RunRow
from core.documents import Document
from core.errors import InputError
from core.formats.io.decoding import storable
from core.predictions import Explanation, MentionChoice, Resolved

MOST_LISTED = 1000


@dataclass(frozen=True)
class Verdict:
    """`probability` is None when another system gave only its decision."""

    label: int
    probability: float | None
    explanation: Explanation | None


def document_titles(member: Member, run_id: int, name_part: str = "") -> dict[str, str]:
    """The first MOST_LISTED documents whose names have that part, the run's dev documents first."""
    named = [col(DocumentRow.project_id) == member.project_id]
    if name_part:
        named.append(col(DocumentRow.name).icontains(storable(name_part), autoescape=True))
    scored = select(DocumentRow.name, RunDocumentRow.split).join(RunDocumentRow)
    scored = scored.where(RunDocumentRow.run_id == run_id, *named).order_by(col(DocumentRow.name)).limit(MOST_LISTED)
    titles: dict[str, str] = {}
    with member.reading("adjudicator") as session:
        for wanted in (RunDocumentRow.split == "dev", RunDocumentRow.split != "dev"):
            if len(titles) < MOST_LISTED:
                titles |= {name: f"{name} ({split})" for name, split in session.exec(scored.where(wanted))}
        for name in session.exec(select(DocumentRow.name).where(*named).order_by(DocumentRow.name).limit(MOST_LISTED)):
            titles.setdefault(name, name)
    return dict(islice(titles.items(), MOST_LISTED))


def has_document(member: Member, name: str) -> bool:
    named = select(DocumentRow.id).filter_by(project_id=member.project_id, name=storable(name))
    with member.reading("adjudicator") as session:
        return session.exec(named).first() is not None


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
    by_run: dict[int, dict[Spans, Verdict]] = {run_id: {} for run_id in run_ids}
    ours = (
        RunRow.project_id == member.project_id,
        col(RunRow.id).in_(run_ids),
        PredictionRow.document_id == document_id,
    )
    with member.reading("adjudicator") as session:
        for row in session.exec(select(PredictionRow).join(RunRow).where(*ours)):
            explanation = None if row.explanation is None else Explanation.from_record(row.explanation)
            by_run[row.run_id][row.spans] = Verdict(row.label, row.probability, explanation)
    return by_run


def resolutions(member: Member, run_ids: Collection[int], document_id: int, text: str) -> dict[int, Resolved]:
    """Of the chain runs that have resolved the document."""
    ours = select(ResolutionRow).join(RunRow).where(RunRow.project_id == member.project_id, col(RunRow.id).in_(run_ids))
    with member.reading("adjudicator") as session:
        return {
            row.run_id: Resolved(read_chains(row.chains, text), tuple(map(MentionChoice.from_record, row.choices)))
            for row in session.exec(ours.where(ResolutionRow.document_id == document_id))
        }


def ask_runs(member: Member, run_ids: Collection[int], document_id: int) -> int:
    return submit(
        member, "adjudicator", "predict", "Score the document", run_ids=sorted(run_ids), document_id=document_id
    )
