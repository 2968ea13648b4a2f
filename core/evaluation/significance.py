"""Precision, recall and F1 of pairs with their intervals, and whether two systems differ.

The functions take each document's counts, grouped by domain, and score the mean over domains. Give one group for a
single domain or for a pooled score.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.resampling import (
    Floats,
    Interval,
    counting,
    defined_mean,
    interval,
    randomisation_test,
    ratio,
    resample,
    share_interval,
)

ByDomain = Mapping[str, Sequence[PairCounts]]


class Difference(NamedTuple):
    """The first system's F1 less the second's. `p` is two-sided, for the hypothesis that they are equal."""

    value: float | None
    low: float | None
    high: float | None
    p: float | None

    @property
    def resolved(self) -> bool:
        """Whether the interval excludes zero."""
        return Interval(self.value, self.low, self.high).excludes_zero


def intervals(by_domain: ByDomain) -> dict[str, Interval]:
    """Gives precision, recall and F1. A domain whose score is undefined stays out of that mean."""
    counts, domains = stack_domains(by_domain)
    if len(by_domain) <= 1:
        tp, fp, fn = counts.sum(axis=1).T
        # F1 rises with the share of true positives among all that either side says yes to.
        f1 = Interval._make(part and 2 * part / (1 + part) for part in share_interval(tp, tp + fp + fn))
        f1 = f1._replace(value=PairCounts(int(tp.sum()), int(fp.sum()), int(fn.sum())).f1)
        return {"precision": share_interval(tp, tp + fp), "recall": share_interval(tp, tp + fn), "f1": f1}
    totals = resample(counts, domains)
    tp, fp, fn = np.moveaxis(totals, -1, 0)
    scores = {"precision": ratio(tp, tp + fp), "recall": ratio(tp, tp + fn), "f1": f1_by_domain(totals)}
    return {name: interval(defined_mean(drawn), counting(counts)) for name, drawn in scores.items()}


def difference(first: ByDomain, second: ByDomain) -> Difference:
    """Compares in pairs, so both systems must list the same documents in the same order."""
    (ours, domains), (theirs, their_domains) = stack_domains(first), stack_domains(second)
    if domains != their_domains:
        raise ValueError("A paired test needs the same documents in each domain.")
    gaps = _mean_f1(resample(ours, domains)) - _mean_f1(resample(theirs, domains))
    return Difference(*interval(gaps, counting(ours - theirs)), randomisation_test(ours, theirs, _mean_f1))


def stack_domains(by_domain: ByDomain) -> tuple[Floats, list[str]]:
    """Gives [documents, sorted domains, (tp, fp, fn)], which is 0 outside a document's domain, and those domains."""
    names = sorted(by_domain)
    documents = [(name, counts) for name in names for counts in by_domain[name]]
    stacked = np.zeros((len(documents), len(names), 3))
    for row, (name, counts) in enumerate(documents):
        stacked[row, names.index(name)] = counts.tp, counts.fp, counts.fn
    return stacked, [name for name, _ in documents]


def f1_by_domain(totals: Floats) -> Floats:
    """Drops the last axis, which holds (tp, fp, fn)."""
    return ratio(2 * totals[..., 0], totals[..., 0] + totals.sum(axis=-1))


def _mean_f1(totals: Floats) -> Floats:
    return defined_mean(f1_by_domain(totals))
