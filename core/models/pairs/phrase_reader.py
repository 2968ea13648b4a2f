"""Encoding knowledge phrases: each distinct phrase once, and kept for as long as its vector cannot change."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.models.batching import packed_batches
from core.models.encoders.transformer import Encoder
from core.models.pairs.collating import Grid
from core.models.pairs.config import PairConfig
from core.models.pairs.inputs import affect_vectors
from core.models.pairs.network import PairNetwork
from core.models.pairs.span_vectors import SpanTable

_PIECES_AT_ONCE = 512
# A training step keeps all its activations anyway, so smaller groups would save no memory.
_PIECES_IN_A_STEP = 32_768
_MOST_KEPT = 100_000


class _Spelling(NamedTuple):
    ids: list[int]
    distances: list[int]
    affect: np.ndarray


class PhraseReader:
    def __init__(
        self, encoder: Encoder, network: PairNetwork, knowledge: Knowledge, config: PairConfig, device: str
    ) -> None:
        self._encoder, self._network, self._knowledge, self._device = encoder, network, knowledge, device
        self._layers = encoder.depth if config.phrase_layers is None else min(config.phrase_layers, encoder.depth)
        tuned = config.tuned_layers
        self._is_tuned = config.epochs > 0 and (tuned is None or self._layers > max(encoder.depth - tuned, 0))
        self._spellings: dict[Phrase, _Spelling] = {}
        self._states: dict[Phrase, Tensor] = {}
        self._vectors: dict[Phrase, Tensor] = {}

    def vectors(self, phrases: Sequence[Phrase]) -> Tensor:
        """[phrases, width]. While the network trains, they carry gradients."""
        if self._network.training:
            return self._compute(phrases)
        if len(self._spellings) > _MOST_KEPT:
            for kept in (self._spellings, self._states, self._vectors):
                kept.clear()
        if new := [phrase for phrase in phrases if phrase not in self._vectors]:
            self._vectors.update(zip(new, self._compute(new).unbind(), strict=True))
        return torch.stack([self._vectors[phrase] for phrase in phrases])

    def forget_vectors(self) -> None:
        """For when the weights have changed."""
        self._vectors.clear()

    def keep_states(self, phrases: Sequence[Phrase], tick: Callable[[int], None]) -> None:
        """Before training: read once the phrases whose path through the encoder is frozen."""
        new = [] if self._is_tuned else [phrase for phrase in phrases if phrase not in self._states]
        with torch.no_grad():
            for done, states in self._read(new, _PIECES_AT_ONCE):
                self._states.update(zip(done, states.split([len(self._spell(p).ids) for p in done]), strict=True))
                tick(len(self._states))

    def _compute(self, phrases: Sequence[Phrase]) -> Tensor:
        kept = [phrase for phrase in phrases if phrase in self._states]
        new = [phrase for phrase in phrases if phrase not in self._states]
        fresh = list(self._read(new, _PIECES_IN_A_STEP if self._network.training else _PIECES_AT_ONCE))
        states = torch.cat([*map(self._states.__getitem__, kept), *(states for _, states in fresh)])
        as_read = [*kept, *(phrase for done, _ in fresh for phrase in done)]
        spellings = list(map(self._spell, as_read))
        edges = accumulate((len(spelling.ids) for spelling in spellings), initial=0)
        pieces = {phrase: range(*edge) for phrase, edge in zip(as_read, pairwise(edges), strict=True)}
        spans = SpanTable.of(
            [pieces[phrase] for phrase in phrases],
            [self._spell(phrase).distances for phrase in phrases],
            [len(phrase.distances) for phrase in phrases],
        )
        affect = torch.from_numpy(np.concatenate([spelling.affect for spelling in spellings])).to(self._device)
        return self._network.phrase_vectors(states, affect, spans.to(self._device))

    def _read(self, phrases: Sequence[Phrase], budget: int) -> Iterator[tuple[list[Phrase], Tensor]]:
        """Gives groups of phrases, each with its states end to end."""
        sequences = [self._spell(phrase).ids for phrase in phrases]
        for group in packed_batches(list(map(len, sequences)), budget):
            states = self._encoder.lower_padded([sequences[index] for index in group], self._layers)
            pieces = Grid.of([len(sequences[index]) for index in group], self._device)
            yield [phrases[index] for index in group], pieces.flatten(states)

    def _spell(self, phrase: Phrase) -> _Spelling:
        if phrase not in self._spellings:
            pieces = [
                (piece, distance, word)
                for word, distance in zip(phrase.words, phrase.distances, strict=True)
                for piece in self._encoder.piece_ids(word)
            ]
            ids, distances, words = map(list, zip(*pieces[: self._encoder.window], strict=True))
            distances[distances.index(min(distances))] = 0  # The window may have cut the head off.
            affect = affect_vectors(self._knowledge, words)
            self._spellings[phrase] = _Spelling(ids, distances, affect)
        return self._spellings[phrase]
