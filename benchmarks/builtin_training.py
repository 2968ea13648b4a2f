"""Trains the built-in model and puts it in the package: `python -m benchmarks.builtin_training WORK_FOLDER`.

A teacher with a tuned encoder learns from the labelled documents and labels unlabelled ones. The built-in head then
learns from both, on the frozen encoder. It wants a GPU. Run it again to resume.
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file

from benchmarks.builtin_corpora import labelled_documents, parse_in_parallel, unlabelled_documents
from benchmarks.labelled_corpora import Parsed
from core.models import builtin
from core.models.chains.config import BUILTIN_CONFIG, PRESETS, ChainConfig
from core.models.chains.neural import WEIGHTS
from core.models.chains.training import train
from core.models.loading import load_model
from core.models.runs import MANIFEST, model_folder, write_json

TEACHER_CONFIG = PRESETS["gpu"].config


def train_on(parsed: Parsed, config: ChainConfig, folder: Path) -> None:
    train([document for document, _ in parsed], [parse for _, parse in parsed], config, folder)


def label_by(teacher: Path, parsed: Parsed) -> Parsed:
    """As in the labelled data, only reviews get singletons. All count as one domain, so that none is repeated."""
    labelled = []
    for (document, parse), resolved in zip(parsed, load_model(teacher).resolve(parsed), strict=True):
        is_review = document.genre == "review"
        chains = resolved.chains + resolved.singletons if is_review else resolved.chains
        labelled.append((replace(document, chains=chains, singletons=is_review, domain="self-labelled"), parse))
    return labelled


def package(run: Path, target: Path) -> None:
    """Halves the weights, and leaves out the ids of the dev and test documents."""
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(run, target, ignore=shutil.ignore_patterns(".*"))
    weights = model_folder(target, 0) / WEIGHTS
    save_file({name: tensor.half() for name, tensor in load_file(weights).items()}, weights)
    manifest = json.loads((target / MANIFEST).read_bytes())
    for split in ("dev", "test"):
        if manifest["metrics"][split]:
            manifest["metrics"][split]["documents"] = []
    write_json(target / MANIFEST, manifest)


def main(work: Path) -> None:
    labelled, unlabelled = parse_in_parallel(labelled_documents()), parse_in_parallel(unlabelled_documents())
    train_on(labelled, TEACHER_CONFIG, work / "teacher")
    train_on(labelled + label_by(work / "teacher", unlabelled), BUILTIN_CONFIG, work / "builtin")
    package(work / "builtin", builtin.folder())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
