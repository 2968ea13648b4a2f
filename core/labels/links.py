"""Between pair labels and chains: what each says about the other, and where labels contradict each other."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from core.documents import Chain, Pair, Span, Spans
from core.labels.partition import HeadFinder, no_heads
from core.predictions import Prediction
from core.text.parses import Parse


def partial_chains(links: Iterable[Spans]) -> tuple[Chain, ...]:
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


def contradictions(labels: Mapping[Spans, int]) -> Iterator[tuple[Spans, ...]]:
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


def labels_from_chains(chains: Sequence[Chain], pairs: Sequence[Spans], parse: Parse | None = None) -> list[int]:
    """1 where complete chains put both sides in one entity. With a parse, a resized mention is known by its head."""
    return labels_by_heads(chains, pairs, no_heads if parse is None else parse.head)


def labels_by_heads(chains: Sequence[Chain], pairs: Sequence[Spans], head: HeadFinder) -> list[int]:
    entity = {span: number for number, chain in enumerate(chains) for span in chain.mentions}
    if unknown := {span for pair in pairs for span in pair} - entity.keys():
        by_head = {word: number for span, number in entity.items() if (word := head(span)) is not None}
        entity |= {span: by_head[word] for span in unknown if (word := head(span)) in by_head}
    return [int(mention in entity and entity[mention] == entity.get(anaphor)) for mention, anaphor in pairs]


def crossing_spans(spans: Iterable[Span]) -> Iterator[Spans]:
    """Every two that overlap although neither contains the other."""
    opened: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span.start, -span.end)):
        opened = [other for other in opened if other.end > span.start]
        yield from ((other, span) for other in opened if other.end < span.end)
        opened.append(span)


def _neighbours(links: Iterable[Spans]) -> dict[Span, list[Span]]:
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
