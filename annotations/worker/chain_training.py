"""The job that trains a chain resolver."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from annotations.knowledge import read_cutoff
from annotations.people.rights import Member
from annotations.runs.choices import Choice
from annotations.runs.finished import is_builtin, model_row
from annotations.worker.claims import Claim
from annotations.worker.mining import fold_knowledge, project_knowledge
from annotations.worker.snapshot_jobs import read_snapshot
from annotations.worker.training_jobs import TrainingJob
from core.models import builtin
from core.models.chains.config import ChainConfig
from core.models.chains.training import check_requirements, train
from core.models.folds.plans import FoldPlan


def train_run(
    claim: Claim,
    config: dict[str, Any],
    snapshot_id: int,
    start: Choice | None = None,
    experiment: dict[str, Any] | None = None,
    plan: dict[str, Any] | None = None,
    rotating: list[str] | None = None,
) -> str:
    """With folds, only the documents named in `rotating` are tested, if that is given."""
    member, settings = claim.member, ChainConfig.from_record(config)
    claim.report("Getting the encoder")
    earlier = None if start is None else _start_folder(member, start)
    check_requirements(settings, earlier)
    items, cutoff = read_snapshot(member, snapshot_id), read_cutoff(member)
    domains = {item.document.domain_name for item in items}
    known = project_knowledge(claim, cutoff, domains)
    job = TrainingJob(claim, snapshot_id, items, settings, known, {"experiment": experiment} if experiment else {})
    if plan:
        items = [item for item in items if settings.adapt or item.document.chains is not None]
        job, labelled = replace(job, items=items), [item.document for item in items]
        knowledge = fold_knowledge(claim, cutoff, labelled, domains) if settings.knowledge else None
        tested = set(rotating or (document.id for document in labelled))
        return job.measure(FoldPlan(**plan), knowledge, start=earlier, rotates=lambda document: document.id in tested)
    return job.train_once(
        lambda documents, parses, folder, report, record: train(
            documents, parses, settings, folder, earlier, report, record, known
        )
    )


def _start_folder(member: Member, start: Choice) -> Path:
    if isinstance(start, int):
        with member.reading("adjudicator") as session:
            run = model_row(session, member, start)
        if not is_builtin(run.manifest):
            return member.workspace.artefacts.fetch(run.artefact)
    return builtin.folder()
