"""The two papers' tables of results, from a project's runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from annotations.runs.chain_requests import experiment_sets
from annotations.runs.finished import Run, comparable_runs
from core.corpora.mixes import EXPERIMENTS
from core.evaluation.papers.review_tables import review_tables
from core.evaluation.papers.twitter_tables import genre_table, twitter_tables
from core.evaluation.tables import Table
from core.models.pairs.variants import VARIANTS
from webapp.components import address
from webapp.components.text import heading, notice, quiet, table

_Key = TypeVar("_Key")


def show_baselines(runs: Iterable[Run]) -> None:
    groups = comparable_runs(runs)
    if not groups:
        notice("The tables appear once two different models have been trained with the same data and settings.")
        return
    _show(review_tables(_choose_metrics("Comparison", groups), VARIANTS))


def show_experiments(runs: Iterable[Run]) -> None:
    groups = experiment_sets(runs)
    if not groups:
        notice("The table fills in as the runs finish. Queue them under New run, Experiments A to E.")
        return
    metrics = _choose_metrics("Experiments", groups)
    quiet(" ".join(f"{name}: {title}." for name, title in EXPERIMENTS.items()))
    _show([genre_table(metrics), *twitter_tables(metrics).values()])


def _show(tables: Iterable[Table]) -> None:
    for figures in tables:
        if figures.rows:
            heading(figures.title)
            table(figures.columns, figures.rows)
            quiet(figures.note)


def _choose_metrics(label: str, groups: Sequence[Mapping[_Key, Run]]) -> dict[_Key, dict[str, Any]]:
    titles = [f"{len(group)} models, up to run {max(run.id for run in group.values())}" for group in groups]
    by_first_run = {min(run.id for run in group.values()): group for group in groups}
    group = by_first_run[address.choose(label, address.slug(label), dict(zip(by_first_run, titles, strict=True)))]
    return {key: run.metrics for key, run in group.items()}
