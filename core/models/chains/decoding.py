"""From a batch's scores to each document's chains, kinds and singletons."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from core.documents import Chain, Span
from core.models.chains.agreement import agreeing, facts_of
from core.models.chains.antecedents import IMPOSSIBLE, antecedent_chances
from core.models.chains.batch import Batch
from core.models.chains.config import ChainConfig
from core.models.chains.network import ChainScores
from core.models.chains.vocabulary import Vocabulary
from core.predictions import Antecedent, MentionChoice, Resolved

# Antecedents less likely than this are left out of a choice, unless they are among the first few.
_LEAST_CHANCE, _ALWAYS_SHOWN = 0.001, 3


class _Kept(NamedTuple):
    """`lone` scores being labelled at all, and `kinds` has a log probability for each kind."""

    choice: MentionChoice
    head: int
    lone: float
    kinds: NDArray[np.float32]


def decode(batch: Batch, scores: ChainScores, vocabulary: Vocabulary, config: ChainConfig) -> list[Resolved]:
    """Each span joins its best antecedent, or `by_entity` its likeliest entity, if that beats having none.

    Of two spans that cross, or that share a head and a chain, the better mention stays.
    """
    kept = list(_read_kept(batch, scores, vocabulary))
    resolved = []
    for number, (start, end) in enumerate(pairwise(scores.kept.searchsorted(batch.span_edges))):
        spans = {one.choice.span: one for one in kept[start:end]}
        choices = tuple(one.choice for one in spans.values())
        entity = _link(choices, config.by_entity)
        if config.agreement:
            places = (batch.places[scores.kept[start:end], 1:] - batch.word_edges[number]).tolist()
            facts = (facts_of(batch.documents[number], *place) for place in places)
            entity = agreeing(entity, choices, dict(zip(spans, facts, strict=True)))
        groups = _without_clashes(entity, spans)
        chains = tuple(_with_kind(group, spans, vocabulary) for group in groups)
        resolved.append(
            _with_chances(Resolved(chains, choices, _singletons(chains, spans, vocabulary)), spans, vocabulary)
        )
    return resolved


def _with_chances(resolved: Resolved, kept: Mapping[Span, _Kept], vocabulary: Vocabulary) -> Resolved:
    """The links' temperature cools these too: one network is as overconfident in all that it says."""
    scores = [max(one.choice.score, one.lone) if vocabulary.lone_kinds else one.choice.score for one in kept.values()]
    mentions = zip(kept, (torch.tensor(scores) / vocabulary.temperature).sigmoid().tolist(), strict=True)
    kinds = [
        (chain.mentions[0], float((_votes(chain.mentions, kept) / vocabulary.temperature).softmax(0).max()))
        for chain in (*resolved.chains, *resolved.singletons)
        if chain.kind
    ]
    return resolved._replace(mention_chances=tuple(mentions), kind_chances=tuple(kinds))


def _read_kept(batch: Batch, scores: ChainScores, vocabulary: Vocabulary) -> Iterator[_Kept]:
    documents = batch.span_edges.searchsorted(scores.kept, "right") - 1
    spans = [
        batch.documents[d].span(n) for d, n in zip(documents, scores.kept - batch.span_edges[documents], strict=True)
    ]
    ranked, order = scores.fine.scores.sort(dim=1, descending=True)
    chances = antecedent_chances(ranked / vocabulary.temperature)[:, 1:]
    shown = (chances >= _LEAST_CHANCE).sum(dim=1).clamp(min=_ALWAYS_SHOWN).minimum((ranked > IMPOSSIBLE / 2).sum(dim=1))
    columns = [
        column[:, : int(shown.max())].tolist() for column in (scores.fine.earlier.gather(1, order), ranked, chances)
    ]
    mentions, heads = scores.mentions[scores.kept].tolist(), batch.places[scores.kept, 2].tolist()
    kinds = np.zeros((len(spans), 0), np.float32)
    if scores.kinds is not None:
        kinds = scores.kinds[:, : len(vocabulary.kinds)].log_softmax(dim=1).cpu().numpy()
    for row, count in enumerate(shown.tolist()):
        options = zip(*(column[row][:count] for column in columns), strict=True)
        antecedents = tuple(Antecedent(spans[other], score, chance) for other, score, chance in options)
        yield _Kept(MentionChoice(spans[row], mentions[row][0], antecedents), heads[row], mentions[row][-1], kinds[row])


def _link(choices: Iterable[MentionChoice], by_entity: bool) -> dict[Span, Span]:
    """Gives each span that is in a chain the first span of that chain."""
    entity: dict[Span, Span] = {}
    for span, _, antecedents in choices:
        if not antecedents:
            continue
        if by_entity:
            chances: defaultdict[Span, float] = defaultdict(float)
            for antecedent in antecedents:
                chances[entity.get(antecedent.span, antecedent.span)] += antecedent.probability
            best = max(chances, key=chances.__getitem__)
            is_linked = chances[best] > 1 - sum(chances.values())
        else:
            best, is_linked = entity.get(antecedents[0].span, antecedents[0].span), antecedents[0].score > 0
        if is_linked:
            entity[span] = entity[best] = best
    return entity


def _without_clashes(entity: Mapping[Span, Span], kept: Mapping[Span, _Kept]) -> list[tuple[Span, ...]]:
    beaten: set[Span] = set()
    still_open: list[Span] = []
    for span in sorted(entity):
        still_open = [other for other in still_open if other.end > span.start and other not in beaten]
        for other in still_open:
            is_twin = entity[other] == entity[span] and kept[other].head == kept[span].head
            if span not in beaten and (is_twin or _cross(span, other)):
                beaten.add(min(span, other, key=lambda one: kept[one].choice.score))
        still_open.append(span)
    groups = defaultdict(list)
    for span in sorted(entity.keys() - beaten):
        groups[entity[span]].append(span)
    return sorted(tuple(group) for group in groups.values() if len(group) > 1)


def _with_kind(mentions: tuple[Span, ...], kept: Mapping[Span, _Kept], vocabulary: Vocabulary) -> Chain:
    votes = _votes(mentions, kept)
    return Chain(mentions, vocabulary.kinds[int(votes.argmax())] if len(votes) else None)


def _votes(mentions: Iterable[Span], kept: Mapping[Span, _Kept]) -> torch.Tensor:
    return torch.from_numpy(np.sum([kept[span].kinds for span in mentions], axis=0))


def _singletons(chains: Iterable[Chain], kept: Mapping[Span, _Kept], vocabulary: Vocabulary) -> tuple[Chain, ...]:
    if not vocabulary.lone_kinds:
        return ()
    covering: defaultdict[int, list[Span]] = defaultdict(list)  # The spans taken, by each character that they cover.
    taken = [span for chain in chains for span in chain.mentions]
    heads = {kept[span].head for span in taken}

    def take(span: Span) -> None:
        for place in range(*span):
            covering[place].append(span)

    for span in taken:
        take(span)
    singletons = []
    for one in sorted((one for one in kept.values() if one.lone > 0), key=lambda one: -one.lone):
        span = one.choice.span
        chain = _with_kind((span,), kept, vocabulary)
        clashes = any(_cross(span, other) for other in (*covering[span.start], *covering[span.end - 1]))
        if one.head not in heads and not clashes and {None, chain.kind}.intersection(vocabulary.lone_kinds):
            singletons.append(chain)
            heads.add(one.head)
            take(span)
    return tuple(sorted(singletons, key=lambda chain: chain.mentions))


def _cross(one: Span, other: Span) -> bool:
    return one.overlaps(other) and not one.contains(other) and not other.contains(one)
