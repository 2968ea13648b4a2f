"""Turning a document's pairs into the tables of indices that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.documents import Span
from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.models.encoders.transformer import Pieces
from core.models.pairs.datasets import Example
from core.models.pairs.opinion_features import opinion_features
from core.models.pairs.passages import Passage, cut_passages, head_word, piece_range
from core.models.pairs.selectional_preference import selection_facts
from core.models.pairs.span_vectors import SpanTable, padded
from core.models.pairs.variants import Variant
from core.models.pairs.word_pair_cues import Integers, describe_words, pair_cues
from core.proposals.mentions import related_phrases
from core.text.parses import Parse


@dataclass(frozen=True)
class Inputs:
    """One passage. `spans` starts with the mentions and anaphors, and goes on with their related phrases.

    Rows of indices are padded with -1. A field is None where no part of the network reads it.
    """

    ids: list[int]
    words: Integers  # [pieces]: each one's word in the parse
    positions: list[int]  # [pairs]: each one's place among the document's pairs
    affect: np.ndarray  # [pieces, affect]
    spans: SpanTable
    mentions: Integers  # [pairs], into spans
    anaphors: Integers  # [pairs], into spans
    related: Integers  # [mentions and anaphors, related], into spans
    phrases: list[Phrase]
    knowledge: Integers  # [mentions and anaphors, knowledge], into phrases
    cues: Integers  # [pairs, cues]
    opinions: np.ndarray | None  # [pairs, opinion features]
    facts: Integers | None  # [pairs, 2, facts]


@dataclass(frozen=True)
class InputBuilder:
    knowledge: Knowledge
    variant: Variant
    window: int
    syntax_window: int

    def build(self, example: Example, pieces: Pieces) -> list[Inputs]:
        _, parse, pairs = example
        heads = {span: head_word(parse, span) for span in dict.fromkeys(s for pair in pairs for s in pair.spans)}
        passages = cut_passages(parse, pieces, pairs, heads, self.window)
        cues = example_cues(example)
        token_ends = np.array([token.end for token in parse.tokens])
        return [self._inputs(example, passage, heads, cues, token_ends) for passage in passages]

    def _inputs(
        self, example: Example, passage: Passage, heads: dict[Span, int], cues: Integers, token_ends: Integers
    ) -> Inputs:
        document, parse, _ = example
        pairs = [example.pairs[position] for position in passage.positions]
        sides = list(dict.fromkeys(span for pair in pairs for span in pair.spans))
        rows = {span: row for row, span in enumerate(sides)}
        words = np.minimum(token_ends.searchsorted(passage.pieces.starts, "right"), len(token_ends) - 1)
        present = set(words.tolist())
        related = [[rows.setdefault(s, len(rows)) for s in self._related(parse, span, present)] for span in sides]
        # Only the baseline with general knowledge looks any up for an anaphor.
        asking = set(sides) if "general" in self.variant.parts else {pair.mention for pair in pairs}
        phrases: dict[Phrase, int] = {}
        knowledge = [
            [phrases.setdefault(phrase, len(phrases)) for phrase in self._phrases(document.domain, parse, span)]
            if span in asking
            else []
            for span in sides
        ]
        spans = [(span, heads[span] if span in heads else head_word(parse, span)) for span in rows]
        here = example._replace(pairs=pairs)
        return Inputs(
            ids=passage.pieces.ids.tolist(),
            words=words,
            positions=passage.positions,
            affect=affect_vectors(self.knowledge, [parse.tokens[word].lemma for word in words]),
            spans=self._spans(parse, passage.pieces, words.tolist(), spans),
            mentions=np.array([rows[pair.mention] for pair in pairs]),
            anaphors=np.array([rows[pair.anaphor] for pair in pairs]),
            related=padded(related),
            phrases=list(phrases),
            knowledge=padded(knowledge),
            cues=cues[passage.positions],
            opinions=opinion_features(here, self.knowledge) if "features" in self.variant.parts else None,
            facts=selection_facts(here, self.knowledge) if "general" in self.variant.parts else None,
        )

    def _related(self, parse: Parse, span: Span, present: set[int]) -> list[Span]:
        phrases = related_phrases(parse, span) if "F_SK" in self.variant.parts else ()
        return [phrase for phrase in phrases if not present.isdisjoint(parse.indices(phrase))]

    def _phrases(self, domain: str | None, parse: Parse, span: Span) -> tuple[Phrase, ...]:
        return self.knowledge.phrases(domain, parse, span) if self.variant.reads_phrases else ()

    def _spans(self, parse: Parse, pieces: Pieces, words: list[int], spans: list[tuple[Span, int]]) -> SpanTable:
        indices, distances, lengths = [], [], []
        for span, head in spans:
            inside, near = piece_range(pieces, *span), _tree_distances(parse, head, self.syntax_window)
            far = [near.get(words[piece], self.syntax_window + 1) for piece in inside]
            if 0 not in far:  # The head has no subword of its own.
                far[far.index(min(far))] = 0
            indices.append(inside)
            distances.append(far)
            lengths.append(len(parse.indices(span)))
        return SpanTable.of(indices, distances, lengths)


def example_cues(example: Example) -> Integers:
    """[pairs, cues]"""
    document, parse, pairs = example
    rows: dict[Span, int] = {}
    sides = np.array([[rows.setdefault(span, len(rows)) for span in pair.spans] for pair in pairs])
    words = describe_words(document, parse, [head_word(parse, span) for span in rows])
    return pair_cues(words.take(sides[:, 0]), words.take(sides[:, 1]))


def affect_vectors(knowledge: Knowledge, words: Sequence[str]) -> np.ndarray:
    """[words, affect]"""
    if not knowledge.vectors:
        return np.zeros((len(words), 0), np.float32)
    return np.stack([knowledge.affect(word) for word in words])


def _tree_distances(parse: Parse, head: int, most: int) -> dict[int, int]:
    """The words within `most` steps of the head along dependency arcs: l in eq. 5."""
    distances, reached = {head: 0}, [head]
    for word in reached:
        if distances[word] < most:
            for other in (parse.tokens[word].head, *parse.children[word]):
                if other not in distances:
                    distances[other] = distances[word] + 1
                    reached.append(other)
    return distances
