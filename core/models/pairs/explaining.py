"""From the network's attention over subwords to explanations in the document's words."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from core.models.pairs.inputs import Inputs
from core.models.pairs.network import Scores
from core.models.pairs.selection import FACTS
from core.predictions import Explanation, PhraseWeight, WordWeight
from core.text.parses import Parse

_CONTEXT_WORDS = 30
_DIGITS = 5


def explain_pairs(parse: Parse, inputs: Inputs, scores: Scores) -> list[Explanation]:
    parts = {name: part.score.tolist() for name, part in scores.parts.items()}
    context = next((part.context.tolist() for part in scores.parts.values() if part.context is not None), None)
    knowledge = next((part.knowledge.tolist() for part in scores.parts.values() if part.knowledge is not None), None)
    pieces, span_weights = inputs.spans.pieces.tolist(), scores.span_weights.tolist()

    @cache
    def span_words(row: int) -> tuple[WordWeight, ...]:
        return _by_word(parse, inputs, zip(pieces[row], span_weights[row], strict=True))

    @cache
    def context_words(row: int) -> tuple[WordWeight, ...]:
        words = _by_word(parse, inputs, enumerate(context[row] if context else ()))
        return tuple(sorted(sorted(words, key=lambda word: -word.weight)[:_CONTEXT_WORDS]))

    return [
        Explanation(
            parts={name: values[pair] + 0.0 for name, values in parts.items()},  # Adding 0 turns -0 into 0.
            mention_words=span_words(mention),
            anaphor_words=span_words(anaphor),
            mention_context=context_words(mention),
            anaphor_context=context_words(anaphor),
            knowledge=_by_phrase(inputs, pair, mention, knowledge[pair]) if knowledge else (),
        )
        for pair, (mention, anaphor) in enumerate(zip(inputs.mentions.tolist(), inputs.anaphors.tolist(), strict=True))
    ]


def _by_word(parse: Parse, inputs: Inputs, weights: Iterable[tuple[int, float]]) -> tuple[WordWeight, ...]:
    totals: defaultdict[int, float] = defaultdict(float)
    for piece, weight in weights:
        if piece >= 0:
            totals[inputs.words[piece]] += weight
    tokens = parse.tokens
    return tuple(WordWeight(tokens[i].start, tokens[i].end, round(total, _DIGITS)) for i, total in totals.items())


def _by_phrase(inputs: Inputs, pair: int, mention: int, weights: list[float]) -> tuple[PhraseWeight, ...]:
    """Strongest first."""
    items: list[tuple[str, str] | None] = [
        (inputs.phrases[row].text, inputs.phrases[row].source) if row >= 0 else None
        for row in inputs.knowledge[mention].tolist()
    ]
    if inputs.facts is not None:
        items += [(FACTS[fact], "linguistic") for fact in inputs.facts[pair, 0].tolist()]
    found = [PhraseWeight(*item, round(weight, _DIGITS)) for item, weight in zip(items, weights, strict=True) if item]
    return tuple(sorted(found, key=lambda phrase: -phrase.weight))
