"""Between pair labels and chains: what each says about the other, and where labels contradict each other."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from core.documents import Chain, Pair, Span
from core.predictions import Prediction
from core.text.parses import Parse

_Spans = tuple[Span, Span]


def partial_chains(links: Iterable[_Spans]) -> tuple[Chain, ...]:
    """The groups that positive pairs join. Other mentions may belong to them too."""
    neighbours = _neighbours(links)
    seen: set[Span] = set()
    chains = []
    for span in sorted(neighbours):
        if span not in seen:
            group = _reach(neighbours, span)
            seen.update(group)
            chains.append(Chain(tuple(sorted(group))))
    return tuple(chains)


def predicted_chains(pairs: Iterable[Pair | Prediction]) -> tuple[Chain, ...]:
    """Each anaphor joins its likeliest accepted mention, the nearest among equals.

    Following every accepted pair instead would let one anaphor with two antecedents merge two entities.
    """
    accepted = (pair for pair in pairs if pair.label)
    best = {pair.anaphor: pair.mention for pair in sorted(accepted, key=lambda p: (p.probability or 0, p.mention))}
    return partial_chains(best.items())


def contradictions(labels: Mapping[_Spans, int]) -> Iterator[tuple[_Spans, ...]]:
    """Each negative pair whose sides positive pairs join, followed by the shortest such path."""
    positive = [spans for spans, label in labels.items() if label]
    entity = {span: number for number, chain in enumerate(partial_chains(positive)) for span in chain.mentions}
    neighbours = _neighbours(positive)
    for (mention, anaphor), label in labels.items():
        if not label and mention in entity and entity[mention] == entity.get(anaphor):
            previous, path = _reach(neighbours, anaphor), [mention]
            while path[-1] != anaphor:
                path.append(previous[path[-1]])
            yield (mention, anaphor), *((a, b) if labels.get((a, b)) else (b, a) for a, b in pairwise(path))


def labels_from_chains(chains: Sequence[Chain], pairs: Sequence[_Spans], parse: Parse | None = None) -> list[int]:
    """1 where complete chains put both sides in one entity. With a parse, a resized mention is known by its head."""
    entity = {span: number for number, chain in enumerate(chains) for span in chain.mentions}
    if parse is not None:
        by_head = {parse.head(span): number for span, number in entity.items()}
        for span in {span for pair in pairs for span in pair} - entity.keys():
            if (number := by_head.get(parse.head(span))) is not None:
                entity[span] = number
    return [int(mention in entity and entity[mention] == entity.get(anaphor)) for mention, anaphor in pairs]


def apply_label(chains: Sequence[Chain], mention: Span, anaphor: Span, label: int) -> list[Chain]:
    """The least change that makes chains agree with one pair: a merge, or the anaphor taken out on its own."""
    first, second = (next((c for c in chains if span in c.mentions), Chain((span,))) for span in (mention, anaphor))
    if (first is second) == bool(label):
        return list(chains)
    others = [chain for chain in chains if chain is not first and chain is not second]
    if label:
        return [*others, Chain(tuple(sorted({*first.mentions, *second.mentions})), first.kind or second.kind)]
    return [*others, Chain(tuple(span for span in first.mentions if span != anaphor), first.kind), Chain((anaphor,))]


def _neighbours(links: Iterable[_Spans]) -> dict[Span, list[Span]]:
    neighbours = defaultdict(list)
    for mention, anaphor in links:
        neighbours[mention].append(anaphor)
        neighbours[anaphor].append(mention)
    return neighbours


def _reach(neighbours: Mapping[Span, list[Span]], start: Span) -> dict[Span, Span]:
    """Breadth first: every span that can be reached, with the one it was reached from."""
    previous, waiting = {start: start}, deque([start])
    while waiting:
        span = waiting.popleft()
        for other in neighbours[span]:
            if other not in previous:
                previous[other] = span
                waiting.append(other)
    return previous
