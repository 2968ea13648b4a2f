"""Training every fold with every seed, and pooling what each said of the documents that it had not seen."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from core.documents import Document, Pair, Split
from core.errors import InputError
from core.formats.io.values import text_digest
from core.knowledge.lookup import Knowledge
from core.models.chains.config import ChainConfig
from core.models.chains.datasets import data_hash
from core.models.folds.outcomes import FoldOutcome, HeldOutDocument
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.folds.pooling import pooled_metrics
from core.models.folds.shared_states import sharing_states
from core.models.held_out import OnResolved
from core.models.manifest import Kind
from core.models.pairs.config import PairConfig
from core.models.progress import OnProgress, Progress
from core.models.runs import MANIFEST, OUTCOME, read_manifest, reading_run, write_json
from core.models.training.fitting import training_run
from core.models.training.processes import on_main
from core.predictions import Resolved
from core.text.parses import Parse

# From a fold's documents, with its splits, and their parses. `FoldKnowledge` is one.
KnowledgeOf = Callable[[Sequence[Document], Sequence[Parse]], Knowledge]


class CrossValidation(NamedTuple):
    """`predicted` has the held-out documents with the first seed's chains and answers in place of gold."""

    manifest: dict[str, Any]
    predicted: list[Document]


def cross_validate(
    documents: Sequence[Document],
    parses: Sequence[Parse],
    config: PairConfig | ChainConfig,
    plan: FoldPlan,
    folder: Path,
    *,
    knowledge: KnowledgeOf | None = None,
    start: Path | None = None,
    rotates: Callable[[Document], bool] | None = None,
    on_progress: OnProgress | None = None,
    on_resolved: OnResolved | None = None,
) -> CrossValidation:
    """Measures a model on labelled documents. The run that this leaves in `folder` has scores and no model.

    `on_resolved` gets the first seed's result for each held-out document, under the split that it came with. A second
    call with the same arguments goes on after the last finished fold, and does not repeat that fold's results.
    """
    if plan.folds and isinstance(config, PairConfig) and config.split == "paper":
        raise InputError("Folds keep each document whole, and the paper's split does not. Choose one of the two.")
    kind: Kind = "pairs" if isinstance(config, PairConfig) else "chains"
    folds, report = deal_folds(documents, plan.folds, rotates), on_progress or (lambda _: None)
    identity = {
        "task": kind,
        "config": config.identity() | asdict(plan),
        "data": _data(folds[0], start),
        "knowledge": knowledge and {"version": knowledge(folds[0], parses).version},
    }
    tested: tuple[Split, ...] = ("test",) if plan.folds else ("dev", "test")
    splits = {(document.id, document.text): document.split for document in documents}

    def pass_on(document: Document, parse: Parse, resolved: Resolved) -> None:
        if on_resolved and not plan.folds:
            on_resolved(document, parse, resolved)
        elif on_resolved and document.split == "test":
            on_resolved(replace(document, split=splits[document.id, document.text]), parse, resolved)

    with training_run(folder, **identity) as manifest, sharing_states():
        outcomes: list[list[FoldOutcome]] = [[] for _ in range(plan.seeds)]
        for repeat, of_seed in enumerate(outcomes):
            seeded = replace(config, seed=config.seed + repeat)
            for number, fold in enumerate(folds):
                place = folder / f"model-{repeat * len(folds) + number + 1}"
                named = partial(_name_progress, report, plan, repeat, number)
                of_seed.append(
                    train_fold(fold, parses, seeded, place, knowledge, start, named, None if repeat else pass_on)
                )
        manifest = manifest | {"metrics": pooled_metrics(kind, documents, plan, outcomes)}
        on_main(partial(write_json, folder / MANIFEST, manifest))
    predicted = [
        replace(document, chains=resolved.chains, pairs=_answered(resolved))
        for outcome in outcomes[0]
        for split in tested
        for document, resolved in outcome.scored(documents, split)
    ]
    return CrossValidation(manifest, predicted)


def train_fold(
    documents: Sequence[Document],
    parses: Sequence[Parse],
    config: PairConfig | ChainConfig,
    folder: Path,
    knowledge: KnowledgeOf | None = None,
    start: Path | None = None,
    on_progress: OnProgress | None = None,
    on_resolved: OnResolved | None = None,
) -> FoldOutcome:
    """Trains on one fold's splits, and leaves only its outcome in `folder`. If that is there, it is read back."""
    run, saved = folder / "training", folder / OUTCOME
    if on_main(saved.exists):
        with reading_run(folder):
            return FoldOutcome.model_validate_json(on_main(saved.read_bytes))
    positions = {(document.id, document.text): position for position, document in enumerate(documents)}
    held_out: list[HeldOutDocument] = []

    def keep(document: Document, parse: Parse, resolved: Resolved) -> None:
        held_out.append(HeldOutDocument.of(positions[document.id, document.text], document, resolved))
        if on_resolved:
            on_resolved(document, parse, resolved)

    on_main(partial(_forget_if_finished, run))
    known = knowledge(documents, parses) if knowledge else Knowledge()
    if isinstance(config, PairConfig):
        from core.models.pairs.training import train as train_pairs

        metrics = train_pairs(documents, parses, config, run, known, on_progress, keep)
    else:
        from core.models.chains.training import train as train_chains

        metrics = train_chains(
            documents, parses, config, run, start, on_progress, on_resolved=keep, knowledge=known if knowledge else None
        )
    unscored = {name: value for name, value in metrics.items() if name not in ("dev", "test")}
    outcome = on_main(lambda: FoldOutcome(metrics=unscored, held_out=held_out))
    on_main(partial(write_json, saved, outcome.model_dump(mode="json")))
    on_main(partial(shutil.rmtree, run))
    return outcome


def _forget_if_finished(run: Path) -> None:
    """A training that finished just before its outcome could be saved would not give its results again."""
    if (run / MANIFEST).exists() and read_manifest(run)["metrics"] is not None:
        shutil.rmtree(run)


def _data(documents: Sequence[Document], start: Path | None) -> str:
    labels = [[(pair.spans, pair.label) for pair in document.pairs] for document in documents]
    origin = start and read_manifest(start)
    return text_digest(json.dumps([data_hash(documents), labels, origin], sort_keys=True))[:16]


def _name_progress(report: OnProgress, plan: FoldPlan, repeat: int, fold: int, now: Progress) -> None:
    places = {"fold": (fold, plan.folds or 1), "seed": (repeat, plan.seeds)}
    place = ", ".join(f"{name} {number + 1} of {total}" for name, (number, total) in places.items() if total > 1)
    report(replace(now, phase=f"{now.phase} ({place})") if place else now)


def _answered(resolved: Resolved) -> tuple[Pair, ...]:
    return tuple(Pair(a.mention, a.anaphor, a.label, a.probability) for a in resolved.answers)
