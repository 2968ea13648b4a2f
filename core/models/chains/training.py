"""Training a chain resolver into a folder, and reporting on it."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from core.corpora.counts import count_corpus
from core.documents import SPLITS, Document
from core.errors import InputError
from core.knowledge.lookup import Knowledge
from core.models.chains.config import TASK, ChainConfig
from core.models.chains.datasets import Example, choose_splits, data_hash, without_verbs
from core.models.chains.neural import WEIGHTS, ChainModel
from core.models.chains.objective import ChainObjective
from core.models.chains.pair_answers import ChainAnswers
from core.models.chains.resolver import ChainResolver
from core.models.devices import choose_device
from core.models.held_out import OnResolved, score_held_out
from core.models.manifest import finished_run
from core.models.progress import OnProgress, Progress
from core.models.runs import CHECKPOINT, MANIFEST, model_folder, reading_run, write_json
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
    on_resolved: OnResolved | None = None,
    knowledge: Knowledge | None = None,
) -> dict[str, Any]:
    """Learns from train, chooses the epoch on dev, and returns the metrics on dev and test.

    `start` is a finished run whose weights this one begins with. A second call with the same arguments resumes, or
    returns the finished run's metrics.
    """
    started, cpu = time.monotonic(), time.process_time()
    report = on_progress or (lambda _: None)
    config = _settled(config, start)
    device, knowledge = choose_device(config.device), knowledge if config.knowledge else None
    chosen, notes = choose_splits(documents, from_pairs=config.adapt)
    parse_of = {(document.id, document.text): parse for document, parse in zip(documents, parses, strict=True)}
    examples = {split: [Example(d, parse_of[d.id, d.text]) for d in chosen if d.split == split] for split in SPLITS}
    if not config.verbs:
        examples["train"] = list(map(without_verbs, examples["train"]))
    origin = start and _digest(start)
    data = data_hash(chosen) + (f" after {origin}" if origin else "")
    known = knowledge and {"version": knowledge.version}
    with training_run(folder, task=TASK, config=config.identity(), data=data, knowledge=known) as manifest:
        if manifest["metrics"] is not None:
            return manifest["metrics"]
        report(Progress("Loading the encoder, which is downloaded on first use"))
        torch.manual_seed(config.seed)
        with reading_run(start or folder):
            model = ChainModel(config, device, start and model_folder(start, 0), report)
        objective = ChainObjective(model, examples["train"], examples["dev"], not start, report, knowledge)
        metrics = {"notes": notes, "start": origin} | _learn(objective, examples["train"], folder, report)
        del objective  # Its kept states would fill a GPU that scoring needs.
        if knowledge is not None:
            on_main(partial(knowledge.save, folder))
        answers, held_out = ChainAnswers(ChainResolver(model, knowledge)), examples["dev"] + examples["test"]
        metrics |= on_main(partial(score_held_out, answers, held_out, "chains", report, on_resolved))
        metrics |= on_main(lambda: {"seconds": time.monotonic() - started, "cpu_seconds": time.process_time() - cpu})
        machine = {"device": device, "threads": torch.get_num_threads(), "processes": process_count()}
        on_main(partial(write_json, folder / MANIFEST, manifest | machine | {"metrics": metrics}))
        on_main(partial((model_folder(folder, 0) / CHECKPOINT).unlink, missing_ok=True))
    return metrics


def check_requirements(config: ChainConfig, start: Path | None = None) -> None:
    """Fails now, and not after minutes of parsing, if the device, the encoder or the earlier run cannot be had."""
    choose_device(_settled(config, start).device)
    if start is None:
        from core.models.encoders.transformer import check_encoder

        check_encoder(config.encoder)


def _settled(config: ChainConfig, start: Path | None) -> ChainConfig:
    if start is not None:
        return config.after(finished_run(start, "chains").config)
    if config.adapt:
        raise InputError("Adapting needs a model to start from. Name the built-in one, builtin, or a finished run.")
    return replace(config, int8=config.int8 and not config.epochs)


def _learn(objective: ChainObjective, train: list[Example], run: Path, report: OnProgress) -> dict[str, Any]:
    model, folder = objective.model, model_folder(run, 0)
    schedule = Schedule(**{setting.name: getattr(model.config, setting.name) for setting in fields(Schedule)})
    schedule = replace(schedule, head_learning_rate=schedule.head_learning_rate * objective.rate_share)
    position = fit(objective, schedule, model.device, folder / CHECKPOINT, report)
    objective.eval()
    on_main(objective.calibrate)
    report(Progress("Saving the model"))
    on_main(partial(model.save, folder, is_tuned=bool(objective.encoder_weights)))
    size = asdict(count_corpus(document for document, _ in train).total)
    return {
        "train": {name: size[name] for name in ("documents", "tokens", "chains", "mentions")},
        "epoch": position.best_epoch,
        "history": position.history,
    }


def _digest(run: Path) -> str:
    with reading_run(run), (model_folder(run, 0) / WEIGHTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
