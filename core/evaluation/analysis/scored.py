"""One document's gold labels beside a system's answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.documents import Chain, Document, Pair, Span
from core.errors import InputError
from core.evaluation.metrics.chain_scoring import pair_documents
from core.labels.links import labels_from_chains
from core.text.parses import Parse

Entities = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, eq=False)
class Scored:
    """`key` has the gold pairs and chains. `answers` are the system's for those pairs, and `chains` its chains.

    `known` are the spans that have knowledge. It and `parse` are None where they cannot be had, and the slices that
    need them are then left out. Without `singletons`, chains of one mention are dropped from both sides.
    """

    key: Document
    answers: tuple[Pair, ...] = ()
    chains: tuple[Chain, ...] | None = None
    parse: Parse | None = None
    known: frozenset[Span] | None = None
    singletons: bool = True

    @property
    def has_chains(self) -> bool:
        return self.key.chains is not None and self.chains is not None

    @cached_property
    def gold(self) -> Entities:
        return _entities(self.key.chains or (), self.singletons)

    @cached_property
    def predicted(self) -> Entities:
        return _entities(self.chains or (), self.singletons)

    @cached_property
    def gold_entity(self) -> dict[Span, int]:
        return {span: number for number, chain in enumerate(self.gold) for span in chain}

    @cached_property
    def kinds(self) -> dict[Span, str]:
        return {span: chain.kind for chain in self.key.chains or () if chain.kind for span in chain.mentions}

    @cached_property
    def linked(self) -> frozenset[Span]:
        """The predicted mentions that are in the right entity.

        Chains are matched one to one, those that share most first. One shared mention is no evidence of an entity,
        so it matches only a chain of one with a chain of one.
        """
        gold, predicted = self.gold, self.predicted
        sides = {
            span: (self.gold_entity[span], response)
            for response, chain in enumerate(predicted)
            for span in chain
            if span in self.gold_entity
        }
        shared = Counter(sides.values())
        sizes = {(entity, response): len(gold[entity]) + len(predicted[response]) for entity, response in shared}
        matched: dict[int, int] = {}
        for both in sorted(shared, key=lambda both: (-shared[both], sizes[both], both)):
            entity, response = both
            if (shared[both] > 1 or sizes[both] == 2) and entity not in matched and response not in matched.values():
                matched[entity] = response
        return frozenset(span for span, (entity, response) in sides.items() if matched.get(entity) == response)


def numbered_like(gold: Sequence[Sequence[Span]], chains: Sequence[Sequence[Span]]) -> list[Sequence[Span]]:
    """Puts each chain at the place of the gold chain that it shares most with, so that both get one number and colour.

    A place that no chain takes is empty, and the chains that match none come last.
    """
    entity_of = {span: entity for entity, chain in enumerate(gold) for span in chain}
    shared = Counter((entity_of[span], n) for n, chain in enumerate(chains) for span in chain if span in entity_of)
    placed: list[Sequence[Span]] = [()] * len(gold)
    left = dict(enumerate(chains))
    for (entity, number), _ in shared.most_common():
        if not placed[entity] and number in left:
            placed[entity] = left.pop(number)
    return [*placed, *left.values()]


def scored_files(keys: Iterable[Document], responses: Iterable[Document], singletons: bool) -> list[Scored]:
    """The key's labelled documents. As in scoring, one without predicted chains found none, unless none has any."""
    aligned = [(key, response) for key, response in pair_documents(keys, responses) if key.is_labelled]
    if not any(has_answers(response) for _, response in aligned):
        raise InputError(
            "The response has no chains and no labelled pairs. Give the gold labels, then the predictions."
        )
    has_chains = any(response.chains is not None for key, response in aligned if key.chains is not None)
    return [
        Scored(key, answers_to(key, response), (response.chains or ()) if has_chains else None, singletons=singletons)
        for key, response in aligned
    ]


def has_answers(response: Document) -> bool:
    return response.is_labelled or any(pair.probability is not None for pair in response.pairs)


def answers_to(key: Document, response: Document) -> tuple[Pair, ...]:
    """For each of the key's pairs: the response's own answer, else what its chains say, else "no"."""
    given = {frozenset(pair.spans): pair for pair in response.pairs if (pair.label, pair.probability) != (None, None)}
    asked = [pair.spans for pair in key.pairs]
    answers = []
    for spans, linked in zip(asked, labels_from_chains(response.chains or (), asked), strict=True):
        answer = given.get(frozenset(spans)) or Pair(*spans, linked)
        label = int((answer.probability or 0) >= 0.5) if answer.label is None else answer.label
        answers.append(Pair(*spans, label, answer.probability))
    return tuple(answers)


def _entities(chains: Iterable[Chain], singletons: bool) -> Entities:
    """In text order. A mention that is listed twice counts once, in its first chain, as in the chain metrics."""
    seen: set[Span] = set()
    entities = []
    for chain in chains:
        mentions = sorted(set(chain.mentions) - seen)
        seen.update(mentions)
        if len(mentions) > (0 if singletons else 1):
            entities.append(tuple(mentions))
    return tuple(sorted(entities))
