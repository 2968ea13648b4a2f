"""The job that trains a pair model."""

from typing import Any

from annotations.worker.claims import Claim
from annotations.worker.mining import fold_knowledge, project_knowledge
from annotations.worker.snapshot_jobs import read_snapshot
from annotations.worker.training_jobs import TrainingJob
from core.knowledge.lookup import Knowledge
from core.knowledge.ranking import Cutoff
from core.models.folds.plans import FoldPlan
from core.models.pairs.config import PairConfig
from core.models.pairs.training import check_requirements, train


def train_run(
    claim: Claim,
    config: dict[str, Any],
    snapshot_id: int,
    knowledge: str,
    cutoff: dict[str, Any],
    domains: list[str],
    plan: dict[str, Any] | None = None,
) -> str:
    settings, filtering = PairConfig.from_record(config), Cutoff(**cutoff)
    claim.report("Getting the encoder")
    check_requirements(settings)
    items, known = read_snapshot(claim.member, snapshot_id), _knowledge(claim, knowledge, filtering, domains)
    job = TrainingJob(claim, snapshot_id, items, settings, known)
    if plan:
        labelled = [item.document for item in items]
        return job.measure(FoldPlan(**plan), fold_knowledge(claim, filtering, labelled, domains))
    return job.train_once(
        lambda documents, parses, folder, *callbacks: train(documents, parses, settings, folder, known, *callbacks)
    )


def _knowledge(claim: Claim, key: str, cutoff: Cutoff, domains: list[str]) -> Knowledge:
    artefacts = claim.member.workspace.artefacts
    if not artefacts.exists(key):
        project_knowledge(claim, cutoff, domains).save(artefacts.draft(key))
        artefacts.publish(key)
    return Knowledge.load(artefacts.fetch(key))
