"""Runs on common ground: their scores, whether they differ, and what one fixed and broke."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from core.evaluation.analysis.chain_errors import CONLL_METRICS, conll_counts, conll_of, metric_f1s
from core.evaluation.analysis.results import Example, Results
from core.evaluation.analysis.slice_scores import every_slice, f1_of, hits_and_errors
from core.evaluation.metrics.chain_metrics import TITLES
from core.evaluation.resampling import Floats, Statistic, counting, interval, randomisation_test, resample
from core.evaluation.tables import INTERVALS, Cell, Table, count, p_value

_CHANGES = ("Fixed", "Broke", "Wrong in both")


class _Measure(NamedTuple):
    title: str
    counts: Floats  # [documents, counts]
    statistic: Statistic
    examples: Sequence[Example]


def score_table(runs: Sequence[Results]) -> Table:
    """With two runs, also the second's score less the first's, and a paired test of that."""
    rows = []
    for scores in zip(*map(_scores, runs), strict=True):
        drawn = [score.statistic(resample(score.counts)) for score in scores]
        cells = [
            Cell(*interval(draws, counting(score.counts)), score.examples)
            for draws, score in zip(drawn, scores, strict=True)
        ]
        if len(runs) == 2:
            p = randomisation_test(scores[0].counts, scores[1].counts, scores[0].statistic)
            cells += [
                Cell(*interval(drawn[1] - drawn[0], counting(scores[1].counts - scores[0].counts)), sign="+"),
                p_value(p),
            ]
        rows.append([Cell(scores[0].title), Cell(len(scores[0].counts)), *cells])
    columns, note = ["Score", "Documents", *(run.name for run in runs)], INTERVALS
    if len(runs) == 2:
        columns += ["Difference", "p"]
        note += (
            " The difference is the second run's score minus the first's. It is significant where p is under 0.05 "
            "(a two-sided paired randomisation test over documents)."
        )
    return Table("Scores", columns, rows, note)


def change_table(
    title: str, before: Sequence[Example], after: Sequence[Example], saved: Mapping[str, Sequence[str]]
) -> Table:
    """By slice, for two runs' pairs or mentions. A spurious mention that one run does not have is right in that run."""
    first, second = ({(e.scored.key.id, e.spans): e for e in side} for side in (before, after))
    changes, kinds = [], {}
    for at, example in (first | second).items():
        wrong = [at in side and side[at].is_error for side in (first, second)]
        if any(wrong):
            outcomes = [side[at].outcome if at in side else "not predicted" for side in (first, second)]
            changes.append(change := replace(example, note=f"first run: {outcomes[0]}; second run: {outcomes[1]}"))
            kinds[id(change)] = _CHANGES[2 if all(wrong) else wrong.index(True)]
    rows = [
        [Cell(subset.title), *(count(e for e in subset.examples if kinds[id(e)] == kind) for kind in _CHANGES)]
        for subset in every_slice(changes, saved)
    ]
    return Table(title, ["Slice", *_CHANGES], rows, "Fixed: wrong in the first run and right in the second.")


def _scores(run: Results) -> Iterator[_Measure]:
    if run.pairs:
        documents = list(dict.fromkeys(pair.scored for pair in run.pairs))
        counted = [pair for pair in run.pairs if not pair.counts.tn]
        yield _Measure(f"F1 on {len(run.pairs):,} pairs", hits_and_errors(run.pairs, documents), f1_of, counted)
    if run.with_chains:
        counts = conll_counts(run.with_chains)
        for index, name in enumerate(CONLL_METRICS):
            yield _Measure(f"{TITLES[name]} F1", counts, partial(_metric, index), run.mentions)
        yield _Measure("CoNLL", counts, conll_of, run.mentions)


def _metric(index: int, totals: Floats) -> Floats:
    return metric_f1s(totals)[..., index]
