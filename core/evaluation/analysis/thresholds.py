"""What a run's probabilities are worth: scores at any threshold, and calibration."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.evaluation.analysis.results import PAIR_OUTCOMES, Example, Results
from core.evaluation.analysis.scored import Scored
from core.evaluation.analysis.slice_scores import SliceScore
from core.evaluation.resampling import interval, means, share_interval
from core.evaluation.tables import INTERVALS, Cell, Table, count

STEP = 0.01
_BINS = 10


class Point(NamedTuple):
    threshold: float
    precision: float
    recall: float


class Bin(NamedTuple):
    """`share` is that of its pairs whose gold label is yes, and has them as its examples."""

    title: str
    probability: float
    share: Cell


def with_probability(run: Results) -> list[Example]:
    return [pair for pair in run.pairs if pair.probability is not None]


def own_threshold(run: Results) -> float:
    """The step just below the least probability that the run said yes to."""
    least = min((pair.probability or 0 for pair in with_probability(run) if pair.is_predicted), default=0.5)
    return round(max(int(least / STEP + 1e-9), 0) * STEP, 2)


def precision_recall(run: Results) -> list[Point]:
    """At every step where both are defined."""
    pairs = with_probability(run)
    gold, probabilities = np.array([pair.in_gold for pair in pairs], bool), np.array([p.probability for p in pairs])
    thresholds = [round(step * STEP, 2) for step in range(round(1 / STEP) + 1)]
    accepted = [(threshold, gold[probabilities >= threshold]) for threshold in thresholds]
    return [Point(at, said.mean(), said.sum() / gold.sum()) for at, said in accepted if len(said) and gold.any()]


def at_threshold(run: Results, threshold: float) -> list[Example]:
    pairs = with_probability(run)
    return [replace(pair, outcome=PAIR_OUTCOMES[pair.in_gold, (pair.probability or 0) >= threshold]) for pair in pairs]


def threshold_table(runs: Sequence[Results], threshold: float) -> Table:
    rows = []
    for run in runs:
        pairs, moved = with_probability(run), at_threshold(run, threshold)
        for title, answers in ((f"{run.name}, as it decided", pairs), (f"{run.name}, at {threshold:.2f}", moved)):
            size, _, *scores = SliceScore(title, answers).cells
            errors = (
                count(pair for pair in answers if pair.counts.fp),
                count(pair for pair in answers if pair.counts.fn),
            )
            rows.append([Cell(title), size, *scores, *errors])
    columns = ["Run", "Pairs", "Precision", "Recall", "F1", "False positives", "False negatives"]
    return Table("Threshold", columns, rows, f"{INTERVALS} A threshold picked on test makes the test score too high.")


def calibration(run: Results) -> list[Bin]:
    """Bins of equal width, without the empty ones."""
    bins: dict[int, list[Example]] = {}
    for pair in with_probability(run):
        bins.setdefault(min(int((pair.probability or 0) * _BINS), _BINS - 1), []).append(pair)
    return [
        Bin(
            f"{number / _BINS:.1f} to {(number + 1) / _BINS:.1f}",
            float(np.mean([pair.probability or 0 for pair in binned])),
            _share_of_yes(binned),
        )
        for number, binned in sorted(bins.items())
    ]


def calibration_table(run: Results) -> Table:
    rows = [
        [Cell(band.title), count(band.share.examples), Cell(band.probability), band.share] for band in calibration(run)
    ]
    pairs = with_probability(run)
    documents = dict.fromkeys(pair.scored for pair in pairs)
    brier = interval(means(documents, ((pair.scored, pair.surprise**2) for pair in pairs)), len(documents))
    note = f"Brier score {Cell(*brier)}; lower is better. {INTERVALS}"
    return Table(
        f"Calibration of {run.name.lower()}",
        ["Probability", "Pairs", "Mean probability", "Share that is yes"],
        rows,
        note,
    )


def confident_errors(run: Results, confidence: float) -> list[Example]:
    """The errors where the run gave the other label at least this probability, surest first."""
    errors = (pair for pair in with_probability(run) if pair.is_error and pair.surprise >= confidence - 1e-9)
    return sorted(errors, key=lambda pair: -pair.surprise)


def _share_of_yes(pairs: Sequence[Example]) -> Cell:
    by_document: defaultdict[Scored, list[bool]] = defaultdict(list)
    for pair in pairs:
        by_document[pair.scored].append(pair.in_gold)
    yes, every = np.array([(sum(labels), len(labels)) for labels in by_document.values()], float).T
    return Cell(*share_interval(yes, every), pairs)
