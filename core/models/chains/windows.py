"""Cutting a document into windows that the encoder reads one by one."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.corpora.tweets import normalise
from core.documents import Span
from core.models.chains.word_features import Integers
from core.models.encoder import Encoder
from core.text.parses import Parse, Token


class Windows(NamedTuple):
    """`first` and `last` place each word's subwords among those of all windows in a row."""

    ids: list[list[int]]
    first: Integers  # [words]
    last: Integers  # [words]


def cut_windows(parse: Parse, encoder: Encoder, placeholders: str) -> Windows:
    """For a parse with at least one word. Lines and turns are set apart by the encoder's separator."""
    view = normalise(parse.text, [Span(token.start, token.end) for token in parse.tokens], placeholders)
    pieces = encoder.cut_text(view.text)
    starts, ends = np.array(view.words).T
    # A word that the tokenizer drops stands where the next subword does.
    first = np.minimum(pieces.ends.searchsorted(starts, "right"), len(pieces.ids) - 1)
    last = np.maximum(pieces.starts.searchsorted(ends) - 1, first)
    ids, separator = pieces.ids, encoder.tokenizer.sep_token_id
    if separator is not None:
        lines = np.unique(first[[n for n, two in enumerate(pairwise(parse.tokens), 1) if _is_new_line(parse, *two)]])
        ids = np.insert(ids, lines, separator)
        first, last = (index + lines.searchsorted(index, "right") for index in (first, last))
    edges = _edges(first[[sentence.start for sentence in parse.sentences]], len(ids), encoder.window)
    return Windows([ids[start:end].tolist() for start, end in pairwise(edges)], first, last)


def _is_new_line(parse: Parse, before: Token, after: Token) -> bool:
    return "\n" in parse.text[before.end : after.start]


def _edges(sentences: Integers, pieces: int, window: int) -> list[int]:
    """Windows of like size, which end where a sentence does unless that would leave them half empty."""
    edges = [0]
    while (left := pieces - edges[-1]) > window:
        even = edges[-1] + left // math.ceil(left / window)
        near = sentences[(sentences > (edges[-1] + even) // 2) & (sentences <= edges[-1] + window)]
        edges.append(int(near[np.abs(near - even).argmin()]) if len(near) else even)
    return [*edges, pieces]
