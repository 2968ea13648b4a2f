"""From the network's attention over subwords to explanations in the document's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from core.documents import Span
from core.models.pairs.collating import Batch
from core.models.pairs.network import PairScores
from core.models.pairs.selectional_preference import FACTS
from core.predictions import Explanation, PhraseWeight, WordWeight
from core.text.parses import Parse

_CONTEXT_WORDS = 30
_DIGITS = 5


def explain_pairs(parses: Sequence[Parse], batch: Batch, scores: PairScores) -> list[Explanation]:
    """`parses` has each passage's. Gives one explanation for each pair of the batch."""
    parts = {name: part.score.tolist() for name, part in scores.parts.items()}
    context = next((part.context.tolist() for part in scores.parts.values() if part.context is not None), None)
    knowledge = next((part.knowledge.tolist() for part in scores.parts.values() if part.knowledge is not None), None)
    pieces, span_weights = batch.spans.pieces.tolist(), scores.span_weights.tolist()
    phrases, facts = batch.knowledge.tolist(), None if batch.facts is None else batch.facts[:, 0].tolist()
    words = [
        Span(parse.tokens[word].start, parse.tokens[word].end)
        for parse, passage in zip(parses, batch.passages, strict=True)
        for word in passage.words.tolist()
    ]
    passages = zip(batch.pieces.items.tolist(), batch.sides.counts, strict=True)
    context_pieces = [row for row, sides in passages for _ in range(sides)]

    @cache
    def span_words(side: int) -> tuple[WordWeight, ...]:
        return _by_word(words, zip(pieces[side], span_weights[side], strict=True))

    @cache
    def context_words(side: int) -> tuple[WordWeight, ...]:
        weights = _by_word(words, zip(context_pieces[side], context[side], strict=True)) if context else ()
        return tuple(sorted(sorted(weights, key=lambda word: -word.weight)[:_CONTEXT_WORDS]))

    def by_phrase(pair: int, mention: int, weights: list[float]) -> tuple[PhraseWeight, ...]:
        """Strongest first."""
        items: list[tuple[str, str] | None] = [
            (batch.phrases[row].text, batch.phrases[row].source) if row >= 0 else None for row in phrases[mention]
        ]
        items += [(FACTS[fact], "linguistic") for fact in facts[pair]] if facts else []
        weighed = (PhraseWeight(*item, round(w, _DIGITS)) for item, w in zip(items, weights, strict=True) if item)
        return tuple(sorted(weighed, key=lambda phrase: -phrase.weight))

    return [
        Explanation(
            parts={name: values[pair] + 0.0 for name, values in parts.items()},  # Adding 0 turns -0 into 0.
            mention_words=span_words(mention),
            anaphor_words=span_words(anaphor),
            mention_context=context_words(mention),
            anaphor_context=context_words(anaphor),
            knowledge=by_phrase(pair, mention, knowledge[pair]) if knowledge else (),
        )
        for pair, (mention, anaphor) in enumerate(zip(batch.mentions.tolist(), batch.anaphors.tolist(), strict=True))
    ]


def _by_word(words: Sequence[Span], weights: Iterable[tuple[int, float]]) -> tuple[WordWeight, ...]:
    totals: defaultdict[Span, float] = defaultdict(float)
    for piece, weight in weights:
        if piece >= 0:
            totals[words[piece]] += weight
    return tuple(WordWeight(*word, round(total, _DIGITS)) for word, total in totals.items())
