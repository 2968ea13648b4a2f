"""Trains the built-in model and puts it in the package: `python -m benchmarks.builtin_training WORK_FOLDER`.

It learns from the train splits and the invented texts, as raw text, and then from the train splits alone: invented
texts have twice as many chains as real ones, and would leave it too quick to link. It chooses its epochs and
temperature on dev. The mean of the two stages' weights beats either there. Run it again to resume.
"""

import json
import shutil
import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

from benchmarks.builtin_corpora import invented, ontogum, raw, reviews, threads, with_parses
from benchmarks.labelled_corpora import Parsed
from core.models import builtin
from core.models.chains.config import BUILTIN_CONFIG, BUILTIN_SETTLING
from core.models.chains.neural import WEIGHTS
from core.models.chains.training import train
from core.models.folds.shared_states import sharing_states
from core.models.held_out import score_held_out
from core.models.loading import load_model
from core.models.runs import MANIFEST, model_folder, write_json
from corefdesk._cli.progress import ProgressLines


def package(first: Path, second: Path, parsed: Parsed, target: Path) -> None:
    """Stores the mean of two runs' weights in half precision, with its own dev scores but no document's id."""
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(second, target, ignore=shutil.ignore_patterns(".*"))
    before, after = (load_file(model_folder(run, 0) / WEIGHTS) for run in (first, second))
    save_file({name: ((before[name] + after[name]) / 2).half() for name in after}, model_folder(target, 0) / WEIGHTS)
    manifest = json.loads((target / MANIFEST).read_bytes())
    manifest["metrics"] |= score_held_out(load_model(target, "cpu"), parsed, "chains")
    manifest["metrics"]["dev"]["documents"] = []
    write_json(target / MANIFEST, manifest)


def main(work: Path) -> None:
    real = with_parses([raw(one) for one in (*ontogum(), *reviews(), *threads()) if one.split != "test"])
    stages = [
        (real + with_parses(invented()), BUILTIN_CONFIG, work / "all", None),
        (real, BUILTIN_SETTLING, work / "real", work / "all"),
    ]
    with sharing_states():
        for parsed, config, folder, start in stages:
            train([one for one, _ in parsed], [parse for _, parse in parsed], config, folder, start, ProgressLines())
        package(work / "all", work / "real", real, builtin.folder())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
