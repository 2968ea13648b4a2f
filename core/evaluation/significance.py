"""95% percentile intervals from a bootstrap over documents, whose pairs are not independent of each other.

Both functions take each document's counts, grouped by domain. Documents are redrawn within their domain, and the
statistic is the mean of the domains' scores; give one group for a single domain or for a pooled score.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.evaluation.metrics.pair_metrics import PairCounts

ByDomain = Mapping[str, Sequence[PairCounts]]

_METRICS = ("precision", "recall", "f1")
_RESAMPLES = 2000
_CELLS_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    """The bounds are None when the score is undefined or no domain has two documents to draw from."""

    value: float | None
    low: float | None
    high: float | None


class Difference(NamedTuple):
    """The first system's F1 less the second's. `p` is two-sided, for the hypothesis that they are equal."""

    value: float | None
    low: float | None
    high: float | None
    p: float | None

    @property
    def resolved(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def intervals(by_domain: ByDomain, seed: int = 0) -> dict[str, Interval]:
    """Precision, recall and F1. A domain whose score is undefined stays out of that mean."""
    scores = _bootstrap(by_domain, seed)
    return {metric: _interval(scores[:, column]) for column, metric in enumerate(_METRICS)}


def difference(first: ByDomain, second: ByDomain, seed: int = 0) -> Difference:
    """A paired comparison: both systems must list the same documents in the same order."""
    if _sizes(first) != _sizes(second):
        raise ValueError(f"A paired test needs the same documents, not {_sizes(first)} and {_sizes(second)}.")
    # One seed draws the same documents for both.
    gaps = (_bootstrap(first, seed) - _bootstrap(second, seed))[:, _METRICS.index("f1")]
    interval = _interval(gaps)
    if interval.low is None:
        return Difference(*interval, p=None)
    drawn = gaps[1:][~np.isnan(gaps[1:])]
    tail = min(np.sum(drawn <= 0), np.sum(drawn >= 0))
    return Difference(*interval, p=min(1.0, float(2 * (tail + 1) / (len(drawn) + 1))))


def _sizes(by_domain: ByDomain) -> dict[str, int]:
    return {domain: len(documents) for domain, documents in by_domain.items()}


def _bootstrap(by_domain: ByDomain, seed: int) -> NDArray[np.float64]:
    """[1 + resamples, metrics], NaN where undefined. Row 0 is the sample itself."""
    random = np.random.default_rng(seed)
    resamples = _RESAMPLES if any(len(documents) > 1 for documents in by_domain.values()) else 0
    totals = np.zeros((len(by_domain), 1 + resamples, 3))
    for row, domain in enumerate(sorted(by_domain)):
        if by_domain[domain]:
            totals[row] = _totals(by_domain[domain], resamples, random)
    tp, fp, fn = np.moveaxis(totals, -1, 0)  # each [domains, 1 + resamples]
    with np.errstate(invalid="ignore"):
        scores = np.stack([tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn)], axis=-1)
        return np.nansum(scores, axis=0) / np.sum(~np.isnan(scores), axis=0)


def _totals(documents: Sequence[PairCounts], resamples: int, random: np.random.Generator) -> NDArray[np.int64]:
    """[1 + resamples, 3]: the summed true positives, false positives and false negatives."""
    counts = np.array([(document.tp, document.fp, document.fn) for document in documents])
    step = max(1, _CELLS_AT_ONCE // len(counts))
    totals = [counts.sum(axis=0, keepdims=True)]
    for done in range(0, resamples, step):
        drawn = random.integers(len(counts), size=(min(step, resamples - done), len(counts)))
        totals.append(np.stack([column[drawn].sum(axis=1) for column in counts.T], axis=-1))
    return np.concatenate(totals)


def _interval(scores: NDArray[np.float64]) -> Interval:
    if np.isnan(scores[0]):
        return Interval(None, None, None)
    drawn = scores[1:][~np.isnan(scores[1:])]
    if not len(drawn):
        return Interval(float(scores[0]), None, None)
    low, high = np.percentile(drawn, [2.5, 97.5])
    return Interval(float(scores[0]), float(low), float(high))
