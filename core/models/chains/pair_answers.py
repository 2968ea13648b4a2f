"""The contract, for resolvers that find chains: what those say about pairs, whose spans need not be theirs."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise, tee
from typing import Protocol

from core.documents import Chain, Document, Pair, Span
from core.evaluation.analysis.probes import Probe
from core.knowledge.lookup import Knowledge
from core.models.contract import Parsed
from core.models.probing import switch_phrases
from core.predictions import Antecedent, Explanation, MentionChoice, Prediction, Resolved
from core.text.parses import Parse


class ChainFinder(Protocol):
    def resolve_many(
        self, parsed: Iterable[Parsed], knowledge: Knowledge | None = None, states: bool = False
    ) -> Iterator[Resolved]: ...


@dataclass(frozen=True)
class ChainAnswers:
    finder: ChainFinder
    knowledge: Knowledge | None = None

    def resolve(
        self, parsed: Iterable[Parsed], *, explain: bool = False, from_asked: bool = False, states: bool = False
    ) -> Iterator[Resolved]:
        parsed, to_resolve = tee(parsed)
        results = self.finder.resolve_many(to_resolve, self.knowledge, states)
        for (document, parse), resolved in zip(parsed, results, strict=True):
            yield resolved._replace(answers=tuple(answer_pairs(resolved, parse, document.pairs, explain)))

    def knowing(self, knowledge: Knowledge) -> "ChainAnswers":
        return replace(self, knowledge=knowledge)

    def probe(self, document: Document, parse: Parse, pair: Pair, off: Set[str]) -> Probe:
        def under(views: Sequence[Knowledge]) -> list[Prediction]:
            asked = [(replace(document, pairs=(pair,)), parse)]
            return [next(self.knowing(view).resolve(asked, explain=True)).answers[0] for view in views]

        knowledge = self.knowledge or Knowledge()
        # Each switch resolves the whole text again, so the many mined phrases are left on.
        phrases = [p for p in knowledge.phrases(document.domain, parse, pair.mention) if p.source != "domain"]
        return switch_phrases(knowledge, phrases, off, under)


def answer_pairs(resolved: Resolved, parse: Parse, pairs: Sequence[Pair], explain: bool = False) -> list[Prediction]:
    """Yes if the two are in one chain. The probability is that of the later one choosing the earlier one's chain."""
    if not pairs:
        return []
    entity = {span: chain.mentions[0] for chain in resolved.chains for span in chain.mentions}
    # For a span that is in no chain, the best mention with its head stands in.
    choices = resolved.choices or _certain_choices(resolved.chains)
    ranked = sorted(choices, key=lambda choice: (choice.span in entity, choice.score))
    by_head = {parse.head(choice.span): choice for choice in ranked}
    exact = {choice.span: choice for choice in choices if choice.span in entity}
    asked = {span for pair in pairs for span in pair.spans}
    heads = {span: parse.head(span) for span in asked}
    stand_in = {span: exact.get(span) or by_head.get(heads[span]) for span in asked}
    answers = []
    for pair in pairs:
        label, probability, why = _answer([stand_in[span] for span in pair.spans], entity, parse.text)
        answers.append(Prediction(*pair.spans, probability, label, Explanation(reasons=(why,)) if explain else None))
    return answers


def linking_pairs(resolved: Resolved) -> list[Pair]:
    """Each mention of a chain after the first, with the one in it that it likes best or else the one before."""
    liked = {choice.span: [antecedent.span for antecedent in choice.antecedents] for choice in resolved.choices}
    pairs = [
        Pair(next((span for span in liked.get(later, ()) if span in chain.mentions), before), later)
        for chain in resolved.chains
        for before, later in pairwise(chain.mentions)
    ]
    return sorted(pairs, key=lambda pair: pair.anaphor)


def _certain_choices(chains: Iterable[Chain]) -> tuple[MentionChoice, ...]:
    """Stands in for a resolver that gives no scores: each mention is sure of the one before it."""
    choices = []
    for chain in chains:
        choices.append(MentionChoice(chain.mentions[0], 1.0, ()))
        choices += [
            MentionChoice(span, 1.0, (Antecedent(before, 1.0, 1.0),)) for before, span in pairwise(chain.mentions)
        ]
    return tuple(choices)


def _answer(sides: list[MentionChoice | None], entity: dict[Span, Span], text: str) -> tuple[int, float, str]:
    known = sorted(side for side in sides if side is not None)
    if len(known) < 2 or known[0] is known[1]:
        return 0, 0.0, "The resolver does not take these for two mentions."
    earlier, later = known
    target = entity.get(earlier.span, earlier.span)
    probability = sum(one.probability for one in later.antecedents if entity.get(one.span, one.span) == target)
    best = next((f"“{one.span.of(text)}”" for one in later.antecedents[:1] if one.score > 0), "none")
    why = f"The best antecedent of “{later.span.of(text)}” is {best}."
    return int(entity.get(later.span) == target), min(float(probability), 1.0), why
