"""A run's test documents, once for each seed that it was trained with."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.errors import InputError
from core.evaluation.tables import INTERVALS

Metrics = Mapping[str, Any]


def documents_by_seed(metrics: Metrics) -> list[list[Mapping[str, Any]]]:
    """Gives each seed's counts of every test document, all in one order."""
    tests = metrics.get("seeds") or [metrics["test"]]
    return [sorted(test["documents"], key=lambda counts: (counts.get("domain", ""), counts["id"])) for test in tests]


def method_note(runs: Iterable[Metrics]) -> str:
    """Says what the figures of these runs rest on. Raises InputError unless that is the same for all."""
    plans = {(len(run["test"]["documents"]), run.get("folds"), len(documents_by_seed(run))) for run in runs}
    if len(plans) > 1:
        raise InputError("These runs differ in their test documents, folds or seeds. Train them alike to compare them.")
    documents, folds, seeds = plans.pop() if plans else (0, None, 1)
    tested = (
        f"{documents:,} documents, each tested in one of {folds} folds" if folds else f"{documents:,} test documents"
    )
    repeated = f"the mean of {seeds} seeds, which the intervals allow for" if seeds > 1 else "one seed"
    return f"On {tested}; {repeated}. {INTERVALS}"
