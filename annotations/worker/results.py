"""Storing a run and its predictions. A run shows only once it is whole."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlmodel import Session, col, delete, insert, select, update

from annotations.documents.stored import batches, named_ids
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.runs import PredictionRow, ResolutionRow, RunDocumentRow, RunRow
from annotations.worker.claims import Claim
from core.documents import Chain, Document, Pair
from core.formats.native import chain_to_record
from core.knowledge.lookup import Knowledge
from core.models.held_out import split_scores
from core.models.manifest import Kind
from core.predictions import Prediction, Resolved
from core.text.parses import Parse


class Recorder:
    """Stores what a run says of each document that it is scored on, in place of what it said before.

    Under the paper's split a document comes once for each split that it has pairs in. Its chains are then not kept,
    as the run has learnt from it.
    """

    def __init__(self, member: Member, run_id: int, knowledge: Knowledge, keeps_chains: bool = True) -> None:
        self._member, self._run_id, self._knowledge, self._keeps_chains = member, run_id, knowledge, keeps_chains
        self.scored: list[tuple[Document, Resolved]] = []
        self.ids: dict[str, int] = {}

    def __call__(self, gold: Document, parse: Parse, resolved: Resolved) -> None:
        self.store(gold, parse, resolved.answers, resolved.chains if self._keeps_chains else None, resolved)
        self.scored.append((gold, Resolved(resolved.chains, answers=resolved.answers)))

    def store(
        self,
        gold: Document,
        parse: Parse,
        answers: Sequence[Prediction | Pair],
        chains: Sequence[Chain] | None,
        resolved: Resolved | None = None,
    ) -> None:
        """`chains` is None if the run gives none."""
        spans = {span for chain in (*(gold.chains or ()), *(chains or ())) for span in chain.mentions}
        spans.update(pair.mention for pair in gold.pairs)
        known = [list(span) for span in sorted(spans) if self._knowledge.phrases(gold.domain, parse, span)]
        with self._member.writing("adjudicator") as session:
            if gold.id not in self.ids:
                self.ids |= named_ids(session, self._member.project_id, [gold.id])
                session.exec(delete(PredictionRow).filter_by(run_id=self._run_id, document_id=self.ids[gold.id]))
            key = {"run_id": self._run_id, "document_id": self.ids[gold.id]}
            split = gold.split or "train"
            _add_predictions(session, key, gold, answers, split)
            session.merge(
                RunDocumentRow(**key, split=split, gold=_records(gold.chains), chains=_records(chains), known=known)
            )
            if resolved is not None:
                _put_resolution(session, key, resolved)

    def scores(self, kind: Kind, splits: Collection[str]) -> dict[str, Any]:
        return {split: split_scores(kind, [one for one in self.scored if one[0].split == split]) for split in splits}

    def drop_others(self) -> None:
        """Stops counting the documents that an earlier scoring had and this one has not."""
        with self._member.writing("adjudicator") as session:
            stored = session.exec(select(RunDocumentRow.document_id).filter_by(run_id=self._run_id))
            for ids in batches(sorted(set(stored) - set(self.ids.values()))):
                for table in (PredictionRow, RunDocumentRow):
                    session.exec(delete(table).filter_by(run_id=self._run_id).where(col(table.document_id).in_(ids)))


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


def finish_run(
    member: Member, run: RunRow, manifest: dict[str, Any], gold: dict[str, Any] | None, artefact: str | None = None
) -> None:
    """`gold` is what `gold_marks.scored_on` gave."""
    values = {"manifest": manifest, "gold": gold, "scored": time.time(), "artefact": artefact or run.artefact}
    with member.writing("adjudicator") as session:
        session.exec(update(RunRow).filter_by(id=run.id).values(**values))


def store_unscored(member: Member, run_id: int, document_id: int, gold: Document, resolved: Resolved) -> None:
    """Adds what the run had not been asked about a document. It counts in none of the run's scores."""
    key = {"run_id": run_id, "document_id": document_id}
    with member.writing("adjudicator") as session:
        _add_predictions(session, key, gold, resolved.answers, None)
        _put_resolution(session, key, resolved)


def _add_predictions(
    session: Session, key: dict[str, int], gold: Document, answers: Sequence[Prediction | Pair], split: str | None
) -> None:
    labels = {pair.spans: pair.label for pair in gold.pairs}
    stored = {row.spans for row in session.exec(select(PredictionRow).filter_by(**key))}
    values = [
        key
        | span_columns(*spans)
        | {"split": split, "gold": labels.get(spans), "label": answer.label, "probability": answer.probability}
        | {"explanation": _explanation(answer)}
        for answer in answers
        if (spans := (answer.mention, answer.anaphor)) not in stored
    ]
    if values:
        session.connection().execute(insert(PredictionRow), values)


def _put_resolution(session: Session, key: dict[str, int], resolved: Resolved) -> None:
    """Chains that were built from pairs have no antecedents to show."""
    if not resolved.proposed:
        choices = [choice.to_record() for choice in resolved.choices]
        session.merge(ResolutionRow(**key, chains=list(map(chain_to_record, resolved.chains)), choices=choices))


def _records(chains: Sequence[Chain] | None) -> list[dict[str, Any]] | None:
    return None if chains is None else list(map(chain_to_record, chains))


def _explanation(answer: Prediction | Pair) -> dict[str, Any] | None:
    return answer.explanation.to_record() if isinstance(answer, Prediction) and answer.explanation else None
