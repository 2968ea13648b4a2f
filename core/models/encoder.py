"""Any Hugging Face encoder behind one small interface."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch import Tensor, nn

from core.errors import SetupError
from core.text.parses import Parse

_REFERENCE_HEIGHT = 5 / 6


class Pieces(NamedTuple):
    """A text's subwords with their offsets. There is always at least one."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, ids: Sequence[int], offsets: Sequence[tuple[int, int]]) -> "Pieces":
        starts, ends = np.maximum.accumulate(np.array(offsets, dtype=np.int64)).T
        return cls(np.array(ids, dtype=np.int64), starts, ends)


class Reading(NamedTuple):
    """What an encoder made of one sequence, special tokens removed."""

    states: Tensor  # [pieces, width]
    attention: Tensor | None = None  # [heads of all layers, pieces, pieces]


class _LayerReachedError(Exception):
    """Ends a forward pass early, with the arguments that a layer was about to get."""


class Encoder(nn.Module):
    """Reads sequences of at most `window` subwords. With `attention`, it also gives its `heads` attention maps.

    It then gives the states of a layer a little below the top, which know more of reference than the top's do.
    """

    def __init__(self, source: str, max_length: int, attention: bool = False) -> None:
        super().__init__()
        self.attention, self._height = attention, _REFERENCE_HEIGHT if attention else 1
        # The fused attention kernels keep no maps.
        kernel = {"attn_implementation": "eager"} if attention else {}
        self.model = _fetch(transformers.AutoModel, source, dtype=torch.float32, **kernel)
        self.tokenizer = _fetch(transformers.AutoTokenizer, source)
        try:
            self._cutter = self.tokenizer.backend_tokenizer
            self._cutter.no_truncation()
            self._cutter.no_padding()
            self._cutter.encode_special_tokens = True  # "[SEP]" in a review is text.
            probe = self._cutter.encode("a")
            first, count = probe.special_tokens_mask.index(0), probe.special_tokens_mask.count(0)
            self._before, self._after = probe.ids[:first], probe.ids[first + count :]
            self.requires_grad_(False).eval()
            self.depth = len(self._layers)
            states, maps = self([self.piece_ids("a")])[0]
        except (AttributeError, TypeError, ValueError, RuntimeError) as error:
            raise SetupError(
                f"{source} cannot be used as a text encoder ({_first_line(error)}). Choose a model such as BERT or "
                "RoBERTa that has a fast tokenizer."
            ) from error
        self.width, self.heads = states.shape[1], 0 if maps is None else len(maps)
        positions = getattr(self.model.config, "max_position_embeddings", None) or 0
        # RoBERTa counts two positions that no token can take.
        longest = min(max_length, self.tokenizer.model_max_length, positions - 2 if positions > 2 else max_length)
        self.window = longest - len(self._before) - len(self._after)

    @classmethod
    def load(cls, folder: Path, max_length: int, attention: bool) -> "Encoder":
        """What `save` wrote. Raises what `runs.reading_run` reports as damage, and never asks the hub."""
        if not (folder / "tokenizer.json").is_file():
            raise FileNotFoundError(f"no {folder.name}/tokenizer.json")
        try:
            return cls(str(folder.resolve()), max_length, attention)
        except SetupError as error:
            raise ValueError(_first_line(error.__cause__ or error)) from error

    def cut(self, parse: Parse) -> Pieces:
        return self.cut_text(parse.text)

    def cut_text(self, text: str) -> Pieces:
        found = self._cutter.encode(text, add_special_tokens=False)
        return Pieces.of(found.ids or [self._unknown], found.offsets or [(0, len(text))])

    def piece_ids(self, word: str) -> list[int]:
        """As in running text, where a space comes before the word."""
        return self._cutter.encode(f" {word}", add_special_tokens=False).ids or [self._unknown]

    def tunable(self, layers: int | None, top: int | None = None) -> list[nn.Parameter]:
        """The parameters of so many layers under `top`, or with None all under it, embeddings included."""
        top = self.depth if top is None else top
        modules = [self._body] if layers is None else self._layers[max(top - layers, 0) : top]
        above = {parameter for layer in self._layers[top:] for parameter in layer.parameters()}
        return [parameter for module in modules for parameter in module.parameters() if parameter not in above]

    def forward(self, sequences: Sequence[Sequence[int]]) -> list[Reading]:
        output = self._body(**self._padded(sequences), output_attentions=self.attention, output_hidden_states=True)
        states = output.hidden_states[round(self._height * (len(output.hidden_states) - 1))]
        readings = []
        for row, sequence in enumerate(sequences):
            own = self._own(sequence)
            maps = torch.cat([layer[row, :, own, own] for layer in output.attentions]) if self.attention else None
            readings.append(Reading(states[row, own], maps))
        return readings

    def lower_states(self, sequences: Sequence[Sequence[int]], layers: int) -> list[Tensor]:
        """The states after so many layers; 0 gives the embeddings."""
        return list(map(self.without_specials, self.states_after(sequences, layers)))

    def states_after(self, sequences: Sequence[Sequence[int]], layers: int) -> list[Tensor]:
        """As `lower_states`, with the special tokens' states."""
        if layers >= self.depth:
            return self._unpadded(self._body(**self._padded(sequences)).last_hidden_state, sequences)
        return self._unpadded(self._entering(layers, sequences)[0], sequences)

    def carry_on(
        self, sequences: Sequence[Sequence[int]], states: Sequence[Tensor], first: int, last: int
    ) -> list[Tensor]:
        """Takes what `states_after` gave for `first` layers on to `last`. See `can_carry_on`."""
        _, others, named = self._entering(0, sequences)
        hidden = nn.utils.rnn.pad_sequence(list(states), batch_first=True)
        for layer in self._layers[first:last]:
            output = layer(hidden, *others, **named)
            hidden = output if isinstance(output, Tensor) else output[0]
        return self._unpadded(hidden, sequences)

    def can_carry_on(self, first: int, last: int) -> bool:
        """False for an architecture whose layers do not all take the same arguments."""
        probe = [self.piece_ids("a small probe")]
        try:
            with torch.no_grad():
                carried = self.carry_on(probe, self.states_after(probe, first), first, last)[0]
                return torch.allclose(carried, self.states_after(probe, last)[0], atol=1e-4)
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False

    def without_specials(self, states: Tensor) -> Tensor:
        return states[len(self._before) : len(states) - len(self._after)]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @property
    def _body(self) -> nn.Module:
        return self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model

    @property
    def _layers(self) -> list[nn.Module]:
        stacks = [list(found) for found in self._body.modules() if isinstance(found, nn.ModuleList)]
        return max(stacks, key=len)

    @property
    def _unknown(self) -> int:
        return self.tokenizer.unk_token_id or 0

    def _entering(
        self, layer: int, sequences: Sequence[Sequence[int]]
    ) -> tuple[Tensor, tuple[Any, ...], dict[str, Any]]:
        """The states that enter a layer, and its other arguments."""

        def stop(_: nn.Module, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
            named = dict(named)
            raise _LayerReachedError(arguments[0] if arguments else named.pop(next(iter(named))), arguments[1:], named)

        with self._layers[layer].register_forward_pre_hook(stop, with_kwargs=True):
            try:
                self._body(**self._padded(sequences))
            except _LayerReachedError as reached:
                return reached.args
        raise SetupError("This encoder does not run its layers in turn. Choose a model such as BERT or RoBERTa.")

    def _unpadded(self, states: Tensor, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        specials = len(self._before) + len(self._after)
        return [row[: len(own) + specials] for row, own in zip(states.unbind(), sequences, strict=True)]

    def _own(self, sequence: Sequence[int]) -> slice:
        return slice(len(self._before), len(self._before) + len(sequence))

    def _padded(self, sequences: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        rows = [[*self._before, *sequence, *self._after] for sequence in sequences]
        longest, pad = max(map(len, rows)), self.tokenizer.pad_token_id or 0
        ids = [row + [pad] * (longest - len(row)) for row in rows]
        mask = [[1] * len(row) + [0] * (longest - len(row)) for row in rows]
        device = self.model.device
        return {"input_ids": torch.tensor(ids, device=device), "attention_mask": torch.tensor(mask, device=device)}


def check_encoder(source: str) -> None:
    """Fetches the encoder's configuration alone."""
    _fetch(transformers.AutoConfig, source)


def _fetch(kind: Any, source: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = Path(source).expanduser()
    try:
        return kind.from_pretrained(str(folder) if folder.is_dir() else source, trust_remote_code=False, **options)
    except (OSError, ValueError, TypeError, ImportError, RuntimeError, SafetensorError) as error:
        raise SetupError(
            f"Could not load the encoder {source} ({_first_line(error)}). Give the name of a model on huggingface.co, "
            "which is downloaded on first use, or a folder that holds a model's config, tokenizer and weights."
        ) from error


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
