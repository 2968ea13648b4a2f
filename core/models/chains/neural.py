"""An encoder with the chain network above it."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from core.documents import Document
from core.models.batching import packed_batches
from core.models.chains.config import ChainConfig
from core.models.chains.inputs import Inputs, build_inputs
from core.models.chains.network import GENRE_ROWS, ChainNetwork
from core.models.devices import within_memory
from core.models.encoder import Encoder
from core.models.runs import write_json
from core.models.training.checkpoints import save_tensors
from core.text.parses import Parse

_ENCODER, WEIGHTS, _GENRES = "encoder", "weights.safetensors", "genres.json"
# One window already keeps a CPU busy; only short ones gain from a batch there.
_PIECES_AT_ONCE = {"cpu": 512, "mps": 4096, "cuda": 16_384}


class ChainModel(nn.Module):
    """It reads the encoder's states after `height` layers, and never runs those above."""

    def __init__(self, config: ChainConfig, device: str, folder: Path | None = None) -> None:
        """A new model on the pretrained encoder, or the one saved in `folder`."""
        super().__init__()
        self.config, self.device, self.budget = config, device, _PIECES_AT_ONCE[device]
        length = config.max_length
        self.encoder = Encoder.load(folder / _ENCODER, length, False) if folder else Encoder(config.encoder, length)
        self.height = max(1, round(config.encoder_height * self.encoder.depth))
        self.network = ChainNetwork(config, self.encoder.width)
        self.genres: list[str] = json.loads((folder / _GENRES).read_bytes())["genres"] if folder else []
        if folder:
            self.network.load_state_dict(load_file(folder / WEIGHTS))
        within_memory(lambda _: self.to(device), 1)
        self.eval()

    def save(self, folder: Path) -> None:
        save_tensors(folder / WEIGHTS, self.network.state_dict())
        write_json(folder / _GENRES, {"genres": self.genres})
        self.encoder.save(folder / _ENCODER)

    def learn_genres(self, genres: Iterable[str | None]) -> None:
        self.genres = [*self.genres, *sorted(set(filter(None, genres)) - set(self.genres))][: GENRE_ROWS - 1]

    def prepare(self, document: Document, parse: Parse) -> Inputs:
        genre = 1 + self.genres.index(document.genre) if document.genre in self.genres else 0
        return build_inputs(document, parse, self.encoder, self.config, genre)

    def read(self, windows: Sequence[Sequence[int]], layers: int) -> list[Tensor]:
        """Each window's states after so many layers, special tokens included."""
        states: dict[int, Tensor] = {}

        def read_all(budget: int) -> None:
            for batch in packed_batches([len(window) for window in windows], budget):
                states.update(zip(batch, self.encoder.states_after([windows[n] for n in batch], layers), strict=True))

        self.budget = within_memory(read_all, self.budget)
        return [states[number] for number in range(len(windows))]

    def in_a_row(self, batch: Sequence[Inputs], states: Sequence[Tensor]) -> list[Tensor]:
        """From the states of `windows_of(batch)` to each document's, as the network takes them."""
        own = map(self.encoder.without_specials, states)
        return [torch.cat([next(own) for _ in inputs.windows.ids]).float() for inputs in batch]


def windows_of(batch: Iterable[Inputs]) -> list[list[int]]:
    return [window for inputs in batch for window in inputs.windows.ids]
