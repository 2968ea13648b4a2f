"""The jobs that make a chain run: by training one, or by scoring a shared model on the project's gold."""

from collections.abc import Sequence
from typing import Any

from annotations.knowledge import read_cutoff
from annotations.runs.finished import model_row
from annotations.runs.shared_models import shared_row
from annotations.runs.training_requests import stream_gold
from annotations.storage.tables.runs import RunRow
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import (
    begin_run,
    finish_run,
    store_predictions,
    store_resolution,
    store_scored_document,
)
from annotations.worker.snapshot_jobs import Item, Reporter, read_snapshot, with_parses
from core.documents import Chain
from core.models.chains.config import ChainConfig
from core.models.chains.measuring import split_record
from core.models.chains.pair_answers import answer_pairs
from core.models.chains.resolver import ChainResolver, load_chain_resolver
from core.models.chains.training import check_requirements, train
from core.models.runs import read_manifest


def train_run(
    claim: Claim,
    config: dict[str, Any],
    snapshot_id: int,
    start: int | None = None,
    experiment: dict[str, Any] | None = None,
) -> str:
    """After a worker's death it resumes from the checkpoint in the run's draft folder."""
    member, artefacts, settings = claim.member, claim.member.workspace.artefacts, ChainConfig.from_record(config)
    claim.report("Getting the encoder")
    with member.reading("adjudicator") as session:
        earlier = None if start is None else artefacts.fetch(model_row(session, member, start).artefact)
    check_requirements(settings, earlier)
    items, run = read_snapshot(member, snapshot_id), begin_run(claim, claim.title, snapshot_id, config)
    if not artefacts.exists(run.artefact):
        data = [item.document for item in items], [item.parse for item in items]
        train(*data, settings, artefacts.draft(run.artefact), earlier, Reporter(claim))
        artefacts.publish(run.artefact)
    folder = artefacts.fetch(run.artefact)
    _resolve_held_out(claim, run, load_chain_resolver(folder, settings.device), items)
    manifest = read_manifest(folder)
    finish_run(member, run, manifest | ({"experiment": experiment} if experiment else {}))
    return f"Trained. {_test_score(manifest['metrics'])}"


def add_model(claim: Claim, model_id: int) -> str:
    """The run points to the shared weights only once it is whole, as an unfinished run's artefact gets discarded."""
    member = claim.member
    with member.reading("adjudicator") as session:
        model = shared_row(session, model_id)
    claim.report("Loading the model")
    resolver = load_chain_resolver(member.workspace.artefacts.fetch(model.artefact))
    run = begin_run(claim, model.name, config=model.manifest["config"])
    items = with_parses(member, (document for document in stream_gold(member) if document.split != "train"))
    found = list(zip(items, _resolve_held_out(claim, run, resolver, items), strict=True))
    note = "This model was trained outside the project. Its dev and test scores are on the project's gold chains."
    metrics = model.manifest["metrics"] | {"notes": [note]}
    for split in ("dev", "test"):
        own = [(d, chains) for (_, d, _), chains in found if d.split == split and d.chains is not None]
        metrics[split] = split_record([document for document, _ in own], [chains for _, chains in own])
    finish_run(member, run, model.manifest | {"metrics": metrics}, model.artefact)
    return f"Choose it on the Campaign page for suggestions. {_test_score(metrics)}"


def _resolve_held_out(
    claim: Claim, run: RunRow, resolver: ChainResolver, items: Sequence[Item]
) -> list[tuple[Chain, ...]]:
    member, held_out, found = claim.member, [item for item in items if item.document.split != "train"], []
    knowledge = project_knowledge(claim, read_cutoff(member), {item.document.domain_name for item in held_out})
    resolutions = resolver.resolve_many((item.document, item.parse) for item in held_out)
    for number, ((key, document, parse), resolved) in enumerate(zip(held_out, resolutions, strict=True)):
        claim.report("Storing the dev and test chains", number / len(held_out))
        predictions = answer_pairs(resolved, parse, document.pairs, explain=True)
        store_predictions(member, run.id, key, document, predictions, document.split)
        store_scored_document(member, run.id, key, document, resolved.chains, parse, knowledge)
        store_resolution(member, run.id, key, resolved)
        found.append(resolved.chains)
    return found


def _test_score(metrics: dict[str, Any]) -> str:
    conll = (metrics["test"] or {}).get("conll")
    return "There were no test chains to score it on." if conll is None else f"Test CoNLL F1 is {conll:.3f}."
