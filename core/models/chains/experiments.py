"""Experiments A to E: the runs to make, and the Twitter paper's Table 4 from their metrics. Needs no torch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from core.corpora.mixes import EXPERIMENTS
from core.evaluation.resampling import Floats, Interval, interval, ratio, resample
from core.models.folds.experiments import plan_runs as plan_runs

METRICS = ("MUC", "B³", "CEAFe", "Average")
VARIANTS = {
    "all": "All chains",
    "without_participants": "Without chains of only 1st and 2nd person pronouns",
    "without_verbs": "Retrained without verb mentions",
}


class Scores(NamedTuple):
    recall: float | None
    precision: float | None
    f1: Interval


class Row(NamedTuple):
    """`variants` lacks those that have not been run. `gain` is the F1 on all chains less experiment A's."""

    metric: str
    experiment: str
    variants: dict[str, Scores]
    gain: Interval | None

    def cells(self, variant: str) -> tuple[str, str, str, str]:
        """Recall, precision, F1 and the gain, in points."""
        if (own := self.variants.get(variant)) is None:
            return "", "", "", ""
        gain = _points(*self.gain, sign="+") if self.gain and variant == "all" else ""
        return _points(own.recall), _points(own.precision), _points(*own.f1), gain

    def to_record(self) -> dict[str, Any]:
        variants = {name: own._asdict() | {"f1": own.f1._asdict()} for name, own in self.variants.items()}
        gain = self.gain and self.gain._asdict()
        return {"metric": self.metric, "experiment": self.experiment, **variants, "gain": gain}


def results_table(metrics: Mapping[tuple[str, bool], Mapping[str, Any]]) -> list[Row]:
    """All runs must have the same test documents. Intervals are 95%, from one bootstrap over those for all."""
    drawn: dict[str, dict[str, Floats]] = {name: {} for name in EXPERIMENTS}
    for (name, verbs), own in metrics.items():
        documents = sorted(own["test"]["documents"], key=lambda document: document["id"])
        for variant in ("all", "without_participants") if verbs else ("without_verbs",):
            counts = [document[variant if verbs else "all"] for document in documents]
            drawn[name][variant] = _scores(resample(np.array(counts, dtype=float)))
    rows = []
    for column, metric in enumerate(METRICS):
        for name, variants in drawn.items():
            cells = {key: _cell(variants[key][:, column], len(documents)) for key in VARIANTS if key in variants}
            is_comparable = name != "A" and "all" in variants and "all" in drawn["A"]
            gain = (
                interval((variants["all"] - drawn["A"]["all"])[:, column, 2], len(documents)) if is_comparable else None
            )
            rows += [Row(metric, name, cells, gain)] if cells else []
    return rows


def _scores(totals: Floats) -> Floats:
    """[draws, 3 metrics, 4 counts] to [draws, METRICS, recall and precision and F1]."""
    recall, precision = ratio(totals[..., 0], totals[..., 1]), ratio(totals[..., 2], totals[..., 3])
    f1 = np.nan_to_num(ratio(2 * recall * precision, recall + precision))
    scores = np.stack([recall, precision, np.where(np.isnan(recall) & np.isnan(precision), np.nan, f1)], axis=-1)
    return np.concatenate([scores, scores.mean(axis=1, keepdims=True)], axis=1)


def _points(value: float | None, low: float | None = None, high: float | None = None, sign: str = "") -> str:
    if value is None:
        return "undefined"
    bounds = "" if low is None or high is None else f" ({100 * low:{sign}.1f} to {100 * high:{sign}.1f})"
    return f"{100 * value:{sign}.1f}{bounds}"


def _cell(scores: Floats, documents: int) -> Scores:
    return Scores(interval(scores[:, 0], 0).value, interval(scores[:, 1], 0).value, interval(scores[:, 2], documents))
