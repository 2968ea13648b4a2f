"""Cutting a document into passages that fit the encoder's window, so that every pair is read in one pass.

A long document is cut into blocks of half a window. A pair's passage is the block of its mention joined to the block
of its anaphor, however far apart they are. It depends on that pair alone, never on which others are asked for.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.documents import Pair, Span
from core.models.encoders.transformer import Pieces
from core.models.pairs.word_pair_cues import Integers
from core.text.parses import Parse

_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM"})
_ARGUMENTS = frozenset({"nsubj", "nsubjpass", "dobj", "pobj", "poss"})
_MODIFIERS = frozenset({"compound", "poss", "nummod", "nmod", "amod", "npadvmod"})


class Passage(NamedTuple):
    pieces: Pieces
    # Which of the document's pairs it holds.
    positions: list[int]


def head_word(parse: Parse, span: Span) -> int:
    """The first nominal that modifies no other word of the span. For a span of white space, the nearest word.

    Reviews are often misparsed, and the highest word of a noun phrase is then a preposition or a verb. This is
    an input of the network, on which saved runs were trained, so it cannot give way to `Parse.head`.
    """
    inside, tokens = parse.indices(span), parse.tokens
    nominals = [index for index in inside if tokens[index].pos in _NOMINAL or tokens[index].dep in _ARGUMENTS]
    for index in nominals:
        if tokens[index].dep not in _MODIFIERS or tokens[index].head not in inside:
            return index
    highest = parse.head(span)
    return min(inside.start, len(tokens) - 1) if highest is None else highest


def piece_range(pieces: Pieces, start: int, end: int) -> range:
    """Never empty: text that the tokenizer drops stands where the next subword does."""
    first = min(int(pieces.ends.searchsorted(start, "right")), len(pieces.ids) - 1)
    return range(first, max(int(pieces.starts.searchsorted(end)), first + 1))


def cut_passages(
    parse: Parse, pieces: Pieces, pairs: Sequence[Pair], heads: Mapping[Span, int], window: int
) -> list[Passage]:
    if len(pieces.ids) <= window:
        return [Passage(pieces, list(range(len(pairs))))]
    edges = _block_edges(parse, pieces, window // 2)
    block = {}
    for span, head in heads.items():
        first = piece_range(pieces, max(span.start, parse.tokens[head].start), span.end).start
        block[span] = int(edges.searchsorted(first, "right")) - 1
    groups: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for position, pair in enumerate(pairs):
        early, late = sorted(block[span] for span in pair.spans)
        if early == late:
            early, late = (late - 1, late) if late else (0, 1)
        groups[early, late].append(position)
    passages = []
    for blocks, positions in sorted(groups.items()):
        kept = np.concatenate([np.arange(edges[number], edges[number + 1]) for number in blocks])
        passages.append(Passage(Pieces(*(column[kept] for column in pieces)), positions))
    return passages


def _block_edges(parse: Parse, pieces: Pieces, size: int) -> Integers:
    """Blocks end where a sentence does, unless that would leave them less than half full."""
    sentences = pieces.ends.searchsorted([parse.tokens[sentence.start].start for sentence in parse.sentences], "right")
    edges = [0]
    while (limit := edges[-1] + size) < len(pieces.ids):
        last = int(sentences[max(int(sentences.searchsorted(limit, "right")) - 1, 0)])
        edges.append(last if edges[-1] + size // 2 < last <= limit else limit)
    return np.array([*edges, len(pieces.ids)])
