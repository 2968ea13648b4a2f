"""Training a pair resolver into a folder, and reporting on it."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from core.documents import Document
from core.knowledge.lookup import Knowledge
from core.models.calibration import Calibration, calibrate
from core.models.contract import Model
from core.models.devices import choose_device
from core.models.encoders.transformer import check_encoder
from core.models.held_out import OnResolved, score_held_out
from core.models.manifest import HELD_OUT
from core.models.pairs.boosted_trees import TreeScorer
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import (
    NO_DEV,
    Example,
    Examples,
    choose_splits,
    data_hash,
    domain_note,
    has_enough_labels,
    labels_of,
    require_labels,
    split_examples,
)
from core.models.pairs.neural import NeuralScorer
from core.models.pairs.objective import PairObjective
from core.models.pairs.resolver import TASK, open_models
from core.models.pairs.variants import VARIANTS
from core.models.progress import OnProgress, Progress
from core.models.runs import CHECKPOINT, MANIFEST, OUTCOME, model_folder, write_json
from core.models.training.checkpoints import Position
from core.models.training.fitting import Schedule, fit, training_run
from core.models.training.processes import on_main, process_count
from core.models.word_vectors import check_vectors
from core.text.parses import Parse

_SOURCE_TITLES = {"domain": "domain knowledge", "general": "general knowledge", "affect": "affective vectors"}


def train(
    documents: Sequence[Document],
    parses: Iterable[Parse],
    config: PairConfig,
    folder: Path,
    knowledge: Knowledge,
    on_progress: OnProgress | None = None,
    on_resolved: OnResolved | None = None,
) -> dict[str, Any]:
    """Learns from train, sets the epoch, calibration and threshold on dev, and returns the metrics on dev and test.

    A second call with the same arguments resumes, or returns the finished run's metrics. It uses as many threads as
    torch is set to.
    """
    started, cpu = time.monotonic(), time.process_time()
    report = on_progress or (lambda _: None)
    documents, notes = choose_splits(documents, config)
    device, variant = choose_device(config.device), VARIANTS[config.variant]
    examples = split_examples(documents, parses, config.split)
    notes += _idle_ablation(config, knowledge)
    knowledge = knowledge.without(*variant.without)
    known = {"version": knowledge.version, "sources": list(knowledge.sources)}
    by_model = {} if variant.method == "rules" else _by_model(examples, config.per_domain)
    notes += [
        domain_note(domain, NO_DEV) for domain, of_model in by_model.items() if not has_enough_labels(of_model["dev"])
    ]
    settings = config.identity()
    with training_run(folder, task=TASK, config=settings, data=data_hash(examples), knowledge=known) as manifest:
        if manifest["metrics"] is not None:
            return manifest["metrics"]
        on_main(partial(knowledge.save, folder))
        models = []
        for number, (domain, of_model) in enumerate(by_model.items()):
            outcome = _train_model(
                of_model, config, knowledge, device, model_folder(folder, number), _named(report, domain)
            )
            models.append({"domain": domain, **outcome})
        metrics: dict[str, Any] = {"variant": config.variant, "notes": list(dict.fromkeys(notes)), "knowledge": known}
        metrics |= _summary(models, examples["train"])
        report(Progress("Loading the saved model"))
        saved = partial(open_models, folder, config, list(by_model), knowledge, device)
        metrics |= on_main(lambda: _held_out(saved(), examples, report, on_resolved))
        metrics |= on_main(lambda: {"seconds": time.monotonic() - started, "cpu_seconds": time.process_time() - cpu})
        machine = {"device": device, "threads": torch.get_num_threads(), "processes": process_count()}
        finished = manifest | machine | {"domains": list(by_model), "metrics": metrics}
        on_main(partial(write_json, folder / MANIFEST, finished))
    return metrics


def check_requirements(config: PairConfig) -> None:
    """Fails now, and not after minutes of parsing, if the device, the encoder or the word vectors cannot be had."""
    choose_device(config.device)
    method = VARIANTS[config.variant].method
    if method == "transformer":
        check_encoder(config.encoder)
    elif method == "word vectors":
        check_vectors(config.vectors)


def _held_out(
    resolver: Model, examples: Examples, report: OnProgress, on_resolved: OnResolved | None
) -> dict[str, Any]:
    """Under the paper's split a document comes once for dev and once for test, with that split's pairs."""
    parsed = [
        (replace(document, split=split, pairs=tuple(pairs)), parse)
        for split in HELD_OUT
        for document, parse, pairs in examples[split]
    ]
    return score_held_out(resolver, parsed, TASK, report, on_resolved)


def _summary(models: list[dict[str, Any]], train: list[Example]) -> dict[str, Any]:
    labels = labels_of(train)
    return {
        "train": {"documents": len(train), "pairs": len(labels), "positive": sum(labels)},
        "threshold": models[0]["calibration"]["threshold"] if len(models) == 1 else None,
        "models": [{name: value for name, value in model.items() if name != "history"} for model in models],
        "history": [{"domain": model["domain"], **row} for model in models for row in model["history"]],
    }


def _idle_ablation(config: PairConfig, knowledge: Knowledge) -> list[str]:
    variant = VARIANTS[config.variant]
    if variant.table != 4 or not variant.without or set(variant.without) & set(knowledge.sources):
        return []
    missing = " or ".join(_SOURCE_TITLES[source] for source in variant.without if source in _SOURCE_TITLES)
    return [f"The run was given no {missing} to leave out, so it equals the paper's model."]


def _by_model(examples: Examples, per_domain: bool) -> dict[str | None, Examples]:
    by_model: dict[str | None, Examples] = {None: examples}
    if per_domain and (
        domains := {example.document.domain_name for of_split in examples.values() for example in of_split}
    ):
        by_model = {
            domain: {
                split: [e for e in of_split if e.document.domain_name == domain] for split, of_split in examples.items()
            }
            for domain in sorted(domains)
        }
    for domain, of_model in by_model.items():
        labels = labels_of(of_model["train"])
        require_labels(sum(labels), labels.count(0), domain)
    return by_model


def _named(report: OnProgress, domain: str | None) -> OnProgress:
    return (lambda now: report(replace(now, phase=f"{now.phase} ({domain})"))) if domain else report


def _train_model(
    examples: Examples, config: PairConfig, knowledge: Knowledge, device: str, folder: Path, report: OnProgress
) -> dict[str, Any]:
    if not on_main((folder / OUTCOME).exists):
        dev = examples["dev"] if has_enough_labels(examples["dev"]) else []
        if VARIANTS[config.variant].method == "trees":
            on_main(partial(_fit_trees, examples["train"], dev, config, knowledge, folder, report))
        else:
            _fit_network(examples["train"], dev, config, knowledge, device, folder, report)
    on_main(partial((folder / CHECKPOINT).unlink, missing_ok=True))
    return json.loads(on_main((folder / OUTCOME).read_bytes))


def _fit_trees(
    train: list[Example], dev: list[Example], config: PairConfig, knowledge: Knowledge, folder: Path, report: OnProgress
) -> None:
    trees = TreeScorer.fit(train, knowledge, config.seed, report)
    trees.save(folder)
    _write_outcome(
        folder, Position(), [score for scored in trees.score(dev, explain=False) for score, _ in scored], labels_of(dev)
    )


def _fit_network(
    train: list[Example],
    dev: list[Example],
    config: PairConfig,
    knowledge: Knowledge,
    device: str,
    folder: Path,
    report: OnProgress,
) -> None:
    report(Progress("Loading the encoder, which is downloaded on first use"))
    torch.manual_seed(config.seed)
    scorer = NeuralScorer(config, knowledge, device)
    objective = PairObjective(scorer, train, dev, config, report)
    schedule = Schedule(**{setting.name: getattr(config, setting.name) for setting in fields(Schedule)})
    position = fit(objective, schedule, device, folder / CHECKPOINT, report)
    report(Progress("Saving the model"))
    on_main(partial(scorer.save, folder))
    on_main(lambda: _write_outcome(folder, position, *objective.final_scores()))


def _write_outcome(folder: Path, position: Position, dev_scores: list[float], dev_labels: list[int]) -> None:
    calibration = asdict(calibrate(dev_scores, dev_labels) if dev_labels else Calibration())
    write_json(
        folder / OUTCOME, {"epoch": position.best_epoch, "calibration": calibration, "history": position.history}
    )
