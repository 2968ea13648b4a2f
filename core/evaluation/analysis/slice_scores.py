"""Scores by slice, and which slices are significantly worse than the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.evaluation.analysis.facets import title_of
from core.evaluation.analysis.results import Example, slices_by_facet, within
from core.evaluation.analysis.scored import Scored
from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.resampling import Floats, counting, holm, interval, ratio, resample
from core.evaluation.significance import intervals
from core.evaluation.tables import INTERVALS, Cell, Table, count, p_value

_LEVEL = 0.05
_LEAST_DOCUMENTS = 5
_MENTION_TITLES = {"all": "All mentions", "not_pronoun": "Other mentions"}


@dataclass(frozen=True)
class SliceScore:
    title: str
    examples: list[Example]

    @cached_property
    def cells(self) -> list[Cell]:
        """Its size, how many are gold, and precision, recall and F1, pooled over domains."""
        by_document: defaultdict[Scored, PairCounts] = defaultdict(PairCounts)
        for example in self.examples:
            by_document[example.scored] += example.counts
        scores = intervals({"": list(by_document.values())})
        gold = [example for example in self.examples if example.in_gold]
        predicted = [example for example in self.examples if example.is_predicted]
        behind = {"precision": predicted, "recall": gold, "f1": [e for e in self.examples if not e.counts.tn]}
        return [
            count(self.examples),
            count(gold),
            *(Cell(*scores[name], counted) for name, counted in behind.items()),
        ]


def slice_title(names: Sequence[str], of_pairs: bool) -> str:
    """Of the combination of these slices."""
    titles = {} if of_pairs else _MENTION_TITLES
    narrowing = [name for name in dict.fromkeys(names) if name != "all"] or ["all"]
    return " + ".join(titles.get(name) or title_of(name) for name in narrowing)


def slice_columns(of_pairs: bool) -> list[str]:
    return ["Slice", *(("Pairs", "Yes") if of_pairs else ("Mentions", "Gold")), "Precision", "Recall", "F1"]


def every_slice(examples: Sequence[Example], saved: Mapping[str, Sequence[str]]) -> list[SliceScore]:
    """Those that have examples: every facet's, then the saved combinations."""
    of_pairs = any(example.is_pair for example in examples)
    names = [name for of_facet in slices_by_facet(examples).values() for name in of_facet]
    wanted = [*((slice_title([name], of_pairs), [name]) for name in names), *saved.items()]
    return [SliceScore(title, inside) for title, parts in wanted if (inside := within(examples, parts))]


def slice_table(title: str, examples: Sequence[Example], saved: Mapping[str, Sequence[str]]) -> Table:
    rows = [[Cell(subset.title), *subset.cells] for subset in every_slice(examples, saved)]
    return Table(title, slice_columns(any(example.is_pair for example in examples)), rows, INTERVALS)


def weak_slices(title: str, examples: Sequence[Example], saved: Mapping[str, Sequence[str]]) -> Table:
    """The slices whose F1 is significantly below that of the remaining examples, surest first."""
    documents = list(dict.fromkeys(example.scored for example in examples))
    whole = hits_and_errors(examples, documents)
    distinct: dict[tuple[int, ...], SliceScore] = {}
    for subset in every_slice(examples, saved):
        distinct.setdefault(tuple(map(id, subset.examples)), subset)
    tried = []
    for subset in distinct.values():
        inside = hits_and_errors(subset.examples, documents)
        if min(counting(inside), counting(whole - inside)) >= _LEAST_DOCUMENTS:
            tried.append((subset, *_against_the_rest(inside, whole - inside)))
    adjusted = holm([p for _, _, p in tried])
    rows = [
        [Cell(subset.title), subset.cells[0], subset.cells[-1], gap, p_value(p)]
        for p, (subset, gap, _) in sorted(zip(adjusted, tried, strict=True), key=lambda row: row[0])
        if p <= _LEVEL
    ]
    columns = ["Worse than the rest", "n", "F1", "Difference from the rest", "Corrected p"]
    return Table(title, columns, rows, _weak_note(len(rows), len(tried)))


def _weak_note(weak: int, tried: int) -> str:
    condition = f"A slice is tested if it and the rest each count in {_LEAST_DOCUMENTS} or more documents."
    if not tried:
        return f"There are too few documents to tell whether any slice is weak. {condition}"
    if tried == 1:
        finding = f"The one slice tested is {'' if weak else 'not '}"
    else:
        finding = f"{weak or 'None'} of the {tried} slices tested {'are' if weak > 1 else 'is'} "
    return f"{finding}worse than the rest at the {_LEVEL:.0%} level, after Holm's correction. {condition}"


def hits_and_errors(examples: Iterable[Example], documents: Sequence[Scored]) -> Floats:
    """[documents, 2]: true positives, and false positives plus false negatives. F1 depends on nothing else."""
    rows, totals = {scored: row for row, scored in enumerate(documents)}, np.zeros((len(documents), 2))
    for example in examples:
        totals[rows[example.scored], 0] += example.counts.tp
        totals[rows[example.scored], 1] += example.counts.fp + example.counts.fn
    return totals


def f1_of(totals: Floats) -> Floats:
    return ratio(2 * totals[..., 0], 2 * totals[..., 0] + totals[..., 1])


def _against_the_rest(inside: Floats, rest: Floats) -> tuple[Cell, float]:
    """The gap in F1 and its one-sided p, which is the larger of two.

    Fisher's test is exact for few examples, but takes a document's errors to be independent. A t test on the
    bootstrap's standard error allows for documents, but sees no spread in a small slice that is always wrong.
    """
    from scipy.special import stdtr  # It takes longer to import than a corpus takes to score.

    gaps = f1_of(resample(inside)) - f1_of(resample(rest))
    exact = fisher_less(*map(int, (*inside.sum(axis=0), *rest.sum(axis=0))))
    freedom = min(counting(inside), counting(rest)) - 1
    by_document = stdtr(freedom, gaps[0] / max(np.nanstd(gaps[1:]), 1e-12))
    return Cell(*interval(gaps, freedom + 1)), float(max(exact, by_document))


def fisher_less(hits: int, errors: int, other_hits: int, other_errors: int) -> float:
    """Fisher's one-sided p. scipy.stats has it, but takes two seconds to import, which the Errors page would wait."""
    from scipy.special import gammaln

    def ways(of: int, taken: Floats) -> Floats:
        return gammaln(of + 1) - gammaln(taken + 1) - gammaln(of - taken + 1)

    drawn, all_hits, all_errors = hits + errors, hits + other_hits, errors + other_errors
    fewer = np.arange(max(0, drawn - all_errors), hits + 1, dtype=float)
    chances = ways(all_hits, fewer) + ways(all_errors, drawn - fewer) - ways(all_hits + all_errors, np.array(drawn))
    return min(1.0, float(np.exp(chances).sum()))
