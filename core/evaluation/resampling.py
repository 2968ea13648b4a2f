"""95% intervals and the paired test, for any statistic of counts that add over documents.

A document's pairs and mentions are not independent of each other, so whole documents are drawn and swapped.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# From summed counts [..., counts] to scores [...], NaN where undefined.
Statistic = Callable[[Floats], Floats]

# With fewer, a bootstrap's interval misses the truth far more often than it claims. See benchmarks/coverage.py.
LEAST_DOCUMENTS = 10
_RESAMPLES = 2000


class Interval(NamedTuple):
    """The bounds are None when the score is undefined, or when the documents are too few or too alike to tell."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole != 0)


def defined_mean(scores: Floats) -> Floats:
    """Averages the last axis, leaving out what is undefined."""
    return ratio(np.nansum(scores, axis=-1), np.sum(~np.isnan(scores), axis=-1))


def counting(counts: Floats) -> int:
    """Gives the number of documents, along the first axis, that have anything to count."""
    return int(np.count_nonzero(counts.any(axis=tuple(range(1, counts.ndim)))))


def resample(counts: Floats, strata: Sequence[Hashable] | None = None) -> Floats:
    """Turns [documents, ...] into [1 + resamples, ...]: the totals of the sample, then of each bootstrap draw.

    With `strata`, such as each document's domain, documents are redrawn within theirs. The seed is fixed, so arrays
    over the same documents get the same draws and can be compared draw by draw.
    """
    return np.tensordot(_draws(tuple(strata or [None] * len(counts)), 0), counts, 1)


def over_seeds(scores: Floats) -> Floats:
    """Turns [1 + resamples, seeds, ...] into the mean over seeds, which each draw redraws too (Sellam et al., 2022)."""
    seeds = scores.shape[1]
    return np.einsum("ds,ds...->d...", _draws((None,) * seeds, 1) / seeds, scores)


def means(documents: Iterable[Hashable], values: Iterable[tuple[Hashable, float]]) -> Floats:
    """Gives [1 + resamples] means of values that each belong to one of the documents."""
    sums = {document: np.zeros(2) for document in documents}
    for document, value in values:
        sums[document] += value, 1
    return ratio(*resample(np.array(list(sums.values())).reshape(-1, 2)).T)


def interval(scores: Floats, documents: int) -> Interval:
    """Gives the interval of a statistic of `resample`'s totals, to which so many documents contribute.

    For a difference, those are the documents in which the two sides differ. The percentiles are moved outwards as
    Student's t asks for that many (Hesterberg, 2015).
    """
    from scipy.special import ndtr, stdtrit  # It takes longer to import than a corpus takes to score.

    if np.isnan(scores[0]):
        return Interval(None, None, None)
    if documents >= LEAST_DOCUMENTS:
        tail = ndtr(np.sqrt(documents / (documents - 1)) * stdtrit(documents - 1, 0.025))
        low, high = np.nanquantile(scores[1:], [tail, 1 - tail]).tolist()
        if high - low > 1e-12:
            return Interval(float(scores[0]), low, high)
    return Interval(float(scores[0]), None, None)


def share_interval(parts: Floats, wholes: Floats) -> Interval:
    """Gives the interval of a share from each document's part and whole. It holds from two documents up.

    This is the exact binomial interval for as many independent cases as the documents are worth, given how much they
    differ (Korn and Graubard, 1998).
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    documents, size = np.count_nonzero(wholes), float(wholes.sum())
    if not size:
        return Interval(None, None, None)
    share = float(parts.sum()) / size
    if documents < 2:
        return Interval(share, None, None)
    variance = float(np.sum((parts - share * wholes) ** 2)) / size**2 * documents / (documents - 1)
    if variance > 1e-12:
        worth = min(size, share * (1 - share) / variance * (ndtri(0.025) / stdtrit(documents - 1, 0.025)) ** 2)
    else:  # Documents that all agree show nothing of how alike their cases are, so each counts as one case.
        worth = size**2 / float(np.sum(wholes**2))
    hits, misses = share * worth, (1 - share) * worth
    low = float(betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    return Interval(share, low, float(betaincinv(hits + 1, misses, 0.975)) if misses else 1.0)


def randomisation_test(first: Floats, second: Floats, statistic: Statistic) -> float | None:
    """Gives the two-sided p for two systems' counts [documents, ...], from swapping their answers by document.

    It is exact when few documents differ, where a bootstrap would be far too sure of itself.
    """
    moved = (second - first)[np.any(first != second, axis=tuple(range(1, first.ndim)))]
    if 2 ** len(moved) <= _RESAMPLES:
        swaps = np.array(list(product((False, True), repeat=len(moved))))
    else:
        swaps = np.random.default_rng(0).integers(2, size=(1 + _RESAMPLES, len(moved)), dtype=bool)
        swaps[0] = False
    shift = np.tensordot(swaps, moved, 1)
    gaps = np.abs(statistic(second.sum(axis=0) - shift) - statistic(first.sum(axis=0) + shift))
    return None if np.isnan(gaps[0]) else float(np.mean(gaps[~np.isnan(gaps)] >= gaps[0] - 1e-12))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts them so that the chance of any false alarm among them all is at most the level they are read at."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return adjusted


@lru_cache(maxsize=6)
def _draws(strata: tuple[Hashable, ...], seed: int) -> NDArray[np.uint8]:
    """[1 + resamples, documents]: how often each document is drawn."""
    random, draws = np.random.default_rng(seed), np.ones((1 + _RESAMPLES, len(strata)), np.uint8)
    for stratum in dict.fromkeys(strata):
        members = np.flatnonzero([each == stratum for each in strata])
        for draw in draws[1:]:
            draw[members] = np.bincount(random.integers(len(members), size=len(members)), minlength=len(members))
    return draws
