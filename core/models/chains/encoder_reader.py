"""Running the encoder over documents' windows, and giving each word its state."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from core.models.batching import packed_batches
from core.models.chains.batch import edges_of
from core.models.chains.config import ChainConfig
from core.models.chains.windows import Windows
from core.models.devices import autocast, within_memory
from core.models.encoders.references import PINNED_ROBERTA, Reference
from core.models.folds.shared_states import encoded_once
from core.models.layers import rows
from core.models.progress import OnProgress

if TYPE_CHECKING:  # Each takes seconds to import, and a model needs only one.
    from core.models.encoders.int8 import Int8Encoder
    from core.models.encoders.transformer import Encoder

# One window already keeps a CPU busy; only short ones gain from a batch there.
_PIECES_AT_ONCE = {"cpu": 512, "mps": 4096, "cuda": 32_768}
_LAYER_STEP = 2

Read = Callable[[list[int]], Tensor]


class Reader:
    """It gives the encoder's states after each of `layers`, top first, and never runs those above."""

    def __init__(self, config: ChainConfig, device: str, folder: Path | None, on_progress: OnProgress) -> None:
        """`folder` is where `encoder.save` wrote."""
        self.device, self._budget = device, _PIECES_AT_ONCE[device]
        self.reference = Reference.read(folder) if folder else Reference.to(config.encoder)
        is_int8 = config.int8 and device == "cpu" and self.reference == PINNED_ROBERTA
        self.encoder = _int8_encoder(config, on_progress) if is_int8 else _torch_encoder(config, device, folder)
        self.height = _height(config, self.encoder.depth)
        self.layers = list(range(self.height, 0, -_LAYER_STEP))[: config.read_layers]
        # A tuned encoder's states change, so only a frozen one's are shared between folds.
        source = self.reference or folder
        self._identity = None if config.epochs else (source, is_int8, device, *self.layers)

    def frozen_words(self, documents: Sequence[Windows]) -> list[Tensor]:
        """Gives each document's [words, layers × width], in half precision."""

        def encode(numbers: list[int]) -> list[Tensor]:
            chosen = [documents[number] for number in numbers]
            states = self.words(chosen, self.frozen_pieces(chosen, self.layers)).half()
            return list(states.split([len(windows.first) for windows in chosen]))

        if self._identity is None:
            return encode(list(range(len(documents))))
        keys = [(self._identity, *map(tuple, one.ids), one.first.tobytes(), one.last.tobytes()) for one in documents]
        return encoded_once(keys, encode)

    def frozen_pieces(self, documents: Sequence[Windows], layers: Sequence[int]) -> Tensor:
        """Gives [subwords, layers × width] for all windows in a row."""
        windows, states = windows_of(documents), []

        def read(numbers: list[int]) -> Tensor:
            return self.encoder.states([windows[number] for number in numbers], layers)

        def read_all(budget: int) -> None:
            with torch.no_grad(), autocast(self.device):
                states.append(self.in_groups(windows, packed_batches(list(map(len, windows)), budget), read))

        self._budget = within_memory(read_all, self._budget)
        return states[0]

    def in_groups(self, windows: Sequence[Sequence[int]], groups: Sequence[list[int]], read: Read) -> Tensor:
        """Reads each group of windows in one call, and puts the subwords back in the windows' order."""
        places = self.places(windows, [number for group in groups for number in group])
        return rows(torch.cat(list(map(read, groups))), torch.as_tensor(places.argsort(), device=self.device))

    def places(self, windows: Sequence[Sequence[int]], numbers: Sequence[int]) -> np.ndarray:
        """Where the subwords of some windows stand among those of all."""
        edges = edges_of([len(self.encoder.subwords.framed(window)) for window in windows])
        return np.concatenate([np.arange(edges[number], edges[number + 1]) for number in numbers])

    def size(self, document: Windows) -> int:
        return sum(len(self.encoder.subwords.framed(window)) for window in document.ids)

    def words(self, documents: Sequence[Windows], pieces: Tensor) -> Tensor:
        """A word's state is the mean of its first and its last subword's."""
        starts = edges_of(list(map(self.size, documents)))
        ends = [np.stack(windows[1:]) + start for windows, start in zip(documents, starts, strict=False)]
        first, last = torch.as_tensor(np.concatenate(ends, axis=1), device=pieces.device)
        return (rows(pieces, first).float() + rows(pieces, last)) / 2


def windows_of(documents: Sequence[Windows]) -> list[list[int]]:
    return [window for windows in documents for window in windows.ids]


def _height(config: ChainConfig, depth: int) -> int:
    return max(1, round(config.encoder_height * depth))


def _int8_encoder(config: ChainConfig, on_progress: OnProgress) -> "Int8Encoder":
    from core.models.encoders.int8 import Int8Encoder

    return Int8Encoder(_height(config, Int8Encoder.depth), config.max_length, on_progress)


def _torch_encoder(config: ChainConfig, device: str, folder: Path | None) -> "Encoder":
    from core.models.encoders.transformer import Encoder

    encoder = Encoder.load(folder, config.max_length, False) if folder else Encoder(config.encoder, config.max_length)
    within_memory(lambda _: encoder.to(device), 1)
    return encoder
