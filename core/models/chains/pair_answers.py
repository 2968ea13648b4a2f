"""What a chain resolver's result says about given pairs, whose spans need not be the ones that it chose."""

from collections.abc import Sequence
from itertools import pairwise

from core.documents import Pair, Span
from core.predictions import Explanation, MentionChoice, Prediction, Resolved
from core.text.mention_traits import nominal_head
from core.text.parses import Parse


def answer_pairs(resolved: Resolved, parse: Parse, pairs: Sequence[Pair], explain: bool = False) -> list[Prediction]:
    """Yes if the two are in one chain. The probability is that of the later one choosing the earlier one's chain."""
    if not pairs:
        return []
    entity = {span: chain.mentions[0] for chain in resolved.chains for span in chain.mentions}
    # For a span that is in no chain, the best mention with its head stands in.
    ranked = sorted(resolved.choices, key=lambda choice: (choice.span in entity, choice.score))
    by_head = {nominal_head(parse, choice.span): choice for choice in ranked}
    exact = {choice.span: choice for choice in resolved.choices if choice.span in entity}
    asked = {span for pair in pairs for span in pair.spans}
    heads = {span: nominal_head(parse, span) for span in asked}
    stand_in = {span: exact.get(span) or by_head.get(heads[span]) for span in asked}
    answers = []
    for pair in pairs:
        label, probability, why = _answer([stand_in[span] for span in pair.spans], entity, parse.text)
        answers.append(Prediction(*pair.spans, probability, label, Explanation(reasons=(why,)) if explain else None))
    return answers


def linking_pairs(resolved: Resolved) -> list[Pair]:
    """Each mention of a chain after the first, with the one in it that it likes best or else the one before."""
    liked = {choice.span: [own.span for own in choice.antecedents] for choice in resolved.choices}
    pairs = [
        Pair(next((span for span in liked[later] if span in chain.mentions), before), later)
        for chain in resolved.chains
        for before, later in pairwise(chain.mentions)
    ]
    return sorted(pairs, key=lambda pair: pair.anaphor)


def _answer(sides: list[MentionChoice | None], entity: dict[Span, Span], text: str) -> tuple[int, float, str]:
    found = sorted(side for side in sides if side is not None)
    if len(found) < 2 or found[0] is found[1]:
        return 0, 0.0, "The resolver does not take these for two mentions."
    earlier, later = found
    target = entity.get(earlier.span, earlier.span)
    probability = sum(own.probability for own in later.antecedents if entity.get(own.span, own.span) == target)
    best = next((f"“{own.span.of(text)}”" for own in later.antecedents[:1] if own.score > 0), "none")
    why = f"The best antecedent of “{later.span.of(text)}” is {best}."
    return int(entity.get(later.span) == target), min(probability, 1.0), why
