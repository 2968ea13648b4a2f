"""Intervals and tests for any statistic of counts that add over documents."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from core.evaluation.significance import Interval

Floats = NDArray[np.float64]
# From summed counts [..., counts] to scores [...], NaN where undefined.
Statistic = Callable[[Floats], Floats]

_RESAMPLES = 2000


def ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole != 0)


def resample(counts: Floats) -> Floats:
    """[documents, ...] to [1 + resamples, ...]: the totals of the sample, then of each bootstrap draw.

    The seed is fixed, so arrays over the same documents get the same draws and can be compared draw by draw.
    """
    return np.tensordot(_draws(len(counts)), counts, 1)


def means(documents: Iterable[Hashable], values: Iterable[tuple[Hashable, float]]) -> Floats:
    """[1 + resamples]: the mean of values that each belong to one of the documents."""
    sums = {document: np.zeros(2) for document in documents}
    for document, value in values:
        sums[document] += value, 1
    return ratio(*resample(np.array(list(sums.values())).reshape(-1, 2)).T)


def interval(scores: Floats) -> Interval:
    """The 95% percentile interval of a statistic of `resample`'s totals."""
    drawn = scores[1:][~np.isnan(scores[1:])]
    if np.isnan(scores[0]) or not len(drawn):
        return Interval(None if np.isnan(scores[0]) else float(scores[0]), None, None)
    return Interval(float(scores[0]), *np.percentile(drawn, [2.5, 97.5]).tolist())


def with_width(found: Interval, size: int) -> Interval:
    """For a share of `size` things. If it is all or none of them, every draw agrees, so the exact bound stands in."""
    if found.low is None or found.value not in (0, 1):
        return found
    least = 0.025 ** (1 / size)
    return Interval(1.0, least, 1.0) if found.value else Interval(0.0, 0.0, 1 - least)


def randomisation_test(first: Floats, second: Floats, statistic: Statistic) -> float | None:
    """Two-sided p for two systems' counts [documents, counts], from swapping their answers document by document.

    It is exact when few documents differ, where a bootstrap would be far too sure of itself.
    """
    moved = (second - first)[np.any(first != second, axis=1)]
    if 2 ** len(moved) <= _RESAMPLES:
        swaps = np.array(list(product((False, True), repeat=len(moved))))
    else:
        swaps = np.random.default_rng(0).integers(2, size=(1 + _RESAMPLES, len(moved)), dtype=bool)
        swaps[0] = False
    shift = swaps @ moved
    gaps = np.abs(statistic(second.sum(axis=0) - shift) - statistic(first.sum(axis=0) + shift))
    return None if np.isnan(gaps[0]) else float(np.mean(gaps[~np.isnan(gaps)] >= gaps[0] - 1e-12))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them all is at most the level that they are read at."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return adjusted


@lru_cache(maxsize=4)
def _draws(size: int) -> NDArray[np.uint8]:
    """[1 + resamples, documents]: how often each document is drawn. One document leaves nothing to draw."""
    random = np.random.default_rng(0)
    drawn = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES * (size > 1)))
    return np.array([np.ones(size), *drawn], np.uint8)
