"""Tables 3 and 4 of the review paper, from the metrics of runs on the same data."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.significance import difference, intervals
from core.models.pairs.variants import VARIANTS

_REFERENCE = "paper"

Bounds = tuple[float, float] | None


@dataclass(frozen=True)
class Row:
    """F1 of the positive class on test, averaged over domains, with 95% intervals from a bootstrap over documents.

    `difference` is this row less the paper's model, paired by document. It is `resolved` if its interval excludes 0.
    """

    variant: str
    title: str
    by_domain: dict[str, float | None]
    f1: float | None
    interval: Bounds
    difference: float | None
    difference_interval: Bounds
    resolved: bool


@dataclass(frozen=True)
class Table:
    title: str
    domains: tuple[str, ...]
    rows: tuple[Row, ...]


def compare_runs(metrics: Mapping[str, Mapping[str, Any]]) -> tuple[Table, Table]:
    """From each variant's metrics. A variant that has not run, or had no test documents, has no row."""
    tests = {variant: own["test"]["documents"] for variant, own in metrics.items() if own["test"]}
    if len({tuple(sorted(map(_identity, documents))) for documents in tests.values()}) > 1:
        raise InputError("These runs were tested on different labels. Train them on the same data to compare them.")
    counts = {variant: _by_domain(documents) for variant, documents in tests.items()}
    domains = tuple(sorted({domain for own in counts.values() for domain in own}))
    rows = {variant: _row(variant, own, counts.get(_REFERENCE)) for variant, own in counts.items()}
    baselines, ablations = ([name for name in VARIANTS if VARIANTS[name].table == table] for table in (3, 4))

    def table(title: str, names: list[str]) -> Table:
        return Table(title, domains, tuple(rows[name] for name in names if name in rows))

    return (
        table("Table 3: baselines", ["rules", *baselines, _REFERENCE, "default"]),
        table("Table 4: ablations", [_REFERENCE, *ablations]),
    )


def _identity(document: Mapping[str, Any]) -> tuple[str, str, int, int]:
    return document["domain"], document["id"], document["tp"] + document["fn"], document["fp"] + document["tn"]


def _by_domain(documents: list[Mapping[str, Any]]) -> dict[str, list[PairCounts]]:
    found = defaultdict(list)
    for document in sorted(documents, key=_identity):
        found[document["domain"]].append(PairCounts(*(document[name] for name in ("tp", "fp", "fn", "tn"))))
    return found


def _row(variant: str, counts: dict[str, list[PairCounts]], reference: dict[str, list[PairCounts]] | None) -> Row:
    f1 = intervals(counts)["f1"]
    gap = difference(counts, reference) if reference and variant != _REFERENCE else None
    return Row(
        variant,
        VARIANTS[variant].title,
        {domain: sum(own, PairCounts()).f1 for domain, own in counts.items()},
        f1.value,
        _bounds(f1.low, f1.high),
        gap.value if gap else None,
        _bounds(gap.low, gap.high) if gap else None,
        bool(gap and gap.resolved),
    )


def _bounds(low: float | None, high: float | None) -> Bounds:
    return None if low is None or high is None else (low, high)
