"""Mentions in entities, as they stand part-way through a fold."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import count

from core.documents import Span
from core.labels.labelling import Entity, Mention

# Gives the index of a span's head word. It is called only when needed, so it may load the parse on first use.
HeadFinder = Callable[[Span], int | None]


def no_heads(span: Span) -> None:
    """For a document without a parse: a mention is then known only by its exact span."""


class Partition:
    def __init__(self, head: HeadFinder) -> None:
        self.head = cache(head)
        self.mentions: dict[Span, Mention] = {}
        self._members: defaultdict[str, set[Span]] = defaultdict(set)
        # An entity that has lost its mentions is remembered, so that an undo brings back its kind and number.
        self._entities: dict[str, Entity] = {}
        self._holders: dict[int, str] = {}
        self._at_edge: defaultdict[int, set[Span]] = defaultdict(set)
        self._by_head: dict[int | None, Span] | None = None

    @property
    def entities(self) -> dict[str, Entity]:
        return {key: entity for key, entity in self._entities.items() if self._members[key]}

    def entity_of(self, span: Span) -> str | None:
        return self.mentions[span].entity if span in self.mentions else None

    def kind_of(self, key: str | None) -> str | None:
        return self._entities[key].kind if key in self._entities else None

    def with_its_entity(self, span: Span) -> set[Span]:
        key = self.entity_of(span)
        return {span} if key is None else set(self._members[key])

    def are_linked(self, first: Span, second: Span) -> bool:
        if first == second:
            return first in self.mentions
        return self.entity_of(first) is not None and self.entity_of(first) == self.entity_of(second)

    def known_as(self, span: Span) -> Span:
        """The mention at that span, or else one with its head word, which is how a resized mention is recognised."""
        if span in self.mentions or self.head(span) is None:
            return span
        if self._by_head is None:
            linked_last = sorted(self.mentions, key=lambda other: (self.entity_of(other) is not None, other))
            self._by_head = {self.head(other): other for other in linked_last}
        return self._by_head.get(self.head(span), span)

    def crossed_by(self, span: Span) -> set[Span]:
        near = (other for edge in range(span.start + 1, span.end) for other in self._at_edge.get(edge, ()))
        return {other for other in near if other.crosses(span)}

    def put(self, mentions: Mapping[Span, Mention], numbers: Mapping[str, int]) -> None:
        """A new entity gets the number wished for it, if no other has that, or else the lowest that is free."""
        self.remove(mentions)
        for span, mention in mentions.items():
            self.mentions[span] = mention
            for edge in span:
                self._at_edge[edge].add(span)
            if mention.entity is not None:
                self._members[mention.entity].add(span)
        keys = dict.fromkeys(mention.entity for mention in mentions.values() if mention.entity is not None)
        for key in sorted(keys, key=lambda key: key not in numbers):
            self._number(key, numbers.get(key))

    def remove(self, spans: Iterable[Span]) -> None:
        self._by_head = None
        for span in spans:
            if (mention := self.mentions.pop(span, None)) is not None:
                for edge in span:
                    self._at_edge[edge].remove(span)
                if mention.entity is not None:
                    self._members[mention.entity].remove(span)

    def describe(self, key: str, kind: str | None, extra: Mapping[str, object] | None = None) -> None:
        entity = self._entities.get(key, Entity(0))
        self._entities[key] = replace(entity, kind=kind, extra=entity.extra if extra is None else extra)

    def _number(self, key: str, wish: int | None) -> None:
        entity = self._entities.get(key, Entity(0))
        if self._holders.get(entity.number) != key:
            number = wish if wish and self._is_free(wish) else next(filter(self._is_free, count(1)))
            self._entities[key], self._holders[number] = replace(entity, number=number), key

    def _is_free(self, number: int) -> bool:
        return number not in self._holders or not self._members[self._holders[number]]
