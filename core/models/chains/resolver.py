"""Using a trained chain run. It also answers about pairs, so that it can stand wherever a pair model does."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import torch

from core.documents import Document, Pair
from core.models.chains.config import TASK, ChainConfig
from core.models.chains.decoding import decode
from core.models.chains.neural import ChainModel, windows_of
from core.models.chains.pair_answers import answer_pairs
from core.models.devices import autocast, choose_device
from core.models.runs import finished_manifest, model_folder, reading_run
from core.predictions import Prediction, Resolved
from core.text.parses import Parse

# How many words are read before any answer is handed back.
_WORDS_AT_ONCE = {"cpu": 1000, "mps": 5000, "cuda": 50_000}


class ChainResolver:
    finds_chains: Literal[True] = True

    def __init__(self, model: ChainModel) -> None:
        self.model = model.eval()

    def resolve_many(self, parsed: Iterable[tuple[Document, Parse]]) -> Iterator[Resolved]:
        """One for each document, in order. Labels are never read."""
        waiting: list[tuple[Document, Parse]] = []
        words = 0
        for document, parse in parsed:
            waiting.append((document, parse))
            words += len(parse.tokens) + 1
            if words >= _WORDS_AT_ONCE[self.model.device]:
                yield from self._resolve(waiting)
                waiting, words = [], 0
        yield from self._resolve(waiting)

    def resolve(self, document: Document, parse: Parse) -> Resolved:
        return self._resolve([(document, parse)])[0]

    def predict(
        self, document: Document, parse: Parse, pairs: Sequence[Pair], explain: bool = False
    ) -> list[Prediction]:
        return answer_pairs(self.resolve(document, parse), parse, pairs, explain)

    def _resolve(self, parsed: list[tuple[Document, Parse]]) -> list[Resolved]:
        model = self.model
        batch = [model.prepare(document, parse) for document, parse in parsed if parse.tokens]
        with torch.inference_mode(), autocast(model.device):
            pieces = model.in_a_row(batch, model.read(windows_of(batch), model.height))
            found = iter([decode(own, model.network(own, states)) for own, states in zip(batch, pieces, strict=True)])
        return [next(found) if parse.tokens else Resolved() for _, parse in parsed]


def load_chain_resolver(folder: Path, device: str = "auto") -> ChainResolver:
    manifest = finished_manifest(folder, TASK)
    with reading_run(folder):
        config = ChainConfig.from_record(manifest["config"])
        return ChainResolver(ChainModel(config, choose_device(device), model_folder(folder, 0)))
