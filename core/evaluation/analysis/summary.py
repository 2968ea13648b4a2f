"""A whole analysis, for the report and for the command."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.evaluation.analysis import properties, thresholds
from core.evaluation.analysis.chain_errors import chain_errors, error_table
from core.evaluation.analysis.comparison import change_table, score_table
from core.evaluation.analysis.results import Example, Results, slices_by_facet, within
from core.evaluation.analysis.slice_scores import SliceScore, slice_table, weak_slices
from core.evaluation.tables import Cell, Table

Saved = Mapping[str, Sequence[str]]


def table_5(runs: Sequence[Results]) -> list[Table]:
    return [properties.mention_table(runs), properties.length_table(runs), properties.chain_table(runs)]


def changes(first: Results, second: Results, saved: Saved) -> list[Table]:
    both = (("Pairs", first.pairs, second.pairs), ("Mentions", first.mentions, second.mentions))
    return [change_table(f"{unit} fixed and broken", before, after, saved) for unit, before, after in both if before]


def all_tables(runs: Sequence[Results], saved: Saved) -> list[Table]:
    """For runs on common ground."""
    tables = [score_table(runs)]
    if len(runs) == 2:
        tables += changes(runs[0], runs[1], saved)
    if runs[0].with_chains:
        tables += table_5(runs)
    for run in runs:
        tables += (t if len(runs) == 1 else replace(t, title=f"{run.name}: {t.title}") for t in _of_one_run(run, saved))
    return tables


def to_record(run: Results) -> dict[str, Any]:
    """What `corefdesk errors --json` prints. A part that the files do not allow is None."""
    parsed = all(scored.parse is not None for scored in run.documents)
    names = dict.fromkeys([*properties.MENTION_SLICES, *_slice_names(run.mentions)])
    counted = {name: properties.measured(within(run.mentions, [name])) for name in names}
    record: dict[str, Any] = {
        "documents": len(run.documents),
        "slices": {
            name: {
                measure: len(mentions) if run.with_chains and (parsed or name != properties.VERBS) else None
                for measure, mentions in measures.items()
            }
            for name, measures in counted.items()
        },
        "pair_slices": {name: _pair_record(within(run.pairs, [name])) for name in _slice_names(run.pairs)},
    }
    if not run.with_chains:
        return record | dict.fromkeys(("mention_length", "chains", "chain_errors"))
    lengths = properties.mention_lengths(run).items()
    return record | {
        "mention_length": {name: _figure(cell) | ({"p": p} if "_less_" in name else {}) for name, (cell, p) in lengths},
        "chains": {name: len(chains) for name, chains in properties.chain_groups(run).items()},
        "chain_errors": {name.replace(" ", "_"): _figure(gain) for name, gain in chain_errors(run, scale=1).items()},
    }


def _of_one_run(run: Results, saved: Saved) -> Iterator[Table]:
    if run.with_chains:
        yield error_table(run)
    for unit, examples in (("mentions", run.mentions), ("pairs", run.pairs)):
        if examples:
            yield weak_slices(f"Weak slices of {unit}", examples, saved)
            yield slice_table(f"Slices of {unit}", examples, saved)
    if thresholds.with_probability(run):
        yield replace(thresholds.calibration_table(run), title="Calibration")


def _slice_names(examples: Sequence[Example]) -> list[str]:
    return [name for names in slices_by_facet(examples).values() for name in names] if examples else []


def _pair_record(pairs: list[Example]) -> dict[str, Any]:
    size, gold, *scores = SliceScore("", pairs).cells
    named = zip(("precision", "recall", "f1"), scores, strict=True)
    return {"n": size.value, "gold": gold.value} | {name: _figure(cell) for name, cell in named}


def _figure(cell: Cell) -> dict[str, Any]:
    return {"n": len(cell.examples), "value": cell.value, "low": cell.low, "high": cell.high}
