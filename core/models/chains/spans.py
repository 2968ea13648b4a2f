"""Every span that could be a mention, with what the parse says of it. The parse is evidence, never a filter."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Document, Span
from core.models.chains.word_features import Integers, Words
from core.proposals.mentions import propose_mentions
from core.text.parses import Parse

_WIDTH_EDGES = (1, 2, 3, 4, 5, 7, 10, 15, 22)
TRAITS = len(_WIDTH_EDGES) + 14


class Candidates(NamedTuple):
    """Word indices, `last` included, in the order of their first and then their last word."""

    first: Integers  # [spans]
    last: Integers  # [spans]
    head: Integers  # [spans]
    traits: NDArray[np.bool_]  # [spans, TRAITS]

    def numbers(self, places: Iterable[tuple[int, int]]) -> Integers:
        """Where each (first, last) stands among the candidates, or -1."""
        first, last = np.array([*places], dtype=np.int64).reshape(-1, 2).T
        numbers = np.minimum(self.first.searchsorted(first) + last - first, len(self.first) - 1)
        return np.where((self.first[numbers] == first) & (self.last[numbers] == last), numbers, -1)


def word_places(parse: Parse, spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Each span's first and last word. For a span of white space, last comes before first."""
    return [(inside.start, inside.stop - 1) for inside in map(parse.indices, spans)]


def list_candidates(document: Document, parse: Parse, words: Words, max_width: int) -> Candidates:
    """The spans of at most `max_width` words inside one sentence."""
    count = len(parse.tokens)
    ends = np.arange(count)[:, None] + np.arange(max_width)  # [words, widths]
    inside = (ends < count) & (words.sentence[np.minimum(ends, count - 1)] == words.sentence[:, None])
    first, extent = np.nonzero(inside)
    last = first + extent
    depths = np.array([parse.depth(index) for index in range(count)])
    parents = words.parent
    head = _heads(parse, depths, np.minimum(ends, count - 1))[inside]
    left, right = _subtree_edges(parents, depths)
    roots = extent + 1 - _arcs_within(parents, max_width)[inside]
    traits = [
        *(extent + 1 > edge for edge in _WIDTH_EDGES),
        roots == 1,
        roots == 2,
        left[head] == first,
        right[head] == last,
        (left[head] == first) & (right[head] == last) & (roots == 1),
        head == first,
        head == last,
        *_repeats(words, first, last),
    ]
    spans = Candidates(first, last, head, np.zeros((len(first), TRAITS), dtype=bool))
    spans.traits[:, : len(traits)] = np.stack(traits, axis=1)
    known = (word_places(parse, parse.chunks), word_places(parse, propose_mentions(document, parse)), _entities(parse))
    for column, places in enumerate(known, len(traits)):
        numbers = spans.numbers(places)
        spans.traits[numbers[numbers >= 0], column] = True
    return spans


def _heads(parse: Parse, depths: Integers, ends: Integers) -> Integers:
    """[words, widths]: the highest word, the last among equals, and no punctuation if there is anything else."""
    count = len(depths)
    is_mark = np.array([token.pos in ("PUNCT", "PART", "DET") for token in parse.tokens])
    rank = (depths + is_mark * count) * count + np.arange(count)[::-1]
    return count - 1 - np.minimum.accumulate(rank[ends], axis=1) % count


def _subtree_edges(parents: Integers, depths: Integers) -> tuple[Integers, Integers]:
    left, right = np.arange(len(parents)), np.arange(len(parents))
    for depth in range(depths.max(), 0, -1):
        level = np.flatnonzero(depths == depth)
        np.minimum.at(left, parents[level], left[level])
        np.maximum.at(right, parents[level], right[level])
    return left, right


def _arcs_within(parents: Integers, max_width: int) -> Integers:
    """[words, widths]: the dependency arcs with both ends in the span."""
    index = np.arange(len(parents))
    low, length = np.minimum(index, parents), np.abs(index - parents)
    short = (length > 0) & (length < max_width)
    arcs = np.zeros((len(parents), max_width), dtype=np.int64)
    np.add.at(arcs, (low[short], length[short]), 1)
    arcs = arcs.cumsum(axis=1)
    for extent in range(1, max_width):
        arcs[:-1, extent] += arcs[1:, extent - 1]
    return arcs


def _repeats(words: Words, first: Integers, last: Integers) -> list[NDArray[np.bool_]]:
    """Whether the same words, articles and marks aside, stand earlier, later, or often; and whether there are none."""
    codes = np.array([zlib.crc32(key.encode()) for key in words.keys])
    sums = np.concatenate([[0], codes.cumsum()])
    content = sums[last + 1] - sums[first]
    tight = (codes[first] != 0) & (codes[last] != 0)
    distinct, group = np.unique(content, return_inverse=True)
    earliest, latest = np.full(len(distinct), len(codes)), np.full(len(distinct), -1)
    np.minimum.at(earliest, group[tight], last[tight])
    np.maximum.at(latest, group[tight], first[tight])
    often = np.bincount(group[tight], minlength=len(distinct)) > 3
    return [earliest[group] < first, latest[group] > last, often[group], content == 0]


def _entities(parse: Parse) -> list[tuple[int, int]]:
    places: list[tuple[int, int]] = []
    for index, token in enumerate(parse.tokens):
        if token.entity:
            places.append((places.pop()[0] if places and token.entity[0] == "I" else index, index))
    return places
