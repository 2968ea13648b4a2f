"""A run's stored answers, read back for analysis."""

import random
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from annotations.documents.stored import batches, read_chains
from annotations.people.rights import Member
from annotations.runs.finished import Run, run_row
from annotations.storage.tables.documents import DocumentRow, ParseRow
from annotations.storage.tables.runs import PredictionRow, RunDocumentRow, RunRow
from annotations.storage.workspace import Workspace
from core.documents import Pair, Span
from core.evaluation.analysis.results import Results, on_common_ground
from core.evaluation.analysis.scored import Scored
from core.formats.native import from_record
from core.models.pairs.datasets import pair_split
from core.text.parses import Parse

EVERY_SPLIT = "all"


def scored_splits(member: Member, run_id: int) -> dict[str, int]:
    """Gives the number of documents in each, and in EVERY_SPLIT if the run was scored beyond dev and test.

    Under the paper's split any document may have dev and test pairs, so each of the two counts them all.
    """
    with member.reading("adjudicator") as session:
        run = run_row(session, member, run_id)
        by_split = select(RunDocumentRow.split, func.count()).filter_by(run_id=run.id).group_by(RunDocumentRow.split)
        sizes = dict(session.exec(by_split).all())
    if sizes and _splits_pairs(run):
        return dict.fromkeys(("dev", "test"), sum(sizes.values()))
    return sizes | {EVERY_SPLIT: sum(sizes.values())} if "train" in sizes else sizes


def shared_documents(member: Member, runs: Sequence[Run], split: str) -> dict[int, str]:
    """Gives the id and name of each document of that split that all the runs were scored on."""
    by_run = []
    with member.reading("adjudicator") as session:
        for row in [run_row(session, member, run.id) for run in runs]:
            scored = (
                select(DocumentRow.id, DocumentRow.name).join(RunDocumentRow).where(RunDocumentRow.run_id == row.id)
            )
            if split != EVERY_SPLIT and not _splits_pairs(row):
                scored = scored.where(RunDocumentRow.split == split)
            by_run.append(dict(session.exec(scored).all()))
    return {key: name for key, name in by_run[0].items() if all(key in documents for documents in by_run)}


def results_of(
    member: Member,
    runs: list[Run],
    split: str,
    singletons: bool,
    most: int | None = None,
    names: Container[str] | None = None,
) -> list[Results]:
    """On the documents that all the runs answered and that have these `names`, or on a fixed sample of `most`.

    Gold is what the first run was scored with, even if it has been adjudicated since.
    """
    shared = sorted(
        key for key, name in shared_documents(member, runs, split).items() if names is None or name in names
    )
    chosen = random.Random(0).sample(shared, most) if most and most < len(shared) else shared
    with member.reading("adjudicator") as session:
        rows = [run_row(session, member, run.id) for run in runs]
    states = tuple(_RunState(row.id, row.scored, split if _splits_pairs(row) else None) for row in rows)
    return _results(member.workspace, states, tuple(sorted(chosen)), singletons)


def thresholds_of(run: Run, domain: str) -> list[float]:
    """Gives the probability from which a pair run says yes in that domain: one for each of its folds."""
    models = run.metrics.get("models", ())
    return [model["calibration"]["threshold"] for model in models if model["domain"] == domain] or run.thresholds


def scored_document(member: Member, run_id: int, document_id: int, singletons: bool) -> Scored | None:
    with member.reading("adjudicator") as session:
        run_row(session, member, run_id)
        return next(_scored(session, run_id, singletons, [document_id]), None)


class _RunState(NamedTuple):
    """`scored` changes when a run is scored again, and when a deleted one's id is given out again."""

    id: int
    scored: float | None
    pair_split: str | None


def _splits_pairs(run: RunRow) -> bool:
    return (run.config or {}).get("split") == "paper"


@lru_cache(maxsize=8)
def _results(
    workspace: Workspace, runs: tuple[_RunState, ...], document_ids: tuple[int, ...], singletons: bool
) -> list[Results]:
    results = []
    with workspace.reading() as session:
        for run in runs:
            documents = [
                scored for ids in batches(document_ids) for scored in _scored(session, run.id, singletons, ids)
            ]
            if run.pair_split:
                documents = [kept for scored in documents if (kept := _own_pairs(scored, run.pair_split)).answers]
            results.append(Results(f"Run {run.id}", tuple(documents)))
    return on_common_ground(results)


def _own_pairs(scored: Scored, split: str) -> Scored:
    """The run has learnt from the document's other pairs, so its chains do not count either."""
    answers = tuple(answer for answer in scored.answers if pair_split(scored.key, answer) == split)
    return replace(scored, answers=answers, chains=None)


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
        key, chains = (None if side is None else read_chains(side, document.text) for side in (row.gold, row.chains))
        yield Scored(
            replace(document, pairs=tuple(gold[row.document_id]), chains=key),
            tuple(answers[row.document_id]),
            chains,
            Parse.from_record(document.text, dict(parse)),
            frozenset(map(Span._make, row.known)),
            singletons,
        )
