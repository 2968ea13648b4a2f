"""A parsed document as the network reads it."""

from typing import NamedTuple

import numpy as np

from core.documents import Document, Span
from core.models.chains.config import ChainConfig
from core.models.chains.spans import Candidates, list_candidates, word_places
from core.models.chains.windows import Windows, cut_windows
from core.models.chains.word_features import Integers, Words, describe_words
from core.models.encoder import Encoder
from core.text.parses import Parse

NO_CHAIN = -1


class Inputs(NamedTuple):
    """Holds no labels. `genre` is a row of the network's table, 0 for one that it has not learnt."""

    parse: Parse
    windows: Windows
    words: Words
    spans: Candidates
    genre: int

    def span(self, number: int) -> Span:
        tokens = self.parse.tokens
        return Span(tokens[self.spans.first[number]].start, tokens[self.spans.last[number]].end)


def build_inputs(document: Document, parse: Parse, encoder: Encoder, config: ChainConfig, genre: int) -> Inputs:
    """For a parse with at least one word."""
    words = describe_words(document, parse)
    spans = list_candidates(document, parse, words, config.max_span_width)
    return Inputs(parse, cut_windows(parse, encoder, config.placeholders), words, spans, genre)


def gold_chains(document: Document, inputs: Inputs) -> Integers:
    """[spans]: each candidate's chain, or NO_CHAIN. A chain of one mention is none, as in OntoNotes."""
    chains = np.full(len(inputs.spans.first), NO_CHAIN)
    for number, chain in enumerate(document.chains or ()):
        if len(chain.mentions) > 1:
            found = inputs.spans.numbers(word_places(inputs.parse, chain.mentions))
            chains[found[found >= 0]] = number
    return chains
