"""Table 4 of the Twitter paper: experiments A to E, from runs that share their test documents."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from core.corpora.mixes import EXPERIMENTS
from core.evaluation.analysis.chain_errors import metric_scores
from core.evaluation.papers.repeats import Metrics, documents_by_seed, method_note
from core.evaluation.resampling import Floats, counting, interval, over_seeds, resample
from core.evaluation.tables import Cell, Table, points

METRICS = ("MUC", "B³", "CEAFe", "Average")
VARIANTS = {
    "all": "All chains",
    "without_participants": "Without chains of only 1st and 2nd person pronouns",
    "without_verbs": "Retrained without verb mentions",
}
# By experiment, and whether verb mentions stayed in training.
Experiments = Mapping[tuple[str, bool], Metrics]

_CONTRASTS = {
    ("D", "B"): "Adding spoken genres (D − B)",
    ("E", "B"): "Adding written genres (E − B)",
    ("D", "E"): "Spoken against written (D − E)",
}


def twitter_tables(metrics: Experiments) -> dict[str, Table]:
    """Makes a table for each of the VARIANTS that has been run."""
    note = f"Points, with predicted mentions and no singletons. {method_note(metrics.values())}"
    tables = {}
    for variant, counts in _counts(metrics).items():
        drawn, rows = {name: _drawn(stacked) for name, stacked in counts.items()}, []
        for column, metric in enumerate(METRICS):
            for name, scores in drawn.items():
                recall, precision, f1 = scores[:, column].T
                gain = Cell()
                if name != "A" and "A" in drawn:
                    differing = counting(counts[name] - counts["A"])
                    gain = points(interval(f1 - drawn["A"][:, column, 2], differing), signed=True)
                sides = (points(interval(side, documents=0)) for side in (recall, precision))
                rows.append([Cell(metric), Cell(name), *sides, points(interval(f1, counting(counts[name]))), gain])
        columns = ["Metric", "Mix", "Recall", "Precision", "F1", "Difference from A"]
        tables[variant] = Table(VARIANTS[variant], columns, rows, note)
    return tables


def genre_table(metrics: Experiments) -> Table:
    """Answers the paper's question, whether spoken genres help more than written ones, by paired differences."""
    by_variant, rows = _counts(metrics), []

    def gap(counts: Mapping[str, Floats], first: str, second: str) -> Cell:
        if first not in counts or second not in counts:
            return Cell()
        gaps = (_drawn(counts[first]) - _drawn(counts[second]))[:, -1, 2]
        return points(interval(gaps, counting(counts[first] - counts[second])), signed=True)

    for pair, title in _CONTRASTS.items():
        cells = [gap(counts, *pair) for counts in by_variant.values()]
        if any(cell != Cell() for cell in cells):
            rows.append([Cell(title), *cells])
    note = f"Differences in CoNLL points. {method_note(metrics.values())}"
    return Table("Spoken and written genres", ["Mixes", *(VARIANTS[name] for name in by_variant)], rows, note)


def twitter_records(tables: Mapping[str, Table]) -> list[dict[str, Any]]:
    """Gives the tables as `corefdesk experiments --json` prints them."""

    def bounded(cell: Cell) -> dict[str, Any]:
        return {"value": cell.value, "low": cell.low, "high": cell.high}

    records: dict[tuple[Any, Any], dict[str, Any]] = {}
    for variant, table in tables.items():
        for metric, mix, recall, precision, f1, gain in table.rows:
            labels = {"metric": metric.value, "experiment": mix.value, "gain": None}
            record = records.setdefault((metric.value, mix.value), labels)
            record[variant] = {"recall": recall.value, "precision": precision.value, "f1": bounded(f1)}
            if variant == "all" and gain != Cell():
                record["gain"] = bounded(gain)
    return list(records.values())


def _counts(metrics: Experiments) -> dict[str, dict[str, Floats]]:
    """By variant and experiment: [documents, seeds, 3 metrics, 4 counts]."""
    counts: dict[str, dict[str, Floats]] = {}
    for variant in VARIANTS:
        verbs = variant != "without_verbs"
        for name in (name for name in EXPERIMENTS if (name, verbs) in metrics):
            seeds = documents_by_seed(metrics[name, verbs])
            by_seed = [[document[variant if verbs else "all"] for document in documents] for documents in seeds]
            counts.setdefault(variant, {})[name] = np.array(by_seed, float).swapaxes(0, 1)
    return counts


def _drawn(counts: Floats) -> Floats:
    """[draws, METRICS, (recall, precision, F1)]"""
    scores = over_seeds(metric_scores(resample(counts)))
    return np.concatenate([scores, scores.mean(axis=1, keepdims=True)], axis=1)
