"""A run's predictions, by slice and one at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from sqlmodel import col, select

from annotations.documents import Spans, stored_document
from annotations.jobs.requests import submit
from annotations.labelling.campaign import campaign_of
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.runs import run_row
from annotations.storage.tables import DocumentRow, PredictionRow, RunRow
from core.documents import Document, Span
from core.evaluation.pairs import PairCounts, count_pairs
from core.evaluation.significance import Interval, intervals
from core.evaluation.slices import SLICES
from core.formats.native import from_record
from core.predictions import Explanation

Outcome = Literal["false positive", "false negative", "true positive", "true negative"]


@dataclass(frozen=True)
class Example:
    """A scored pair. `probability` is None when another system gave only its decision."""

    document_id: int
    document: Document
    mention: Span
    anaphor: Span
    gold: int
    label: int
    probability: float | None

    @property
    def outcome(self) -> Outcome:
        if self.label:
            return "true positive" if self.gold else "false positive"
        return "false negative" if self.gold else "true negative"


@dataclass(frozen=True)
class SliceScore:
    """`scores` has precision, recall and F1, pooled over domains, with intervals from a bootstrap over documents."""

    name: str
    title: str
    counts: PairCounts
    scores: dict[str, Interval]
    examples: list[Example]


@dataclass(frozen=True)
class Verdict:
    label: int
    probability: float | None
    explanation: Explanation | None


def scored_splits(member: Member, run_id: int) -> list[str]:
    """Test first."""
    with member.reading("adjudicator") as session:
        found = (
            select(PredictionRow.split).where(PredictionRow.run_id == run_row(session, member, run_id).id).distinct()
        )
        splits = set(session.exec(found))
    return [split for split in ("test", "dev", "train") if split in splits]


def examples(member: Member, run_id: int, split: str) -> list[Example]:
    """Against the gold labels that the run was scored with, even if they have been adjudicated since."""
    with member.reading("adjudicator") as session:
        scored = (PredictionRow.run_id == run_row(session, member, run_id).id, PredictionRow.split == split)
        needed = col(DocumentRow.id).in_(select(PredictionRow.document_id).where(*scored))
        records = session.exec(select(DocumentRow.id, DocumentRow.record).where(needed))
        documents = {key: from_record(record) for key, record in records}
        rows = session.exec(select(PredictionRow).where(*scored).order_by(col(PredictionRow.id)))
        return [
            Example(row.document_id, documents[row.document_id], *row.spans, row.gold, row.label, row.probability)
            for row in rows
            if row.gold is not None
        ]


def score_slices(scored: Iterable[Example]) -> list[SliceScore]:
    scored, found = list(scored), []
    for name, subset in SLICES.items():
        inside = [example for example in scored if subset.holds(example.document, example.mention, example.anaphor)]
        by_document = defaultdict(list)
        for example in inside:
            by_document[example.document_id].append(example)
        counts = [count_pairs((e.gold for e in own), (e.label for e in own)) for own in by_document.values()]
        found.append(SliceScore(name, subset.title, sum(counts, PairCounts()), intervals({"": counts}), inside))
    return found


def document_names(member: Member, run_id: int) -> dict[int, str]:
    """Every document, those that the run was tested on first."""
    with member.reading("adjudicator") as session:
        scored = select(PredictionRow.document_id, PredictionRow.split).where(PredictionRow.run_id == run_id).distinct()
        splits = {key: split for key, split in session.exec(scored) if split}
        named = select(DocumentRow.id, DocumentRow.name).where(DocumentRow.project_id == member.project_id)
        rows = session.exec(named.order_by(DocumentRow.name)).all()
    ordered = sorted(rows, key=lambda row: (splits.get(row[0]) != "test", row[0] not in splits))
    return {key: f"{name} ({splits[key]})" if key in splits else name for key, name in ordered}


def document_with_gold(member: Member, document_id: int) -> Document:
    with member.reading("adjudicator") as session:
        stored = stored_document(session, member.project_id, document_id)
        return gold_document(stored, campaign_of(session, member.project_id).needs_review)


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
