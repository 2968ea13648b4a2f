"""Trains the built-in model and puts it in the package: `python -m benchmarks.builtin_training WORK_FOLDER`.

It learns from the train splits, as raw text, and chooses its epoch and temperature on dev. Run it again to resume.
"""

import json
import shutil
import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

from benchmarks.builtin_corpora import ontogum, raw, reviews, threads
from core.models import builtin
from core.models.chains.config import BUILTIN_CONFIG
from core.models.chains.neural import WEIGHTS
from core.models.chains.training import train
from core.models.runs import MANIFEST, model_folder, write_json
from core.text.parsing import parse_documents
from corefdesk._cli.progress import ProgressLines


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
    documents = [raw(one) for one in (*ontogum(), *reviews(), *threads()) if one.split != "test"]
    train(documents, parse_documents(documents), BUILTIN_CONFIG, work, on_progress=ProgressLines())
    package(work, builtin.folder())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
