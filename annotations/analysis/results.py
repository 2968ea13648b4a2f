"""A run's stored answers, read back for analysis."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from annotations.documents.stored import batches, read_chains
from annotations.people.rights import Member
from annotations.runs.finished import Run, run_row
from annotations.storage.tables.documents import DocumentRow, ParseRow
from annotations.storage.tables.runs import PredictionRow, RunDocumentRow
from annotations.storage.workspace import Workspace
from core.documents import Pair, Span
from core.evaluation.analysis.results import Results, on_common_ground
from core.evaluation.analysis.scored import Scored
from core.formats.native import from_record
from core.text.parses import Parse


def scored_splits(member: Member, run_id: int) -> dict[str, int]:
    """The number of documents in each, test first."""
    with member.reading("adjudicator") as session:
        ours = RunDocumentRow.run_id == run_row(session, member, run_id).id
        sizes = dict(
            session.exec(select(RunDocumentRow.split, func.count()).where(ours).group_by(RunDocumentRow.split)).all()
        )
    return {split: sizes[split] for split in ("test", "dev", "train") if split in sizes}


def results_of(member: Member, runs: list[Run], split: str, singletons: bool, most: int | None = None) -> list[Results]:
    """On the documents that all the runs answered, or on a sample of `most` of them that is always the same.

    Gold is what the first run was scored with, even if it has been adjudicated since.
    """
    in_split = select(RunDocumentRow.document_id).filter_by(split=split)
    with member.reading("adjudicator") as session:
        rows = [run_row(session, member, run.id) for run in runs]
        shared = set.intersection(*(set(session.exec(in_split.filter_by(run_id=row.id))) for row in rows))
    chosen = random.Random(0).sample(sorted(shared), most) if most and most < len(shared) else shared
    states = tuple((row.id, row.created) for row in rows)
    return _results(member.workspace, states, tuple(sorted(chosen)), singletons)


def scored_document(member: Member, run_id: int, document_id: int, singletons: bool) -> Scored | None:
    with member.reading("adjudicator") as session:
        run_row(session, member, run_id)
        return next(_scored(session, run_id, singletons, [document_id]), None)


@lru_cache(maxsize=8)
def _results(
    workspace: Workspace, runs: tuple[tuple[int, float], ...], document_ids: tuple[int, ...], singletons: bool
) -> list[Results]:
    """A finished run never changes. Its time is part of the key because SQLite gives out a deleted run's id again."""
    with workspace.reading() as session:
        found = [
            Results(
                f"Run {key}",
                tuple(own for ids in batches(document_ids) for own in _scored(session, key, singletons, ids)),
            )
            for key, _ in runs
        ]
    return on_common_ground(found)


def _scored(session: Session, run_id: int, singletons: bool, document_ids: Sequence[int]) -> Iterator[Scored]:
    ours = (col(RunDocumentRow.run_id) == run_id, col(RunDocumentRow.document_id).in_(document_ids))
    gold, answers = defaultdict(list), defaultdict(list)
    wanted = (
        select(PredictionRow)
        .options(defer(PredictionRow.explanation))  # type: ignore[arg-type]
        .where(
            PredictionRow.run_id == run_id,
            col(PredictionRow.split).is_not(None),
            col(PredictionRow.document_id).in_(document_ids),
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
