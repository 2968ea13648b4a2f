"""The words' states during training. Those of the layers that do not learn are worked out once and kept."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import torch
from torch import Tensor, nn

from core.models.batching import short_and_long
from core.models.chains.config import ChainConfig
from core.models.chains.encoder_reader import Reader, windows_of
from core.models.chains.windows import Windows
from core.models.layers import rows

if TYPE_CHECKING:
    from core.models.encoders.transformer import Encoder

# States are kept in this much of a CPU's memory, or this share of a GPU's, and worked out afresh beyond.
_CPU_BYTES, _GPU_SHARE = 3_000_000_000, 0.3


class TrainingStates(nn.Module):
    """`weights` are the encoder's that learn. Until `start_tuning`, none does."""

    def __init__(self, reader: Reader, config: ChainConfig, texts: Sequence[Windows]) -> None:
        super().__init__()
        self._reader, self._texts, self._is_tuning = reader, texts, False
        self.weights: list[nn.Parameter] = []
        self._base: int | None = None  # The layers under it never learn. None where their states cannot be kept.
        if config.epochs:
            self.encoder = cast("Encoder", reader.encoder)
            self.weights = self.encoder.tunable(config.tuned_layers, reader.height)
            if config.tuned_layers is not None and len(reader.layers) == 1:
                base = max(reader.height - config.tuned_layers, 0)
                self._base = base if self.encoder.can_carry_on(base, reader.height) else None
        self._drops_out = config.tuned_layers is None  # In a few tuned layers it costs a CPU more than it gives.
        self._forget()

    def train(self, mode: bool = True) -> "TrainingStates":
        return super().train(mode and self._is_tuning and self._drops_out)

    def start_tuning(self) -> None:
        if self.weights and not self._is_tuning:
            self._is_tuning = True
            self._forget()

    def forward(self, numbers: Sequence[int]) -> Tensor:
        """Gives [words, layers × width] for these texts in a row."""
        if not self._is_tuning:
            return torch.cat(self._fixed(numbers))
        reader, texts = self._reader, [self._texts[number] for number in numbers]
        windows = windows_of(texts)
        lower = None if self._base is None else torch.cat(self._fixed(numbers)).float()

        def read(group: list[int]) -> Tensor:
            ids = [windows[number] for number in group]
            if lower is None or self._base is None:
                return self.encoder.states(ids, reader.layers)
            places = torch.as_tensor(reader.places(windows, group), device=reader.device)
            return self.encoder.carry_on(ids, rows(lower, places), self._base, reader.height)

        return reader.words(texts, reader.in_groups(windows, short_and_long(list(map(len, windows))), read))

    def _fixed(self, numbers: Sequence[int]) -> list[Tensor]:
        """Gives the words' states, or while tuning the subwords' under the tuned layers, in half precision."""
        reader, states = self._reader, {number: self._kept.get(number) for number in numbers}
        if missing := [number for number, kept in states.items() if kept is None]:
            texts = [self._texts[number] for number in missing]
            if self._is_tuning:
                fresh = list(reader.frozen_pieces(texts, [self._base or 0]).half().split(list(map(reader.size, texts))))
            else:
                fresh = reader.frozen_words(texts)
            states.update(zip(missing, fresh, strict=True))
            self._room -= sum(one.nbytes for one in fresh)
            if self._room >= 0:
                self._kept.update(zip(missing, fresh, strict=True))
        return [cast(Tensor, states[number]) for number in numbers]

    def _forget(self) -> None:
        self._kept: dict[int, Tensor] = {}
        self._room = _GPU_SHARE * torch.cuda.mem_get_info()[0] if self._reader.device == "cuda" else _CPU_BYTES
