"""The training job."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import select

from annotations.documents import stored_parse
from annotations.storage.tables import DocumentRow, RunRow, SnapshotRow
from annotations.training import SNAPSHOT_FILE
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import begin_run, finish_run, store_predictions, store_scored_document
from core.candidates import propose_pairs
from core.documents import Document
from core.formats.reading import read_documents
from core.knowledge.lookup import Knowledge
from core.knowledge.ranking import Cutoff
from core.links import predicted_chains
from core.models.pairs.config import PairConfig
from core.models.pairs.resolver import load_resolver
from core.models.pairs.training import check_requirements, train
from core.models.progress import Progress
from core.models.runs import read_manifest
from core.parses import Parse

_LOSS_POINTS = 200


def train_run(
    claim: Claim, config: dict[str, Any], snapshot_id: int, knowledge: str, cutoff: dict[str, Any], domains: list[str]
) -> str:
    """After a worker's death it resumes from the checkpoint in the run's draft folder."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    settings = PairConfig.from_record(config)
    claim.report("Getting the encoder")
    check_requirements(settings)
    with member.reading("adjudicator") as session:
        documents = list(
            read_documents(artefacts.fetch(session.get_one(SnapshotRow, snapshot_id).artefact) / SNAPSHOT_FILE)
        )
        ids = dict(
            session.exec(
                select(DocumentRow.name, DocumentRow.id).where(DocumentRow.project_id == member.project_id)
            ).all()
        )
        parses = [stored_parse(session, ids[document.id], document) for document in documents]
    run = begin_run(claim, claim.title, snapshot_id, config)
    known = _knowledge(claim, knowledge, Cutoff(**cutoff), domains)
    if not artefacts.exists(run.artefact):
        train(documents, parses, settings, artefacts.draft(run.artefact), known, _Reporter(claim))
        artefacts.publish(run.artefact)
    _predict_held_out(
        claim, run, settings, known, [(ids[d.id], d, parse) for d, parse in zip(documents, parses, strict=True)]
    )
    manifest = read_manifest(artefacts.fetch(run.artefact))
    finish_run(member, run, manifest)
    test = (manifest["metrics"].get("test") or {}).get("f1")
    return "Trained. There were no test labels to score it on." if test is None else f"Trained. Test F1 is {test:.3f}."


def _knowledge(claim: Claim, key: str, cutoff: Cutoff, domains: list[str]) -> Knowledge:
    artefacts = claim.member.workspace.artefacts
    if not artefacts.exists(key):
        project_knowledge(claim, cutoff, domains).save(artefacts.draft(key))
        artefacts.publish(key)
    return Knowledge.load(artefacts.fetch(key))


def _predict_held_out(
    claim: Claim, run: RunRow, config: PairConfig, knowledge: Knowledge, items: Sequence[tuple[int, Document, Parse]]
) -> None:
    """The chains come from proposed pairs: the labelled ones would give the gold mentions away."""
    held_out = [item for item in items if item[1].split != "train"]
    resolver = load_resolver(claim.member.workspace.artefacts.fetch(run.artefact), config.device)
    for number, (key, document, parse) in enumerate(held_out):
        claim.report("Explaining the dev and test predictions", number / len(held_out))
        predictions = resolver.predict(document, parse, document.pairs, explain=True)
        store_predictions(claim.member, run.id, key, document, predictions, document.split)
        chains = predicted_chains(resolver.predict(document, parse, propose_pairs(document, parse)))
        store_scored_document(claim.member, run.id, key, document, chains, parse, knowledge)


class _Reporter:
    """Passes progress on, and keeps a thinned loss curve and every dev score for the live chart."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._losses: list[float] = []
        self._last_step = 0

    def __call__(self, progress: Progress) -> None:
        curve = self._claim.curve
        if progress.loss is not None and progress.step != self._last_step:
            if not self._last_step:  # A resumed run repeats the steps since its checkpoint.
                curve[:] = [point for point in curve if point["step"] < progress.step]
            self._last_step = progress.step
            self._losses.append(progress.loss)
            if len(self._losses) >= progress.total / _LOSS_POINTS:
                curve.append({"step": progress.step, "loss": sum(self._losses) / len(self._losses)})
                self._losses.clear()
        if progress.dev_f1 is not None:
            curve.append({"step": self._last_step, "dev_f1": progress.dev_f1})
        epoch = f", epoch {progress.epoch}" if progress.epoch else ""
        self._claim.report(progress.phase + epoch, progress.step / progress.total if progress.total else None)
