"""Cutting a document into windows that the encoder reads one by one."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.corpora.tweets import normalise
from core.models.chains.word_features import Integers
from core.models.encoders.subwords import Subwords
from core.text.parses import Parse


class Windows(NamedTuple):
    """`first` and `last` place each word's subwords among those of all windows in a row, special tokens counted."""

    ids: list[list[int]]
    first: Integers  # [words]
    last: Integers  # [words]


def cut_windows(parse: Parse, subwords: Subwords, placeholders: str) -> Windows:
    """For a parse with at least one word. Lines and turns are set apart by the encoder's separator."""
    view = normalise(parse.view.text, parse.places, placeholders)
    pieces = subwords.cut(view.text)
    starts, ends = np.array(view.words).T
    # A word that the tokenizer drops stands where the next subword does.
    first = np.minimum(pieces.ends.searchsorted(starts, "right"), len(pieces.ids) - 1)
    last = np.maximum(pieces.starts.searchsorted(ends) - 1, first)
    ids, separator = pieces.ids, subwords.separator
    if separator is not None:
        gaps = (parse.view.text[before.end : after.start] for before, after in pairwise(parse.places))
        lines = np.unique(first[[number for number, gap in enumerate(gaps, 1) if "\n" in gap]])
        ids = np.insert(ids, lines, separator)
        first, last = (index + lines.searchsorted(index, "right") for index in (first, last))
    edges = _edges(first[[sentence.start for sentence in parse.sentences]], len(ids), subwords.window)
    before, specials = len(subwords.before), len(subwords.framed([]))
    first, last = (index + before + specials * (np.searchsorted(edges, index, "right") - 1) for index in (first, last))
    return Windows([ids[start:end].tolist() for start, end in pairwise(edges)], first, last)


def _edges(sentences: Integers, pieces: int, window: int) -> list[int]:
    """Windows of like size, which end where a sentence does unless that would leave them half empty."""
    edges = [0]
    while (left := pieces - edges[-1]) > window:
        even = edges[-1] + left // math.ceil(left / window)
        near = sentences[(sentences > (edges[-1] + even) // 2) & (sentences <= edges[-1] + window)]
        edges.append(int(near[np.abs(near - even).argmin()]) if len(near) else even)
    return [*edges, pieces]
