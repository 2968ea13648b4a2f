"""Syntax-based span representation (section 3.2, eq. 4-8)."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from core.models.layers import masked_softmax, rows, weighted_sum
from core.models.pairs.layers import Affinity
from core.models.pairs.variants import SpanAttention
from core.models.pairs.word_pair_cues import Integers

_LENGTHS = (2, 3, 4, 5, 8, 16)
_LENGTH_WIDTH = 20


class Spans(NamedTuple):
    pieces: Tensor  # [spans, longest], padded with -1
    distances: Tensor  # [spans, longest]: each piece's steps to the head word, padded with -1
    anchors: Tensor  # [spans, 3]: the first, last and head pieces
    length: Tensor  # [spans]: the bucket of its length in words


class SpanTable(NamedTuple):
    """`Spans` as arrays, which can be joined at no cost to the device."""

    pieces: Integers
    distances: Integers
    anchors: Integers
    length: Integers

    @classmethod
    def of(cls, pieces: Sequence[range], distances: Sequence[list[int]], lengths: Sequence[int]) -> "SpanTable":
        anchors = [(span[0], span[-1], span[far.index(0)]) for span, far in zip(pieces, distances, strict=True)]
        return cls(padded(pieces), padded(distances), np.array(anchors), np.searchsorted(_LENGTHS, lengths, "right"))

    @classmethod
    def join(cls, tables: Sequence["SpanTable"], lengths: Sequence[int]) -> "SpanTable":
        """For texts of these `lengths` in pieces, laid end to end."""
        placed = list(zip(tables, accumulate(lengths, initial=0), strict=False))
        return cls(
            stacked([np.where(table.pieces < 0, -1, table.pieces + first) for table, first in placed]),
            stacked([table.distances for table in tables]),
            np.concatenate([table.anchors + first for table, first in placed]),
            np.concatenate([table.length for table in tables]),
        )

    def take(self, order: Integers) -> "SpanTable":
        return SpanTable(*(column[order] for column in self))

    def to(self, device: str) -> Spans:
        return Spans(*(torch.from_numpy(column).to(device) for column in self))


def padded(lists: Sequence[Sequence[int]]) -> Integers:
    """[lists, longest], filled up with -1 and at least one column wide."""
    table = np.full((len(lists), max(1, *map(len, lists))), -1)
    for row, values in zip(table, lists, strict=True):
        row[: len(values)] = values
    return table


def stacked(tables: Sequence[Integers]) -> Integers:
    """Puts padded tables under each other, and pads them to the widest."""
    result = np.full((sum(map(len, tables)), max(table.shape[1] for table in tables)), -1)
    for table, first in zip(tables, accumulate(map(len, tables), initial=0), strict=False):
        result[first : first + len(table), : table.shape[1]] = table
    return result


class SpanVectors(nn.Module):
    def __init__(self, width: int, attention: SpanAttention, window: int) -> None:
        super().__init__()
        self.attention, self.window = attention, window
        if attention == "syntax":
            self.affinity = Affinity(width)
        elif attention == "learnt":
            self.salience = nn.Linear(width, 1, bias=False)
        self.length = nn.Embedding(len(_LENGTHS) + 1, _LENGTH_WIDTH)
        self.combine = nn.Linear(3 * width + _LENGTH_WIDTH, width)

    def forward(self, states: Tensor, spans: Spans) -> tuple[Tensor, Tensor]:
        """The vectors [spans, width], and the attention over each span's pieces [spans, longest]."""
        pieces = rows(states, spans.pieces)
        first, last, head = rows(states, spans.anchors).unbind(1)
        weights = self._weights(pieces, head, spans)
        joined = torch.cat([first, last, weighted_sum(pieces, weights), self.length(spans.length)], dim=1)  # eq. 7
        return torch.tanh(self.combine(joined)), weights  # eq. 8

    def _weights(self, pieces: Tensor, head: Tensor, spans: Spans) -> Tensor:
        mask = spans.pieces >= 0
        match self.attention:
            case "syntax":  # eq. 4-6
                scores = self.affinity(pieces, head) - spans.distances * math.log(2)
                mask = mask & (spans.distances <= self.window)
            case "dot":
                scores = (pieces @ head[:, :, None])[:, :, 0] / math.sqrt(head.shape[1])
            case "learnt":
                scores = self.salience(pieces)[:, :, 0]
            case "mean":
                scores = pieces.new_zeros(mask.shape)
        return masked_softmax(scores, mask)
