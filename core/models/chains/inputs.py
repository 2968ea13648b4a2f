"""A parsed document as the network reads it."""

from typing import NamedTuple

from core.documents import Document, Span
from core.knowledge.lookup import Knowledge
from core.models.chains.config import ChainConfig
from core.models.chains.spans import Candidates, list_candidates
from core.models.chains.tied_words import TiedWords, tie_words
from core.models.chains.windows import Windows, cut_windows
from core.models.chains.word_features import Words, describe_words
from core.models.encoders.subwords import Subwords
from core.text.parses import Parse


class Inputs(NamedTuple):
    """Holds no labels. `genre` is a row of the network's table, 0 for one that it has not learnt."""

    parse: Parse
    windows: Windows
    words: Words
    spans: Candidates
    ties: TiedWords
    genre: int

    def span(self, number: int) -> Span:
        tokens = self.parse.tokens
        return Span(tokens[self.spans.first[number]].start, tokens[self.spans.last[number]].end)


def build_inputs(
    document: Document, parse: Parse, subwords: Subwords, config: ChainConfig, genre: int, knowledge: Knowledge | None
) -> Inputs:
    """For a parse with at least one word."""
    words = describe_words(document, parse, knowledge.stated_kinds(document.domain) if knowledge else None)
    spans = list_candidates(document, parse, words, config.max_span_width)
    ties = tie_words(words, knowledge, document.domain)
    return Inputs(parse, cut_windows(parse, subwords, config.placeholders), words, spans, ties, genre)
