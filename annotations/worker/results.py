"""Storing a run and its predictions. A run shows only once it is whole."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import col, delete, insert, select, update

from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.runs import PredictionRow, ResolutionRow, RunDocumentRow, RunRow
from annotations.worker.claims import Claim
from core.documents import Chain, Document, Pair
from core.formats.native import chain_to_record
from core.knowledge.lookup import Knowledge
from core.predictions import Prediction, Resolved
from core.text.parses import Parse


def begin_run(claim: Claim, name: str, snapshot_id: int | None = None, config: dict[str, Any] | None = None) -> RunRow:
    """The job's run, new or left by a worker that died. Unless it is finished, it is discarded with the job."""
    member, key = claim.member, artefact_key(claim.member, "runs", claim.id)
    with member.writing("adjudicator") as session:
        run = session.exec(select(RunRow).where(RunRow.job_id == claim.id)).first() or RunRow(
            project_id=member.project_id,
            job_id=claim.id,
            snapshot_id=snapshot_id,
            name=name,
            artefact=key,
            config=config,
        )
        session.add(run)
    return run


def finish_run(member: Member, run: RunRow, manifest: dict[str, Any], artefact: str | None = None) -> None:
    finished = update(RunRow).where(col(RunRow.id) == run.id)
    with member.writing("adjudicator") as session:
        session.exec(finished.values(manifest=manifest, artefact=artefact or run.artefact))


def store_predictions(
    member: Member,
    run_id: int,
    document_id: int,
    gold: Document,
    predictions: Sequence[Prediction | Pair],
    split: str | None,
) -> None:
    """With a `split` they replace the run's rows for the document. Without one they add to them and are not scored."""
    labels = {pair.spans: pair.label for pair in gold.pairs}
    ours = (col(PredictionRow.run_id) == run_id, col(PredictionRow.document_id) == document_id)
    with member.writing("adjudicator") as session:
        if split is not None:
            session.exec(delete(PredictionRow).where(*ours))
        stored = {row.spans for row in session.exec(select(PredictionRow).where(*ours))}
        values = [
            {"run_id": run_id, "document_id": document_id, "split": split, **span_columns(found.mention, found.anaphor)}
            | {
                "gold": labels.get((found.mention, found.anaphor)),
                "label": found.label,
                "probability": found.probability,
            }
            | {"explanation": _explanation(found)}
            for found in predictions
            if (found.mention, found.anaphor) not in stored
        ]
        if values:
            session.connection().execute(insert(PredictionRow), values)


def store_scored_document(
    member: Member,
    run_id: int,
    document_id: int,
    gold: Document,
    chains: Sequence[Chain] | None,
    parse: Parse,
    knowledge: Knowledge,
) -> None:
    """Make the document count in the analysis of its split. `chains` are the run's, or None if it gives none."""
    spans = {span for chain in (*(gold.chains or ()), *(chains or ())) for span in chain.mentions}
    spans.update(pair.mention for pair in gold.pairs)
    row = RunDocumentRow(
        run_id=run_id,
        document_id=document_id,
        split=gold.split or "train",
        gold=None if gold.chains is None else list(map(chain_to_record, gold.chains)),
        chains=None if chains is None else list(map(chain_to_record, chains)),
        known=[list(span) for span in sorted(spans) if knowledge.phrases(gold.domain, parse, span)],
    )
    with member.writing("adjudicator") as session:
        session.merge(row)


def store_resolution(member: Member, run_id: int, document_id: int, resolved: Resolved) -> None:
    chains, choices = list(map(chain_to_record, resolved.chains)), [own.to_record() for own in resolved.choices]
    with member.writing("adjudicator") as session:
        session.merge(ResolutionRow(run_id=run_id, document_id=document_id, chains=chains, choices=choices))


def _explanation(found: Prediction | Pair) -> dict[str, Any] | None:
    return found.explanation.to_record() if isinstance(found, Prediction) and found.explanation else None
