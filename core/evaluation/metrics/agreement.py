"""Chance-corrected agreement on nominal labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

FEW_ITEMS = 50
SKEWED_SHARE = 0.9
_Z_95 = 1.959964

# How often each label was given to an item, and the number of items that were labelled so.
Votes = tuple[Counter[str], int]


class Rating(NamedTuple):
    item: Hashable
    annotator: str
    label: str


@dataclass(frozen=True)
class Kappa:
    """Cohen's kappa from a confusion table, whose keys are (the first annotator's label, the second's)."""

    confusion: Mapping[tuple[str, str], int]

    @property
    def n(self) -> int:
        return sum(self.confusion.values())

    @property
    def labels(self) -> list[str]:
        return sorted({label for cell in self.confusion for label in cell})

    @property
    def observed(self) -> float | None:
        return sum(count for (a, b), count in self.confusion.items() if a == b) / self.n if self.n else None

    @property
    def why_undefined(self) -> str | None:
        if not self.n:
            return "No shared items."
        if len(self.labels) == 1:
            return "Both gave one and the same label to every item, so chance alone explains their agreement."
        return None

    @property
    def kappa(self) -> float | None:
        if self.why_undefined or self.observed is None:
            return None
        return (self.observed - self._chance) / (1 - self._chance)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval from the large-sample variance of Fleiss, Cohen and Everitt (1969)."""
        kappa = self.kappa
        if kappa is None:
            return None
        first, second = self._shares(0), self._shares(1)
        spread = sum(
            count / self.n * ((a == b) - (second[a] + first[b]) * (1 - kappa)) ** 2
            for (a, b), count in self.confusion.items()
        )
        variance = (spread - (kappa - self._chance * (1 - kappa)) ** 2) / (self.n * (1 - self._chance) ** 2)
        margin = _Z_95 * math.sqrt(max(variance, 0.0))
        return max(kappa - margin, -1.0), min(kappa + margin, 1.0)

    @property
    def warnings(self) -> list[str]:
        labels: Counter[str] = Counter()
        for cell, count in self.confusion.items():
            for label in cell:
                labels[label] += count
        return [] if self.why_undefined else _warnings(self.n, labels)

    @property
    def _chance(self) -> float:
        first, second = self._shares(0), self._shares(1)
        return sum(first[label] * second[label] for label in self.labels)

    def _shares(self, side: int) -> dict[str, float]:
        shares = dict.fromkeys(self.labels, 0.0)
        for cell, count in self.confusion.items():
            shares[cell[side]] += count / self.n
        return shares


@dataclass(frozen=True)
class Agreement:
    """`n` counts the items with two or more labels, on which `fleiss` and `alpha` rest."""

    pairs: dict[tuple[str, str], Kappa]
    n: int
    fleiss: float | None
    alpha: float | None
    warnings: list[str]


def measure_agreement(ratings: Iterable[Rating]) -> Agreement:
    """Every pair of annotators, in name order. An annotator's last label for an item counts."""
    items: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for item, annotator, label in ratings:
        items[item][annotator] = label
    annotators = {annotator for labels in items.values() for annotator in labels}
    votes = ((Counter(labels.values()), 1) for labels in items.values())
    return agreement_from_counts(votes, count_confusions(items.values()), annotators)


def count_confusions(items: Iterable[Mapping[str, str]]) -> Counter[tuple[str, str, str, str]]:
    """From each item's labels by annotator: two annotators in name order, then the label that each gave."""
    return Counter(
        (first, second, label, other)
        for labels in items
        for (first, label), (second, other) in combinations(sorted(labels.items()), 2)
    )


def agreement_from_counts(
    votes: Iterable[Votes], confusions: Mapping[Any, int] | None = None, annotators: Iterable[str] = ()
) -> Agreement:
    """Both kinds of count add over items, so they can be kept as running totals."""
    tables: dict[tuple[str, str], dict[tuple[str, str], int]] = {
        pair: {} for pair in combinations(sorted(annotators), 2)
    }
    for (first, second, label, other), count in (confusions or {}).items():
        tables[first, second][label, other] = count
    shared = [(+counts, items) for counts, items in votes if counts.total() > 1]
    totals: Counter[str] = Counter()
    for counts, items in shared:
        totals.update({label: count * items for label, count in counts.items()})
    n, defined = sum(items for _, items in shared), len(totals) > 1
    return Agreement(
        pairs={pair: Kappa(table) for pair, table in tables.items()},
        n=n,
        fleiss=_fleiss(shared, n) if defined else None,
        alpha=_alpha(shared, totals) if defined else None,
        warnings=_warnings(n, totals) if defined else [],
    )


def _agreeing_share(counts: Counter[str]) -> float:
    """The share of all pairs of labels that are equal."""
    total = counts.total()
    return sum(count * (count - 1) for count in counts.values()) / (total * (total - 1))


def _fleiss(votes: list[Votes], n: int) -> float:
    """Fleiss' kappa. Where items differ in their number of labels, each item still weighs the same."""
    observed = sum(items * _agreeing_share(counts) for counts, items in votes) / n
    shares: dict[str, float] = defaultdict(float)
    for counts, items in votes:
        for label, count in counts.items():
            shares[label] += items * count / counts.total() / n
    chance = sum(share**2 for share in shares.values())
    return (observed - chance) / (1 - chance)


def _alpha(votes: list[Votes], totals: Counter[str]) -> float:
    """Krippendorff's nominal alpha, from counts: the `krippendorff` package needs items times labels squared cells."""
    observed = sum(items * counts.total() * _agreeing_share(counts) for counts, items in votes) / totals.total()
    chance = _agreeing_share(totals)
    return (observed - chance) / (1 - chance)


def _warnings(n: int, labels: Counter[str]) -> list[str]:
    cautions = []
    if n < FEW_ITEMS:
        cautions.append(f"Only {n} shared items: under {FEW_ITEMS}, the figure and its interval are unreliable.")
    share = max(labels.values()) / labels.total()
    if share > SKEWED_SHARE:
        cautions.append(f"{share:.0%} of the labels are the same one, so a few items move the figure a lot.")
    return cautions
