"""Any Hugging Face encoder behind one small interface."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from core.errors import SetupError
from core.models.encoders.pretrained import from_pretrained, load_model, load_tokenizer
from core.models.encoders.references import Reference, first_line
from core.models.encoders.subwords import Pieces, Subwords
from core.text.parses import Parse

_REFERENCE_HEIGHT = 5 / 6


class _LayerReachedError(Exception):
    """Ends a forward pass early, with the arguments that a layer was about to get."""


class Encoder(nn.Module):
    """Reads sequences of at most `window` subwords. With `attention`, it also gives its `heads` attention maps.

    It then gives the states of a layer a little below the top, which know more of reference than the top's do.
    """

    def __init__(self, source: str | Reference, max_length: int, attention: bool = False) -> None:
        super().__init__()
        self.attention, self._height = attention, _REFERENCE_HEIGHT if attention else 1
        reference, place, revision = _locate(source)
        # The fused attention kernels keep no maps.
        kernel = {"attn_implementation": "eager"} if attention else {}
        self.model = load_model(place, revision=revision, dtype=torch.float32, **kernel)
        self.tokenizer = tokenizer = load_tokenizer(place, revision=revision)
        self.requires_grad_(False).eval()
        positions = getattr(self.model.config, "max_position_embeddings", None) or 0
        # RoBERTa counts two positions that no token can take.
        longest = min(max_length, tokenizer.model_max_length, positions - 2 if positions > 2 else max_length)
        try:
            unknown = tokenizer.unk_token_id or 0
            self.subwords = Subwords(tokenizer.backend_tokenizer, longest, unknown, tokenizer.sep_token_id)
            self.window, self.depth = self.subwords.window, len(self._layers)
            probe = [self.piece_ids("a")]
            if self._entering(0, probe)[0].shape[1] != len(self.subwords.framed(probe[0])):
                raise ValueError(f"a {self.model.config.model_type} model does not keep one state for each subword")
            states, maps = self.read_padded(probe)
        except (AttributeError, TypeError, ValueError, RuntimeError, IndexError) as error:
            raise SetupError(
                f"{place} cannot be used as a text encoder ({first_line(error)}). Choose a model such as BERT or "
                "RoBERTa that has a fast tokenizer."
            ) from error
        self.width, self.heads = states.shape[2], sum(layer.shape[1] for layer in maps)
        if reference is not None:
            revision = reference.revision or getattr(self.model.config, "_commit_hash", None)
            reference = reference._replace(revision=revision).checked(self.model.get_input_embeddings().weight.numpy())
        self.reference = reference

    @classmethod
    def load(cls, folder: Path, max_length: int, attention: bool) -> "Encoder":
        """What `save` wrote. Raises what `runs.reading_run` reports as damage."""
        if reference := Reference.read(folder):
            return cls(reference, max_length, attention)
        if not (folder / "tokenizer.json").is_file():
            raise FileNotFoundError(f"no {folder.name}/tokenizer.json")
        try:
            return cls(str(folder.resolve()), max_length, attention)
        except SetupError as error:
            raise ValueError(first_line(error.__cause__ or error)) from error

    def cut(self, parse: Parse) -> Pieces:
        """Cuts the cleaned view. The offsets count in the text as it was typed."""
        ids, starts, ends = self.subwords.cut(parse.view.text)
        return Pieces.of(ids.tolist(), list(map(parse.view.source, zip(starts.tolist(), ends.tolist(), strict=True))))

    def piece_ids(self, word: str) -> list[int]:
        return self.subwords.of_word(word)

    def tunable(self, layers: int | None, top: int | None = None) -> list[nn.Parameter]:
        """The parameters of so many layers under `top`, or with None all under it, embeddings included."""
        top = self.depth if top is None else top
        modules = [self._body] if layers is None else self._layers[max(top - layers, 0) : top]
        above = {parameter for layer in self._layers[top:] for parameter in layer.parameters()}
        return [parameter for module in modules for parameter in module.parameters() if parameter not in above]

    def read_padded(self, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, list[Tensor]]:
        """States [sequences, longest, width] and each layer's attention maps, from the first real subword on."""
        output = self._body(**self._padded(sequences), output_attentions=self.attention, output_hidden_states=True)
        states = output.hidden_states[round(self._height * (len(output.hidden_states) - 1))]
        first = len(self.subwords.before)
        return states[:, first:], [maps[:, :, first:, first:] for maps in output.attentions] if self.attention else []

    def lower_padded(self, sequences: Sequence[Sequence[int]], layers: int) -> Tensor:
        """As `read_padded`'s states, after so many layers; 0 gives the embeddings."""
        return self._after(sequences, layers)[:, len(self.subwords.before) :]

    def states(self, sequences: Sequence[Sequence[int]], layers: Sequence[int]) -> Tensor:
        """[subwords, layers × width]: all sequences in a row with their special tokens, after each of the `layers`."""
        entering: dict[nn.Module, Tensor] = {}

        def keep(layer: nn.Module, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
            entering[layer] = arguments[0] if arguments else next(iter(named.values()))

        stack, top = self._layers, max(layers)
        with ExitStack() as hooks:
            for layer in set(layers) - {top}:
                hooks.enter_context(stack[layer].register_forward_pre_hook(keep, with_kwargs=True))
            highest = self._after(sequences, top)
        padded = torch.cat([highest if layer == top else entering[stack[layer]] for layer in layers], dim=2)
        return padded.flatten(0, 1).index_select(0, self._places(sequences))

    def carry_on(self, sequences: Sequence[Sequence[int]], states: Tensor, first: int, last: int) -> Tensor:
        """Takes what `states` gave for `first` layers on to `last`. See `can_carry_on`."""
        embedded, others, named = self._entering(0, sequences)
        places = self._places(sequences)
        hidden = states.new_zeros(embedded.shape[:2].numel(), states.shape[1]).index_copy(0, places, states)
        hidden = hidden.view(*embedded.shape[:2], -1)
        for layer in self._layers[first:last]:
            output = layer(hidden, *others, **named)
            hidden = output if isinstance(output, Tensor) else output[0]
        return hidden.flatten(0, 1).index_select(0, places)

    def can_carry_on(self, first: int, last: int) -> bool:
        """False for an architecture whose layers do not all take the same arguments."""
        probe = [self.piece_ids("a small probe")]
        try:
            with torch.no_grad():
                carried = self.carry_on(probe, self.states(probe, [first]), first, last)
                return torch.allclose(carried, self.states(probe, [last]), atol=1e-3)
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False

    def save(self, folder: Path, tuned: bool = True) -> None:
        """Stores only a reference to an encoder that has a name and has not been tuned."""
        if self.reference is not None and not tuned:
            self.reference.write(folder)
            return
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @property
    def _body(self) -> nn.Module:
        return self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model

    @property
    def _layers(self) -> list[nn.Module]:
        stacks = [list(module) for module in self._body.modules() if isinstance(module, nn.ModuleList)]
        return max(stacks, key=len)

    def _after(self, sequences: Sequence[Sequence[int]], layers: int) -> Tensor:
        if layers >= self.depth:
            return self._body(**self._padded(sequences)).last_hidden_state
        return self._entering(layers, sequences)[0]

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

    def _mask(self, sequences: Sequence[Sequence[int]]) -> np.ndarray:
        lengths = np.array(list(map(len, sequences))) + len(self.subwords.framed([]))
        return np.arange(lengths.max()) < lengths[:, None]

    def _places(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """Where the subwords stand in the flattened padded batch."""
        return torch.as_tensor(np.flatnonzero(self._mask(sequences)), device=self.model.device)

    def _padded(self, sequences: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        mask = self._mask(sequences)
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
        ids[mask] = list(chain.from_iterable(map(self.subwords.framed, sequences)))
        arrays = {"input_ids": ids, "attention_mask": mask}
        return {
            name: torch.as_tensor(array, dtype=torch.long, device=self.model.device) for name, array in arrays.items()
        }


def check_encoder(source: str) -> None:
    """Fetches the encoder's configuration alone."""
    _, place, revision = _locate(source)
    from_pretrained(transformers.AutoConfig, place, revision=revision)


def _locate(source: str | Reference) -> tuple[Reference | None, str, str | None]:
    """The reference, which a folder has none of, and the name or folder and the revision to load."""
    if isinstance(source, str) and Path(source).expanduser().is_dir():
        return None, source, None
    reference = Reference.to(source) if isinstance(source, str) else source
    copy = reference.local_copy()
    return (reference, str(copy), None) if copy else (reference, reference.name, reference.revision)
