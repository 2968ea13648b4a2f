"""What one document adds to the figures of agreement. The last part of every key is its round.

Two labels are compared as "blind" if neither person had a model's help, and otherwise as "assisted". What threads with
the same first posts share is counted in the first of them that has it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import combinations
from typing import Any, Literal, NamedTuple

from annotations.labelling.case import Case
from core.documents import Judgement, Span, Spans
from core.evaluation.metrics.chain_metrics import count_chains
from core.evaluation.slices import SLICES
from core.labels.labelling import Labelling

Counted = tuple[tuple[Any, ...], int]
Manner = Literal["blind", "assisted"]

CHAIN_METRICS = ("mentions", "muc", "bcub", "ceafe", "lea")
# The chain metrics' fractions are counted in this many parts of one.
UNITS = 2**30


class Sibling(NamedTuple):
    """A thread whose text is the same up to `end`."""

    case: Case
    end: int


class Cell(NamedTuple):
    """A cell of a confusion table: two annotators in name order, and what each said."""

    manner: Manner
    first: str
    second: str
    first_said: str
    second_said: str


def count_agreement(case: Case, round_id: int | None, siblings: Sequence[Sibling]) -> Iterator[Counted]:
    for name, labelling in case.labellings.items():
        yield ("work", name, "pairs"), len(labelling.answers)
    if case.labellings:
        cells = ((("confusion", *cell), 1) for _, cell in compared_answers(case, siblings))
        for key, count in (*_answers(case), *cells, *_votes(case, siblings), *_chains(case, siblings)):
            yield (*key, round_id), count


def compared_answers(case: Case, siblings: Sequence[Sibling]) -> Iterator[tuple[Spans, Cell]]:
    for spans in case.gold.pairs:
        earlier = [_sure(sibling.case, spans) for sibling in _sharing(siblings, spans) if sibling.case.id < case.id]
        for first, second in combinations(_sure(case, spans).values(), 2):
            names = first.annotator, second.annotator
            if not any(answers.keys() >= set(names) for answers in earlier):
                yield spans, Cell(_manner(first, second), *names, first.answer, second.answer)


def _manner(*labels: Judgement | Labelling) -> Manner:
    return "assisted" if any(label.hinted for label in labels) else "blind"


def _sure(case: Case, spans: Spans) -> Mapping[str, Judgement]:
    """In name order, without check items."""
    answers = case.gold.pairs[spans].answers if spans in case.gold.pairs else {}
    return {name: said for name, said in answers.items() if said.answer != "unsure"}


def _sharing(siblings: Sequence[Sibling], spans: Spans) -> Iterator[Sibling]:
    return (sibling for sibling in siblings if max(span.end for span in spans) <= sibling.end)


def _answers(case: Case) -> Iterator[Counted]:
    for name, labelling in case.labellings.items():
        yield ("answers", name, "complete"), int(labelling.complete)
        for spans, said in labelling.answers.items():
            kind = "unsure" if said.answer == "unsure" else _manner(said)
            state = case.gold.pairs[spans]
            yield ("answers", name, kind), 1
            if kind != "unsure" and not said.check:
                yield ("compared", kind, name), 1
            if kind == "blind" and state.label is not None and (said.check or state.status != "unanimous"):
                table = "checks" if said.check else "gold"
                yield ("against gold", name, table, said.answer, "yes" if state.label else "no"), 1


def _votes(case: Case, siblings: Sequence[Sibling]) -> Iterator[Counted]:
    document = case.document
    for spans in case.gold.pairs:
        answers = _sure(case, spans)
        elsewhere = ((sibling.case.id, _sure(sibling.case, spans).keys()) for sibling in _sharing(siblings, spans))
        if any(names > answers.keys() or (names == answers.keys() and key < case.id) for key, names in elsewhere):
            continue
        groups = {"blind": [said.answer for said in answers.values() if not said.hinted]}
        if len(groups["blind"]) < len(answers):
            groups["assisted"] = [said.answer for said in answers.values()]
        for manner, labels in groups.items():
            votes = labels.count("yes"), labels.count("no")
            yield ("domain votes", manner, document.domain_name, *votes), int(bool(labels))
            for name, subset in SLICES.items() if len(labels) > 1 else ():
                yield ("slice votes", manner, name, *votes), int(subset.holds(document, *spans))


def _chains(case: Case, siblings: Sequence[Sibling]) -> Iterator[Counted]:
    """Each F1 is the same whichever of two annotators is taken as the key."""
    for names in combinations(case.gold.versions, 2):
        earlier = (s.end for s in siblings if s.case.id < case.id and s.case.gold.versions.keys() >= set(names))
        start = max(earlier, default=0)
        labellings = [case.labellings[name] for name in names]
        counts = count_chains(*(_chains_after(labelling, start) for labelling in labellings))
        key = ("chains", _manner(*labellings), *names)
        yield (*key, "documents"), 1
        for metric in CHAIN_METRICS:
            for part, value in enumerate(astuple(getattr(counts, metric))):
                yield (*key, metric, part), round(value * UNITS)


def _chains_after(labelling: Labelling, start: int) -> list[tuple[Span, ...]]:
    """A chain that goes on past `start` keeps its first mention, so that the link back to it still counts."""
    chains = []
    for chain in labelling.chains:
        if later := tuple(span for span in chain.mentions if span.end > start):
            chains.append(later if len(later) == len(chain.mentions) else (chain.mentions[0], *later))
    return chains
