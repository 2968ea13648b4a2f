"""Encoding knowledge phrases: each distinct phrase once, and kept for as long as its vector cannot change."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.models.batching import packed_batches
from core.models.encoder import Encoder
from core.models.pairs.config import PairConfig
from core.models.pairs.inputs import affect_vectors
from core.models.pairs.network import PairNetwork
from core.models.pairs.span_vectors import Spans

_PIECES_AT_ONCE = 512
_MOST_KEPT = 100_000


class _Spelling(NamedTuple):
    ids: list[int]
    distances: list[int]
    affect: Tensor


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
            self._states.update(zip(new, self._read(new, tick), strict=True))

    def _compute(self, phrases: Sequence[Phrase]) -> Tensor:
        spellings = [self._spell(phrase) for phrase in phrases]
        new = [phrase for phrase in phrases if phrase not in self._states]
        fresh = dict(zip(new, self._read(new), strict=True))
        states = torch.cat([fresh[phrase] if phrase in fresh else self._states[phrase] for phrase in phrases])
        edges = accumulate((len(spelling.ids) for spelling in spellings), initial=0)
        pieces, distances = [range(*edge) for edge in pairwise(edges)], [spelling.distances for spelling in spellings]
        spans = Spans.of(pieces, distances, [len(phrase.distances) for phrase in phrases], self._device)
        return self._network.phrase_vectors(states, torch.cat([spelling.affect for spelling in spellings]), spans)

    def _read(self, phrases: Sequence[Phrase], tick: Callable[[int], None] = lambda _: None) -> list[Tensor]:
        sequences = [self._spell(phrase).ids for phrase in phrases]
        states: dict[int, Tensor] = {}
        for batch in packed_batches([len(sequence) for sequence in sequences], _PIECES_AT_ONCE):
            read = self._encoder.lower_states([sequences[index] for index in batch], self._layers)
            states.update(zip(batch, read, strict=True))
            tick(len(states))
        return [states[index] for index in range(len(phrases))]

    def _spell(self, phrase: Phrase) -> _Spelling:
        if phrase not in self._spellings:
            pieces = [
                (piece, distance, word)
                for word, distance in zip(phrase.words, phrase.distances, strict=True)
                for piece in self._encoder.piece_ids(word)
            ]
            ids, distances, words = map(list, zip(*pieces[: self._encoder.window], strict=True))
            distances[distances.index(min(distances))] = 0  # The window may have cut the head off.
            affect = torch.from_numpy(affect_vectors(self._knowledge, words)).to(self._device)
            self._spellings[phrase] = _Spelling(ids, distances, affect)
        return self._spellings[phrase]
