"""A run's stored answers, read back for analysis."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from annotations.documents import read_chains
from annotations.people.rights import Member
from annotations.runs import Run, run_row
from annotations.storage.tables import DocumentRow, ParseRow, PredictionRow, RunDocumentRow
from annotations.storage.workspace import Workspace
from core.documents import Pair, Span
from core.evaluation.analysis.results import Results, on_common_ground
from core.evaluation.analysis.scored import Scored
from core.formats.native import from_record
from core.parses import Parse


class _RunState(NamedTuple):
    """A finished run changes only by losing a deleted document. SQLite gives out a deleted run's id again."""

    id: int
    created: float
    documents: int


def scored_splits(member: Member, run_id: int) -> list[str]:
    """Test first."""
    with member.reading("adjudicator") as session:
        ours = RunDocumentRow.run_id == run_row(session, member, run_id).id
        splits = set(session.exec(select(RunDocumentRow.split).where(ours).distinct()))
    return [split for split in ("test", "dev", "train") if split in splits]


def results_of(member: Member, runs: list[Run], split: str, singletons: bool) -> list[Results]:
    """On the documents that all the runs answered, against the gold that the first was scored with, even if it has
    been adjudicated since."""
    with member.reading("adjudicator") as session:
        rows = [run_row(session, member, run.id) for run in runs]
        sizes = [session.exec(select(func.count()).where(RunDocumentRow.run_id == row.id)).one() for row in rows]
    states = tuple(_RunState(row.id, row.created, size) for row, size in zip(rows, sizes, strict=True))
    return _results(member.workspace, states, split, singletons)


def scored_document(member: Member, run_id: int, document_id: int, singletons: bool) -> Scored | None:
    with member.reading("adjudicator") as session:
        run_row(session, member, run_id)
        return next(_scored(session, run_id, singletons, col(RunDocumentRow.document_id) == document_id), None)


@lru_cache(maxsize=8)
def _results(workspace: Workspace, runs: tuple[_RunState, ...], split: str, singletons: bool) -> list[Results]:
    with workspace.reading() as session:
        in_split = col(RunDocumentRow.split) == split
        found = [Results(f"Run {key}", tuple(_scored(session, key, singletons, in_split))) for key, *_ in runs]
    return on_common_ground(found)


def _scored(session: Session, run_id: int, singletons: bool, condition: ColumnElement[bool]) -> Iterator[Scored]:
    ours = (col(RunDocumentRow.run_id) == run_id, condition)
    gold, answers = defaultdict(list), defaultdict(list)
    wanted = (
        select(PredictionRow)
        .options(defer(PredictionRow.explanation))  # type: ignore[arg-type]
        .where(
            PredictionRow.run_id == run_id,
            col(PredictionRow.split).is_not(None),
            col(PredictionRow.document_id).in_(select(RunDocumentRow.document_id).where(*ours)),
        )
    )
    for pair in session.exec(wanted.order_by(col(PredictionRow.id))):
        gold[pair.document_id].append(Pair(*pair.spans, pair.gold))
        answers[pair.document_id].append(Pair(*pair.spans, pair.label, pair.probability))
    query = select(RunDocumentRow, DocumentRow.record, ParseRow.record).select_from(RunDocumentRow)
    for row, record, parse in session.exec(
        query.join(DocumentRow).join(ParseRow).where(*ours).order_by(col(DocumentRow.id))
    ):
        document = from_record(record)
        key, chains = (None if own is None else read_chains(own, document.text) for own in (row.gold, row.chains))
        yield Scored(
            replace(document, pairs=tuple(gold[row.document_id]), chains=key),
            tuple(answers[row.document_id]),
            chains,
            Parse.from_record(document.text, dict(parse)),
            frozenset(map(Span._make, row.known)),
            singletons,
        )
