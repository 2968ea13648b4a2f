"""A few steps of training for each model, to show that a device learns as the CPU does, and how fast."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import torch

from core.documents import Chain, Document, Pair, Span
from core.errors import CancelledError
from core.knowledge.lookup import Knowledge
from core.models.chains import training as chain_training
from core.models.chains.config import ChainConfig
from core.models.devices import release_memory
from core.models.pairs import training as pair_training
from core.models.pairs.config import PairConfig
from core.models.progress import OnProgress, Progress
from core.text.parsing import parse_documents

STEPS = 6
# Half precision has two to three decimal digits, and each step starts from the one before.
_TOLERANCE = 0.05
_THINGS = ("kettle", "lamp", "toaster", "radio", "clock", "heater", "camera", "phone")
_PARTS = ("cord", "switch", "base", "handle", "dial", "cover", "plug", "screen")


class Trial(NamedTuple):
    """`loss` is the mean over the steps. `peak_bytes` is a GPU's memory, or else the process's."""

    loss: float
    steps_per_second: float
    peak_bytes: int

    def agrees_with(self, other: "Trial") -> bool:
        return abs(self.loss - other.loss) <= _TOLERANCE * abs(other.loss)


def try_training(device: str, encoder: str) -> Iterator[tuple[str, Trial, Trial]]:
    """Gives each model's name with its trial on the device and on the CPU. The encoder's top two layers learn too."""
    documents = [_made_up(thing, part) for thing, part in product(_THINGS, _PARTS)]
    parses = list(parse_documents(documents))
    # Without dropout, whose random numbers differ between devices.
    shared = {"encoder": encoder, "frozen_epochs": 0, "epochs": 1, "tuned_layers": 2, "dropout": 0.0, "batch_size": 4}

    def pairs(on: str, folder: Path, report: OnProgress) -> None:
        config = PairConfig.from_record(shared | {"device": on})
        pair_training.train(documents, parses, config, folder, Knowledge(), report)

    def chains(on: str, folder: Path, report: OnProgress) -> None:
        chain_training.train(documents, parses, ChainConfig.from_record(shared | {"device": on}), folder, None, report)

    for name, train in (("pairs", pairs), ("chains", chains)):
        trials = {on: _trial(train, on) for on in dict.fromkeys((device, "cpu"))}
        yield name, trials[device], trials["cpu"]


def _trial(train: Callable[[str, Path, OnProgress], None], device: str) -> Trial:
    steps: list[tuple[float, float, int]] = []

    def watch(progress: Progress) -> None:
        if progress.loss is not None:
            steps.append((time.perf_counter(), progress.loss, _memory(device)))
        if len(steps) == STEPS:
            raise CancelledError

    release_memory()
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
    with TemporaryDirectory() as folder, suppress(CancelledError):
        train(device, Path(folder), watch)
    times, losses, memory = zip(*steps, strict=True)
    return Trial(losses[-1], (STEPS - 2) / (times[-1] - times[1]), max(memory))  # The first two warm up.


def _memory(device: str) -> int:
    if device == "cuda":
        return torch.cuda.max_memory_allocated()
    return torch.mps.driver_allocated_memory() if device == "mps" else psutil.Process().memory_info().rss


def _made_up(thing: str, part: str) -> Document:
    pieces = [("I bought ", f"a {thing}", 0), (". ", f"The {part}", 1), (" is flimsy and ", "it", 1)]
    text, mentions = "", []
    for before, words, entity in (*pieces, (" broke. Still, I like ", f"the {thing}", 0)):
        text += before + words
        mentions.append((Span(len(text) - len(words), len(text)), entity))
    chains = tuple(Chain(tuple(span for span, entity in mentions if entity == number)) for number in (0, 1))
    pairs = tuple(Pair(first, second, int(a == b)) for (first, a), (second, b) in combinations(mentions, 2))
    return Document(f"{thing} {part}", f"{text}.", split="train", chains=chains, pairs=pairs)
