"""Mentions and pairs to label, proposed by a chain resolver with the parser's help. They carry no label or score."""

from collections import defaultdict
from collections.abc import Iterable

from core.documents import Document, Pair, Span
from core.predictions import Resolved
from core.proposals.candidates import can_be_anaphor, can_be_mention, propose_pairs
from core.proposals.mentions import propose_mentions
from core.proposals.nesting import merged_by_head
from core.text.lexicon import DEMONSTRATIVES
from core.text.mention_traits import describe
from core.text.parses import Parse

# Set on the dev reviews. `python -m benchmarks.proposals dev` shows the cost of a change.
_LEAST_CHANCE = 3e-3
_LEAST_CHANCE_WITH_PARSER = 1e-4
_LEAST_CHANCE_AS_MENTION = 0.1
_MOST_PER_ANAPHOR = 12
# Of the mentions that one may share an entity with, only the likeliest are followed, which keeps the work linear.
_FOLLOWED = 64


def model_mentions(document: Document, parse: Parse, resolved: Resolved) -> list[Span]:
    """The model's mentions, those that it nearly took and then the parser's, one to a head word, in text order."""
    chosen = [span for chain in (*resolved.chains, *resolved.singletons) for span in chain.mentions]
    by_chance = sorted(resolved.mention_chances, key=lambda one: one[1])
    nearly = {parse.head(span): span for span, chance in by_chance if chance >= _LEAST_CHANCE_AS_MENTION}
    return merged_by_head(parse, merged_by_head(parse, chosen, nearly.values()), propose_mentions(document, parse))


def model_pairs(document: Document, parse: Parse, resolved: Resolved) -> tuple[Pair, ...]:
    """The pairs that have some chance of being positive, ordered by anaphor and then by mention.

    One that the parser proposes too needs less of a chance.
    """
    weighed = [choice.span for choice in sorted(resolved.choices, key=lambda choice: -choice.score)]
    spans: dict[int | None, Span] = {}
    for span in [*reversed(weighed), *model_mentions(document, parse, resolved)]:
        spans[parse.head(span)] = span
    traits = {head: describe(document, parse, span) for head, span in spans.items() if head is not None}
    parsers = {(parse.head(pair.mention), parse.head(pair.anaphor)) for pair in propose_pairs(document, parse)}
    pairs = []
    for head, chances in _chances(parse, resolved).items():
        anaphor = traits[head]
        if not can_be_anaphor(document, anaphor) and anaphor.first not in DEMONSTRATIVES:  # "THIS PHONE" is no name.
            continue
        possible = [
            (chance, traits[other].span, _LEAST_CHANCE_WITH_PARSER if (other, head) in parsers else _LEAST_CHANCE)
            for other, chance in chances.items()
            if can_be_mention(document, traits[other]) and traits[other].span.end <= anaphor.span.start
        ]
        likeliest = sorted(possible, reverse=True)[:_MOST_PER_ANAPHOR]
        pairs += [Pair(span, anaphor.span) for chance, span, least in likeliest if chance >= least]
    return tuple(sorted(pairs, key=lambda pair: (pair.anaphor, pair.mention)))


def _chances(parse: Parse, resolved: Resolved) -> dict[int, dict[int, float]]:
    """For two head words, the chance that their mentions end up in one entity when each picks an antecedent."""
    heads = {choice.span: parse.head(choice.span) for choice in resolved.choices}
    chances: dict[int, dict[int, float]] = defaultdict(dict)
    for choice in resolved.choices:
        if (head := heads[choice.span]) is None:
            continue
        reached: dict[int, float] = defaultdict(float)
        for antecedent in choice.antecedents:
            if (picked := heads.get(antecedent.span)) is not None:
                for other, chance in [(picked, 1.0), *_likeliest(chances[picked].items())]:
                    reached[other] += antecedent.probability * chance
        reached.pop(head, None)
        for other, chance in _likeliest(reached.items()):
            chances[head][other] = chances[other][head] = max(chance, chances[head].get(other, 0.0))
    return chances


def _likeliest(chances: Iterable[tuple[int, float]]) -> list[tuple[int, float]]:
    return sorted(chances, key=lambda item: (item[1], item[0]), reverse=True)[:_FOLLOWED]
