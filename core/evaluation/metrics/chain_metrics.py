"""MUC, B³, CEAF, BLANC, LEA and mention detection, as counts that add over documents.

The definitions are those of the reference scorer (Pradhan et al. 2014), with BLANC for predicted mentions (Luo et al.
2014) and LEA (Moosavi and Strube 2016). Every metric is read off one table: how many mentions each key chain shares
with each response chain.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.evaluation.metrics.chain_matching import best_matching

Chains = Iterable[Iterable[Hashable]]
_Shared = Mapping[tuple[int, int], int]

TITLES = {
    "muc": "MUC",
    "bcub": "B³",
    "ceafe": "CEAFe",
    "ceafm": "CEAFm",
    "blanc": "BLANC",
    "lea": "LEA",
    "mentions": "Mention detection",
}


class Score(NamedTuple):
    recall: float | None
    precision: float | None
    f1: float | None


@dataclass(frozen=True)
class Fractions:
    """The numerators and denominators of recall and precision."""

    recalled: float = 0
    in_key: float = 0
    precise: float = 0
    in_response: float = 0

    def __add__(self, other: "Fractions") -> "Fractions":
        return Fractions(
            self.recalled + other.recalled,
            self.in_key + other.in_key,
            self.precise + other.precise,
            self.in_response + other.in_response,
        )

    @property
    def recall(self) -> float | None:
        return self.recalled / self.in_key if self.in_key else None

    @property
    def precision(self) -> float | None:
        return self.precise / self.in_response if self.in_response else None

    @property
    def f1(self) -> float | None:
        """Undefined only when neither side has anything to count: finding nothing of something scores 0."""
        recall, precision = self.recall, self.precision
        if recall is None and precision is None:
            return None
        return 2 * recall * precision / (recall + precision) if recall and precision else 0.0


@dataclass(frozen=True)
class ChainCounts:
    """Sum them with `sum(counts, ChainCounts())`. `links` and `non_links` are BLANC's two halves."""

    muc: Fractions = field(default_factory=Fractions)
    bcub: Fractions = field(default_factory=Fractions)
    ceafe: Fractions = field(default_factory=Fractions)
    ceafm: Fractions = field(default_factory=Fractions)
    lea: Fractions = field(default_factory=Fractions)
    mentions: Fractions = field(default_factory=Fractions)
    links: Fractions = field(default_factory=Fractions)
    non_links: Fractions = field(default_factory=Fractions)

    def __add__(self, other: "ChainCounts") -> "ChainCounts":
        return ChainCounts(**{name: counts + getattr(other, name) for name, counts in vars(self).items()})

    @property
    def blanc(self) -> Score:
        """The mean over the kinds of link that the key has."""
        halves = [half for half in (self.links, self.non_links) if half.in_key]
        if not halves:
            return Score(None, None, None)
        recall, precision, f1 = (
            sum(getattr(half, name) or 0 for half in halves) / len(halves) for name in Score._fields
        )
        return Score(recall, precision if any(half.in_response for half in halves) else None, f1)

    @property
    def conll(self) -> float | None:
        muc, bcub, ceafe = self.muc.f1, self.bcub.f1, self.ceafe.f1
        return None if muc is None or bcub is None or ceafe is None else (muc + bcub + ceafe) / 3

    def to_record(self) -> dict[str, Any]:
        scores = {name: {part: getattr(getattr(self, name), part) for part in Score._fields} for name in TITLES}
        return {**scores, "conll": self.conll}


def count_chains(key: Chains, response: Chains, *, singletons: bool = True) -> ChainCounts:
    """Score one document. A mention is anything hashable; one that is listed twice counts once, in its first chain.

    Without `singletons`, chains of one mention are dropped from both sides.
    """
    key_of, key_sizes = _index(key, singletons)
    response_of, response_sizes = _index(response, singletons)
    shared = Counter((chain, response_of[mention]) for mention, chain in key_of.items() if mention in response_of)
    in_key, in_response, in_both = len(key_of), len(response_of), sum(shared.values())
    similarity = {(k, r): 2 * count / (key_sizes[k] + response_sizes[r]) for (k, r), count in shared.items()}
    links, non_links = _blanc(shared, key_sizes, response_sizes)
    return ChainCounts(
        muc=_symmetric(in_both - len(shared), in_key - len(key_sizes), in_response - len(response_sizes)),
        bcub=Fractions(
            sum(count * count / key_sizes[k] for (k, _), count in shared.items()),
            in_key,
            sum(count * count / response_sizes[r] for (_, r), count in shared.items()),
            in_response,
        ),
        ceafe=_symmetric(best_matching(similarity), len(key_sizes), len(response_sizes)),
        ceafm=_symmetric(best_matching(shared), in_key, in_response),
        lea=_lea(shared, key_sizes, response_sizes),
        mentions=_symmetric(in_both, in_key, in_response),
        links=links,
        non_links=non_links,
    )


def _index(chains: Chains, singletons: bool) -> tuple[dict[Hashable, int], list[int]]:
    """Each mention's chain, and each chain's size."""
    seen: set[Hashable] = set()
    chain_of: dict[Hashable, int] = {}
    sizes: list[int] = []
    for chain in chains:
        mentions = [mention for mention in dict.fromkeys(chain) if mention not in seen]
        seen.update(mentions)
        if len(mentions) > (0 if singletons else 1):
            chain_of.update(dict.fromkeys(mentions, len(sizes)))
            sizes.append(len(mentions))
    return chain_of, sizes


def _symmetric(correct: float, in_key: float, in_response: float) -> Fractions:
    return Fractions(correct, in_key, correct, in_response)


def _links(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2


def _lea(shared: _Shared, key_sizes: Sequence[int], response_sizes: Sequence[int]) -> Fractions:
    """A chain counts by its size times the share of its links that are found. A singleton has one link, to itself."""
    recalled = precise = 0.0
    for (k, r), count in shared.items():
        if count > 1:
            recalled += count * (count - 1) / (key_sizes[k] - 1)
            precise += count * (count - 1) / (response_sizes[r] - 1)
        elif key_sizes[k] == response_sizes[r] == 1:
            recalled += 1
            precise += 1
    return Fractions(recalled, sum(key_sizes), precise, sum(response_sizes))


def _blanc(shared: _Shared, key_sizes: Sequence[int], response_sizes: Sequence[int]) -> tuple[Fractions, Fractions]:
    by_key, by_response = [0] * len(key_sizes), [0] * len(response_sizes)
    for (k, r), count in shared.items():
        by_key[k] += count
        by_response[r] += count
    both, in_key, in_response = _links(shared.values()), _links(key_sizes), _links(response_sizes)
    # Pairs of shared mentions that neither side links, by inclusion and exclusion.
    neither = _links([sum(by_key)]) - _links(by_key) - _links(by_response) + both
    return (
        _symmetric(both, in_key, in_response),
        _symmetric(neither, _links([sum(key_sizes)]) - in_key, _links([sum(response_sizes)]) - in_response),
    )
