"""A model's chains as suggestions: what each mention hangs on, how sure the model is of it, and its alternatives."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from core.documents import Chain, Span
from core.predictions import Resolved
from core.proposals.nesting import NestedSpans

# Set on dev: a mention is worth a look if it is less sure than this, and a span that was left out if it is likelier.
_DOUBTFUL, _NEARLY = 0.85, 0.25
_ALTERNATIVES = 6
_LEAST_PROBABILITY = 0.01

_Ranking = Sequence[tuple[Span, float]]


class Link(NamedTuple):
    """`antecedent` is None for an entity's first mention.

    `confidence` is in the link alone, and None from a resolver without scores. Doubt covers the span and kind too.
    """

    span: Span
    antecedent: Span | None
    confidence: float | None
    alternatives: _Ranking
    is_doubtful: bool

    def to_record(self) -> dict[str, Any]:
        return {
            "span": list(self.span),
            "antecedent": self.antecedent and list(self.antecedent),
            "confidence": self.confidence and round(self.confidence, 3),
            "doubtful": self.is_doubtful,
            "alternatives": [{"span": list(span), "probability": round(p, 3)} for span, p in self.alternatives],
        }


def suggested_chains(resolved: Resolved) -> list[Chain]:
    """With the lone mentions that have a kind. Crossing and repeated mentions cannot be labels, and are left out."""
    chains = [*resolved.chains, *resolved.singletons]
    taken, kept = NestedSpans(), []
    for chain in chains:
        mentions = tuple(filter(taken.add, sorted(chain.mentions)))
        if len(mentions) > 1 or (mentions and chain.kind):
            kept.append(Chain(mentions, chain.kind))
    return sorted(kept, key=lambda chain: chain.mentions)


def suggested_links(resolved: Resolved) -> list[Link]:
    """One for each suggested mention, and for each other span that the model nearly took, in text order."""
    chains, rankings = suggested_chains(resolved), _rankings(resolved)
    weigh = _chance_of if resolved.choices else _best_of
    as_mention, of_kind = dict(resolved.mention_chances), dict(resolved.kind_chances)
    links = []
    for chain in chains:
        members = set(chain.mentions)
        for before, span in zip((None, *chain.mentions), chain.mentions, strict=False):
            ranking = rankings.get(span, ())
            inside = [(other, p) for other, p in ranking if other in members and other < span]
            confidence = 1 - weigh(ranking) if before is None else weigh(inside)
            antecedent = inside[0][0] if inside else before
            is_doubtful = bool(rankings) and confidence * as_mention.get(span, 1) * of_kind.get(span, 1) < _DOUBTFUL
            links.append(Link(span, antecedent, confidence if rankings else None, _likeliest(ranking), is_doubtful))
    chances = {span: max(weigh(ranking), as_mention.get(span, 0)) for span, ranking in rankings.items()}
    nearly = [
        Link(span, None, 1 - weigh(rankings[span]), _likeliest(rankings[span]), True)
        for span in sorted(chances, key=chances.__getitem__, reverse=True)
        if chances[span] > _NEARLY
    ]
    return sorted([*links, *_apart_from(links, nearly)], key=lambda link: link.span)


def _rankings(resolved: Resolved) -> Mapping[Span, _Ranking]:
    """Each mention's antecedents, best first: a chain resolver's own, or else those of the pairs that were scored."""
    if resolved.choices:
        return {one.span: [(other.span, other.probability) for other in one.antecedents] for one in resolved.choices}
    rankings: dict[Span, list[tuple[Span, float]]] = {}
    for pair in sorted(resolved.proposed, key=lambda pair: (pair.probability, pair.mention), reverse=True):
        rankings.setdefault(pair.anaphor, []).append((pair.mention, pair.probability))
    return rankings


def _chance_of(ranking: _Ranking) -> float:
    """A chain resolver's choices exclude each other."""
    return min(1.0, sum(probability for _, probability in ranking))


def _best_of(ranking: _Ranking) -> float:
    """Several pairs can hold at once."""
    return max((probability for _, probability in ranking), default=0.0)


def _likeliest(ranking: _Ranking) -> _Ranking:
    return [(span, probability) for span, probability in ranking[:_ALTERNATIVES] if probability >= _LEAST_PROBABILITY]


def _apart_from(links: Sequence[Link], others: Sequence[Link]) -> list[Link]:
    """Those of the others, in order, that neither cross nor end with a span already taken."""
    taken, ends, apart = NestedSpans(link.span for link in links), {link.span.end for link in links}, []
    for link in others:
        if link.span.end not in ends and taken.add(link.span):
            ends.add(link.span.end)
            apart.append(link)
    return apart
