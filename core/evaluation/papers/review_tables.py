"""Tables 3 and 4 of the review paper: F1 of the positive class on test, averaged over domains."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from core.errors import InputError
from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.papers.repeats import Metrics, documents_by_seed, method_note
from core.evaluation.resampling import Floats, Interval, counting, defined_mean, interval, over_seeds, resample
from core.evaluation.significance import f1_by_domain, stack_domains
from core.evaluation.tables import Cell, Table, points

_REFERENCE = "paper"


class Listed(Protocol):
    """A variant of the pair model, with the number of the paper's table that lists it."""

    @property
    def title(self) -> str: ...
    @property
    def table(self) -> int | None: ...


def review_tables(metrics: Mapping[str, Metrics], variants: Mapping[str, Listed]) -> tuple[Table, Table]:
    """Makes both from each variant's metrics. A variant that has not run, or had no test documents, has no row."""
    tested = {variant: run for variant, run in metrics.items() if run["test"]}
    if len({tuple(map(_identity, documents_by_seed(run)[0])) for run in tested.values()}) > 1:
        raise InputError("These runs were tested on different labels. Train them on the same data to compare them.")
    note = f"F1 of the positive class, in points. {method_note(tested.values())}"
    counts = {variant: _counts(run) for variant, run in tested.items()}
    strata = next(([counts["domain"] for counts in documents_by_seed(run)[0]] for run in tested.values()), [])
    drawn = {variant: over_seeds(f1_by_domain(resample(stacked, strata))) for variant, stacked in counts.items()}

    def row(variant: str) -> list[Cell]:
        mean, gap = defined_mean(drawn[variant]), Cell()
        if variant != _REFERENCE and _REFERENCE in drawn:
            differing = counting(counts[variant] - counts[_REFERENCE])
            gap = points(interval(mean - defined_mean(drawn[_REFERENCE]), differing), signed=True)
        by_domain = (points(interval(scores, documents=0)) for scores in drawn[variant].T)
        return [Cell(variants[variant].title), *by_domain, points(interval(mean, counting(counts[variant]))), gap]

    def table(title: str, names: list[str]) -> Table:
        columns = ["Model", *sorted(set(strata)), "Mean", "Difference from the paper's model"]
        return Table(title, columns, [row(name) for name in names if name in drawn], note)

    baselines, ablations = ([name for name in variants if variants[name].table == number] for number in (3, 4))
    return (
        table("Table 3: baselines", ["rules", *baselines, _REFERENCE, "default"]),
        table("Table 4: ablations", [_REFERENCE, *ablations]),
    )


def review_record(table: Table, variants: Mapping[str, Listed]) -> dict[str, Any]:
    """Gives a table as `corefdesk compare --json` prints it."""
    names, domains = {variant.title: name for name, variant in variants.items()}, table.columns[1:-2]
    rows = [
        {
            "variant": names[str(title)],
            "title": title.value,
            "by_domain": {domain: cell.value for domain, cell in zip(domains, by_domain, strict=True)},
            "f1": mean.value,
            "interval": None if mean.low is None else (mean.low, mean.high),
            "difference": None if gap == Cell() else gap.value,
            "difference_interval": None if gap.low is None else (gap.low, gap.high),
            "resolved": Interval(None, gap.low, gap.high).excludes_zero,
        }
        for title, *by_domain, mean, gap in table.rows
    ]
    return {"title": table.title, "domains": domains, "rows": rows}


def _identity(counts: Mapping[str, Any]) -> tuple[str, str, int, int]:
    return counts["domain"], counts["id"], counts["tp"] + counts["fn"], counts["fp"] + counts["tn"]


def _counts(run: Metrics) -> Floats:
    """[documents, seeds, domains, (tp, fp, fn)]"""
    seeds = []
    for documents in documents_by_seed(run):
        by_domain = defaultdict(list)
        for counts in documents:
            by_domain[counts["domain"]].append(PairCounts(counts["tp"], counts["fp"], counts["fn"]))
        seeds.append(stack_domains(by_domain)[0])
    return np.stack(seeds, axis=1)
