"""Many small trainings side by side. Each leaves one small file, so a run can be cut short and taken up again."""

import argparse
import gzip
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import count, product, takewhile
from multiprocessing import TimeoutError as TimeIsUpError
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from core.formats.writing import replacing
from core.models.folds.outcomes import FoldOutcome
from core.models.folds.shared_states import sharing_states

_FOR_THE_PROCESS = ExitStack()


class Part(NamedTuple):
    name: str
    seed: int
    fold: int

    def path(self, results: Path) -> Path:
        return results / f"{self.name}.seed-{self.seed}.fold-{self.fold}.json.gz"


class Options(NamedTuple):
    """`every` takes only one document in so many, for a trial."""

    data: Path
    results: Path
    encoder: str | None
    device: str
    processes: int
    folds: int
    seeds: int
    epochs: int | None
    every: int
    minutes: float
    names: tuple[str, ...]

    def folds_of(self, name: str) -> int:
        """Mix A learns from no thread, so one model is tested on them all."""
        return 1 if name == "A" else self.folds


Train = Callable[[Options, Part, Path], FoldOutcome]


def read_options(description: str | None, names: Sequence[str]) -> Options:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="What benchmarks.question_data wrote.")
    parser.add_argument("results", type=Path)
    parser.add_argument("--encoder", help="Train with this encoder. Without it, print the tables of the results.")
    parser.add_argument("--device", default="cpu")
    for name, default in {"processes": 1, "folds": 5, "seeds": 3, "epochs": None, "every": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--minutes", type=float, default=24 * 60, help="Stop after so long.")
    parser.add_argument("--names", nargs="+", default=names)
    given = vars(parser.parse_args())
    return Options(**given | {"names": tuple(given["names"])})


def main(options: Options, train: Train, print_tables: Callable[[Options], None]) -> None:
    if options.encoder:
        _train_parts(options, train)
    else:
        print_tables(options)


def _train_parts(options: Options, train: Train) -> None:
    """One seed after another, so that a run that is cut short has whole seeds."""
    order = product(range(options.seeds), options.names)
    parts = [Part(name, seed, fold) for seed, name in order for fold in range(options.folds_of(name))]
    parts = [part for part in parts if not part.path(options.results).exists()]
    options.results.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with TemporaryDirectory() as scratch, get_context("spawn").Pool(options.processes, _start_process) as pool:
        finishing = pool.imap_unordered(partial(_train_part, options, train, Path(scratch)), parts)
        for done in range(len(parts)):
            try:
                part, seconds = finishing.next(max(0, started + 60 * options.minutes - time.monotonic()))
            except TimeIsUpError:
                print(f"Time is up after {done} of {len(parts)} trainings.")
                return
            print(f"{time.monotonic() - started:4.0f} s: {part} took {seconds:.0f} s", flush=True)


def read_outcomes(options: Options) -> dict[str, list[list[FoldOutcome]]]:
    """Gives each name's outcomes by seed and fold, for the seeds that all the names have finished."""

    def paths(name: str, seed: int) -> list[Path]:
        return [Part(name, seed, fold).path(options.results) for fold in range(options.folds_of(name))]

    def is_whole(seed: int) -> bool:
        return all(path.exists() for name in options.names for path in paths(name, seed))

    if not (seeds := list(takewhile(is_whole, count()))):
        raise SystemExit(f"No seed is finished for all of {', '.join(options.names)}.")
    return {name: [list(map(_read, paths(name, seed))) for seed in seeds] for name in options.names}


def _read(path: Path) -> FoldOutcome:
    return FoldOutcome.model_validate_json(gzip.decompress(path.read_bytes()))


def _start_process() -> None:
    import torch

    torch.set_num_threads(1)
    _FOR_THE_PROCESS.enter_context(sharing_states())


def _train_part(options: Options, train: Train, scratch: Path, part: Part) -> tuple[Part, float]:
    started = time.monotonic()
    outcome = train(options, part, part.path(scratch))
    outcome.held_out = [document for document in outcome.held_out if document.split == "test"]
    with replacing(part.path(options.results)) as file:
        file.write(gzip.compress(outcome.model_dump_json().encode()))
    return part, time.monotonic() - started
