"""The two papers' tables of results, from a project's runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from annotations.runs.chain_requests import experiment_sets
from annotations.runs.finished import Run, comparable_runs
from core.corpora.mixes import EXPERIMENTS
from core.models.chains.experiments import VARIANTS, results_table
from core.models.pairs.comparison import compare_runs
from webapp.components.text import heading, notice, quiet, score, table

_Key = TypeVar("_Key")


def show_baselines(runs: Iterable[Run]) -> None:
    groups = comparable_runs(runs)
    if not groups:
        notice("The tables appear once two different models have been trained with the same data and settings.")
        return
    for found in compare_runs(_choose_metrics("Comparison", groups)):
        if found.rows:
            heading(found.title)
            rows = [
                (
                    row.title,
                    *(score(row.by_domain.get(domain)) for domain in found.domains),
                    score(row.f1, *row.interval or ()),
                    _difference(row),
                )
                for row in found.rows
            ]
            table(["Model", *found.domains, "Mean F1", "Less the paper's model"], rows)
    quiet("Test F1 of the positive class. Intervals are 95%, from a bootstrap over documents.")


def show_experiments(runs: Iterable[Run]) -> None:
    groups = experiment_sets(runs)
    if not groups:
        notice("The table fills in as the runs finish. Queue them under New run, Experiments A to E.")
        return
    metrics = _choose_metrics("Experiments", groups)
    first, *others = VARIANTS
    rows = [
        (row.metric, row.experiment, *row.cells(first), *(row.cells(variant)[2] for variant in others))
        for row in sorted(results_table(metrics), key=lambda row: row.metric != "Average")
    ]
    table(["Metric", "Mix", "Recall", "Precision", "F1", "F1 less A's", "F1¹", "F1²"], rows)
    documents = len(next(iter(metrics.values()))["test"]["documents"])
    legend = [
        ". ".join(f"{name}: {title}" for name, title in EXPERIMENTS.items()),
        f"F1¹: {VARIANTS[others[0]]}. F1²: {VARIANTS[others[1]]}",
        f"Predicted mentions, no singletons. Intervals are 95%, from a bootstrap over {documents:,} test documents",
    ]
    quiet("\n".join(f"{line}." for line in legend))


def _choose_metrics(label: str, groups: Sequence[Mapping[_Key, Run]]) -> dict[_Key, dict[str, Any]]:
    titles = [f"{len(group)} models, up to run {max(run.id for run in group.values())}" for group in groups]
    group = groups[st.selectbox(label, range(len(groups)), format_func=titles.__getitem__)]
    return {key: run.metrics for key, run in group.items()}


def _difference(row: Any) -> str:
    if row.difference is None:
        return ""
    return score(row.difference, *row.difference_interval or ()) + ("" if row.resolved else ", not resolved")
