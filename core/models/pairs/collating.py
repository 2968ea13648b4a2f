"""Laying passages end to end, so that the network reads any number of them in the same few operations.

All the joining is done on arrays, and each table goes to the device once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from core.knowledge.phrases import Phrase
from core.models.pairs.inputs import Inputs
from core.models.pairs.span_vectors import Spans, SpanTable, stacked
from core.models.pairs.word_pair_cues import Integers


class Grid(NamedTuple):
    """Where items that lie end to end stand when each passage has a row of its own."""

    items: Tensor  # [passages, most], padded with -1
    cells: Tensor  # [items], into the flattened rows
    counts: list[int]

    @classmethod
    def of(cls, counts: Sequence[int], device: str) -> "Grid":
        is_filled = np.arange(max(counts)) < np.array(counts)[:, None]
        items = np.where(is_filled, is_filled.cumsum().reshape(is_filled.shape) - 1, -1)
        cells = np.flatnonzero(is_filled)
        return cls(torch.from_numpy(items).to(device), torch.from_numpy(cells).to(device), list(counts))

    def flatten(self, rows: Tensor) -> Tensor:
        """[passages, at least the most, ...] to [items, ...]."""
        return rows[:, : self.items.shape[1]].flatten(0, 1).index_select(0, self.cells)


@dataclass(frozen=True)
class Batch:
    """As `Inputs`, for several passages. `spans` starts with all their mentions and anaphors, which are the `sides`."""

    passages: Sequence[Inputs]
    pieces: Grid
    sides: Grid
    pairs: Grid
    affect: Tensor  # [pieces, affect]
    spans: Spans
    mentions: Tensor  # [pairs], into spans
    anaphors: Tensor  # [pairs], into spans
    related: Tensor  # [sides, related], into spans
    phrases: list[Phrase]
    knowledge: Tensor  # [sides, knowledge], into phrases
    cues: Tensor  # [pairs, cues]
    opinions: Tensor | None  # [pairs, opinion features]
    facts: Tensor | None  # [pairs, 2, facts]


def collate(passages: Sequence[Inputs], device: str) -> Batch:
    def joined(arrays: Sequence[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(device)

    def table(tables: Sequence[Integers]) -> Tensor:
        return torch.from_numpy(stacked(tables)).to(device)

    lengths = [len(passage.ids) for passage in passages]
    places = _span_places(passages)
    placed = list(zip(passages, places, strict=True))
    spans = SpanTable.join([passage.spans for passage in passages], lengths)
    phrases: dict[Phrase, int] = {}
    numbers = [[phrases.setdefault(phrase, len(phrases)) for phrase in passage.phrases] for passage in passages]
    opinions = [passage.opinions for passage in passages if passage.opinions is not None]
    facts = [passage.facts for passage in passages if passage.facts is not None]
    return Batch(
        passages=passages,
        pieces=Grid.of(lengths, device),
        sides=Grid.of([len(passage.knowledge) for passage in passages], device),
        pairs=Grid.of([len(passage.positions) for passage in passages], device),
        affect=joined([passage.affect for passage in passages]),
        spans=spans.take(np.concatenate(places).argsort()).to(device),
        mentions=joined([place[passage.mentions] for passage, place in placed]),
        anaphors=joined([place[passage.anaphors] for passage, place in placed]),
        related=table([_renumbered(passage.related, place.tolist()) for passage, place in placed]),
        phrases=list(phrases),
        knowledge=table([_renumbered(p.knowledge, new) for p, new in zip(passages, numbers, strict=True)]),
        cues=joined([passage.cues for passage in passages]),
        opinions=joined(opinions) if opinions else None,
        facts=joined(facts) if facts else None,
    )


def _span_places(passages: Sequence[Inputs]) -> list[Integers]:
    """Gives each passage's spans their rows in the batch: every passage's sides first, and then the related phrases."""
    side, related, places = 0, sum(len(passage.knowledge) for passage in passages), []
    for passage in passages:
        sides = len(passage.knowledge)
        others = len(passage.spans.length) - sides
        places.append(np.concatenate([side + np.arange(sides), related + np.arange(others)]))
        side, related = side + sides, related + others
    return places


def _renumbered(indices: Integers, numbers: list[int]) -> Integers:
    return np.array([*numbers, -1])[indices]
