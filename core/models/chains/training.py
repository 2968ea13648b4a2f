"""Training a chain resolver into a folder, and reporting on it."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import torch

from core.corpora.counts import count_corpus
from core.documents import SPLITS, Document
from core.models.chains.config import TASK, ChainConfig
from core.models.chains.datasets import Example, choose_splits, data_hash, without_verbs
from core.models.chains.measuring import split_record
from core.models.chains.neural import WEIGHTS, ChainModel
from core.models.chains.objective import ChainObjective
from core.models.chains.resolver import ChainResolver
from core.models.devices import choose_device
from core.models.encoder import check_encoder
from core.models.progress import OnProgress, Progress
from core.models.runs import (
    CHECKPOINT,
    MANIFEST,
    finished_manifest,
    model_folder,
    reading_run,
    write_json,
)
from core.models.training.fitting import Schedule, fit, training_run
from core.models.training.processes import on_main, process_count
from core.text.parses import Parse


def train(
    documents: Sequence[Document],
    parses: Iterable[Parse],
    config: ChainConfig,
    folder: Path,
    start: Path | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Learns from train, chooses the epoch on dev, and returns the metrics on dev and test.

    `start` is a finished run whose weights this one begins with. A second call with the same arguments resumes, or
    returns the finished run's metrics.
    """
    started, cpu = time.monotonic(), time.process_time()
    report = on_progress or (lambda _: None)
    config = config.after(finished_manifest(start, TASK)["config"]) if start else config
    device = choose_device(config.device)
    chosen, notes = choose_splits(documents)
    parse_of = {(document.id, document.text): parse for document, parse in zip(documents, parses, strict=True)}
    examples = {split: [Example(d, parse_of[d.id, d.text]) for d in chosen if d.split == split] for split in SPLITS}
    if not config.verbs:
        examples["train"] = list(map(without_verbs, examples["train"]))
    origin = start and _digest(start)
    data = data_hash(chosen) + (f" after {origin}" if origin else "")
    with training_run(folder, task=TASK, config=config.identity(), data=data, knowledge=None) as manifest:
        if manifest["metrics"] is not None:
            return manifest["metrics"]
        report(Progress("Loading the encoder, which is downloaded on first use"))
        torch.manual_seed(config.seed)
        with reading_run(start or folder):
            model = ChainModel(config, device, start and model_folder(start, 0))
        own = model_folder(folder, 0)
        metrics = {"notes": notes, "start": origin} | _learn(
            model, examples["train"], examples["dev"], not start, own, report
        )
        for split in ("dev", "test"):
            metrics[split] = on_main(partial(_evaluate, model, examples[split], f"Scoring {split}", report))
        metrics |= on_main(lambda: {"seconds": time.monotonic() - started, "cpu_seconds": time.process_time() - cpu})
        machine = {"device": device, "threads": torch.get_num_threads(), "processes": process_count()}
        on_main(partial(write_json, folder / MANIFEST, manifest | machine | {"metrics": metrics}))
        on_main(partial((own / CHECKPOINT).unlink, missing_ok=True))
    return metrics


def check_requirements(config: ChainConfig, start: Path | None = None) -> None:
    """Fails now, and not after minutes of parsing, if the device, the encoder or the earlier run cannot be had."""
    choose_device(config.device)
    if start is None:
        check_encoder(config.encoder)
    else:
        finished_manifest(start, TASK)


def _learn(
    model: ChainModel, train: list[Example], dev: list[Example], is_new: bool, folder: Path, report: OnProgress
) -> dict[str, Any]:
    objective = ChainObjective(model, train, dev, is_new, report)
    schedule = Schedule(**{setting.name: getattr(model.config, setting.name) for setting in fields(Schedule)})
    position = fit(objective, schedule, model.device, folder / CHECKPOINT, report)
    report(Progress("Saving the model"))
    on_main(partial(model.save, folder))
    size = asdict(count_corpus(document for document, _ in train).total)
    return {
        "train": {name: size[name] for name in ("documents", "tokens", "chains", "mentions")},
        "epoch": position.best_epoch,
        "history": position.history,
    }


def _evaluate(model: ChainModel, examples: list[Example], phase: str, report: OnProgress) -> dict[str, Any] | None:
    found = []
    for resolved in ChainResolver(model).resolve_many(examples):
        found.append(resolved.chains)
        report(Progress(phase, len(found), len(examples)))
    return split_record([document for document, _ in examples], found)


def _digest(run: Path) -> str:
    with reading_run(run), (model_folder(run, 0) / WEIGHTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
