"""A run's results, as the pairs and the mentions that every figure counts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from core.documents import Span
from core.evaluation.analysis.facets import FACETS, Link, slices_in, slices_of
from core.evaluation.analysis.scored import Scored
from core.evaluation.metrics.pair_metrics import PairCounts

# By the gold label and the predicted one.
PAIR_OUTCOMES = {(1, 1): "true positive", (0, 1): "false positive", (1, 0): "false negative", (0, 0): "true negative"}
# A mention in the wrong entity is both a wrong answer and a missing one.
_COUNTS = {
    "true positive": PairCounts(tp=1),
    "false positive": PairCounts(fp=1),
    "false negative": PairCounts(fn=1),
    "true negative": PairCounts(tn=1),
    "linked": PairCounts(tp=1),
    "wrong entity": PairCounts(fp=1, fn=1),
    "spurious": PairCounts(fp=1),
    "missed": PairCounts(fn=1),
}


@dataclass(frozen=True)
class Example:
    """A pair, as its mention and its anaphor, or else one or more mentions of chains."""

    scored: Scored
    spans: tuple[Span, ...]
    outcome: str
    probability: float | None = None
    slices: frozenset[str] = frozenset()
    note: str = ""

    @property
    def is_pair(self) -> bool:
        return self.outcome in PAIR_OUTCOMES.values()

    @property
    def counts(self) -> PairCounts:
        """Those of a whole chain, or of a type of chain error, are 0."""
        return _COUNTS.get(self.outcome) or PairCounts()

    @property
    def in_gold(self) -> bool:
        return bool(self.counts.tp or self.counts.fn)

    @property
    def is_predicted(self) -> bool:
        return bool(self.counts.tp or self.counts.fp)

    @property
    def is_error(self) -> bool:
        return bool(self.counts.fp or self.counts.fn)

    @property
    def surprise(self) -> float:
        """How far the probability is from the gold label; 0 without a probability."""
        return 0.0 if self.probability is None else abs(self.probability - self.in_gold)


@dataclass(frozen=True, eq=False)
class Results:
    name: str
    documents: tuple[Scored, ...]

    @cached_property
    def with_chains(self) -> list[Scored]:
        return [scored for scored in self.documents if scored.has_chains]

    @cached_property
    def pairs(self) -> list[Example]:
        return [example for scored in self.documents for example in _pair_examples(scored)]

    @cached_property
    def mentions(self) -> list[Example]:
        """Every span that is a gold or a predicted mention."""
        return [example for scored in self.with_chains for example in mention_examples(scored)]


def within(examples: Iterable[Example], names: Collection[str]) -> list[Example]:
    """Those in all of these slices."""
    return [example for example in examples if example.slices.issuperset(names)]


def slices_by_facet(examples: Iterable[Example]) -> dict[str, list[str]]:
    present = frozenset[str]().union(*{example.slices for example in examples})
    return {facet: names for facet in FACETS if (names := slices_in(facet, present))}


def on_common_ground(runs: Sequence[Results]) -> list[Results]:
    """The runs on the documents and pairs that all of them answered, against the first one's gold."""
    if len(runs) == 1:
        return list(runs)
    by_id = [{scored.key.id: scored for scored in run.documents} for run in runs]
    kept: list[list[Scored]] = [[] for _ in runs]
    for name in (name for name in by_id[0] if all(name in run for run in by_id)):
        versions = [run[name] for run in by_id]
        first, has_chains = versions[0], all(scored.chains is not None for scored in versions)
        asked = set.intersection(*({pair.spans for pair in scored.answers} for scored in versions))
        for documents, scored in zip(kept, versions, strict=True):
            answers = tuple(pair for pair in scored.answers if pair.spans in asked)
            documents.append(replace(first, answers=answers, chains=scored.chains if has_chains else None))
    return [Results(run.name, tuple(documents)) for run, documents in zip(runs, kept, strict=True)]


def mention_examples(scored: Scored) -> Iterator[Example]:
    """A mention's antecedent is the one before it in its gold chain or, if it is spurious, in its predicted chain."""
    gold, predicted = (
        {span: before for chain in chains for before, span in zip((None, *chain), chain, strict=False)}
        for chains in (scored.gold, scored.predicted)
    )
    for span, before in sorted((predicted | gold).items()):
        if span in gold and span in predicted:
            outcome = "linked" if span in scored.linked else "wrong entity"
        else:
            outcome = "missed" if span in gold else "spurious"
        yield Example(scored, (span,), outcome, slices=slices_of(scored, Link(before, span, (span,))))


def _pair_examples(scored: Scored) -> Iterator[Example]:
    gold = {pair.spans: pair.label for pair in scored.key.pairs}
    for answer in scored.answers:
        if (label := gold.get(answer.spans)) is not None:
            slices = slices_of(scored, Link(*answer.spans, answer.spans))
            yield Example(scored, answer.spans, PAIR_OUTCOMES[label, answer.label or 0], answer.probability, slices)
