"""The job that trains a pair model."""

from collections.abc import Sequence
from typing import Any

from annotations.storage.tables.runs import RunRow
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import begin_run, finish_run, store_predictions, store_scored_document
from annotations.worker.snapshot_jobs import Item, Reporter, read_snapshot
from core.knowledge.lookup import Knowledge
from core.knowledge.ranking import Cutoff
from core.labels.links import predicted_chains
from core.models.pairs.config import PairConfig
from core.models.pairs.resolver import load_resolver
from core.models.pairs.training import check_requirements, train
from core.models.runs import read_manifest
from core.proposals.candidates import propose_pairs


def train_run(
    claim: Claim, config: dict[str, Any], snapshot_id: int, knowledge: str, cutoff: dict[str, Any], domains: list[str]
) -> str:
    """After a worker's death it resumes from the checkpoint in the run's draft folder."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    settings = PairConfig.from_record(config)
    claim.report("Getting the encoder")
    check_requirements(settings)
    items, run = read_snapshot(member, snapshot_id), begin_run(claim, claim.title, snapshot_id, config)
    known = _knowledge(claim, knowledge, Cutoff(**cutoff), domains)
    if not artefacts.exists(run.artefact):
        data = [item.document for item in items], [item.parse for item in items]
        train(*data, settings, artefacts.draft(run.artefact), known, Reporter(claim))
        artefacts.publish(run.artefact)
    _predict_held_out(claim, run, settings, known, items)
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
    claim: Claim, run: RunRow, config: PairConfig, knowledge: Knowledge, items: Sequence[Item]
) -> None:
    """The chains come from proposed pairs: the labelled ones would give the gold mentions away."""
    held_out = [item for item in items if item.document.split != "train"]
    resolver = load_resolver(claim.member.workspace.artefacts.fetch(run.artefact), config.device)
    for number, (key, document, parse) in enumerate(held_out):
        claim.report("Explaining the dev and test predictions", number / len(held_out))
        predictions = resolver.predict(document, parse, document.pairs, explain=True)
        store_predictions(claim.member, run.id, key, document, predictions, document.split)
        chains = predicted_chains(resolver.predict(document, parse, propose_pairs(document, parse)))
        store_scored_document(claim.member, run.id, key, document, chains, parse, knowledge)
