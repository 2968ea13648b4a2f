"""Chain errors by type, each with the CoNLL points that repairing it alone would gain.

A repair takes a document's predicted chains, and gives the repaired chains and the mentions of each error it met.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from core.documents import Span
from core.evaluation.analysis.results import Example, Results
from core.evaluation.analysis.scored import Entities, Scored
from core.evaluation.metrics.chain_metrics import count_chains
from core.evaluation.resampling import Floats, counting, interval, ratio, resample
from core.evaluation.tables import INTERVALS, Cell, Table, count
from core.text.lexicon import pronoun_person

CONLL_METRICS = ("muc", "bcub", "ceafe")

_Chains = Sequence[Sequence[Span]]
_Repaired = tuple[_Chains, _Chains]
_WORD = re.compile(r"(?<!['’])\b\w+")
_AFTER_THE_HEAD = re.compile(r"[,(]|\s(?:of|in|on|at|to|by|for|from|with|that|which|who|i|we|you|they)\s", re.I)


class _Truth(NamedTuple):
    """`near` maps each wrong span to its gold one. `entity` knows both, so that a wrong span is only one error."""

    gold: Entities
    near: dict[Span, Span]
    entity: dict[Span, int]


def _wrong_spans(chains: _Chains, truth: _Truth) -> _Repaired:
    return [[truth.near.get(span, span) for span in chain] for chain in chains], list(truth.near.items())


def _extra_mentions(chains: _Chains, truth: _Truth) -> _Repaired:
    kept = [[span for span in chain if span in truth.entity] or chain for chain in chains]
    return kept, [[span] for chain, rest in zip(chains, kept, strict=True) for span in chain if span not in rest]


def _extra_entities(chains: _Chains, truth: _Truth) -> _Repaired:
    extra = [chain for chain in chains if truth.entity.keys().isdisjoint(chain)]
    return [chain for chain in chains if chain not in extra], extra


def _conflated(chains: _Chains, truth: _Truth) -> _Repaired:
    """Spurious mentions stay with the largest part."""
    repaired: list[Sequence[Span]] = []
    errors = []
    for chain in chains:
        entities = Counter(truth.entity[span] for span in chain if span in truth.entity)
        largest = max(entities, key=entities.__getitem__, default=-1)
        repaired += ([s for s in chain if truth.entity.get(s, largest) == entity] for entity in entities or [largest])
        if len(entities) > 1:
            errors.append(chain)
    return repaired, errors


def _divided(chains: _Chains, truth: _Truth) -> _Repaired:
    homes = _homes(chains, truth)
    repaired: list[list[Span]] = [[] for _ in chains]
    divided = set()
    for number, chain in enumerate(chains):
        for span in chain:
            home = homes[truth.entity[span]] if span in truth.entity else number
            repaired[home].append(span)
            if home != number:
                divided.add(truth.entity[span])
    return list(filter(None, repaired)), [truth.gold[entity] for entity in sorted(divided)]


def _missing_mentions(chains: _Chains, truth: _Truth) -> _Repaired:
    predicted = {truth.near.get(span, span) for chain in chains for span in chain}
    repaired, errors = list(map(list, chains)), []
    for entity, home in sorted(_homes(chains, truth).items()):
        missing = [span for span in truth.gold[entity] if span not in predicted]
        repaired[home] += missing
        errors += [[span] for span in missing]
    return repaired, errors


def _missing_entities(chains: _Chains, truth: _Truth) -> _Repaired:
    homes = _homes(chains, truth)
    missing = [chain for entity, chain in enumerate(truth.gold) if entity not in homes]
    return [*chains, *missing], missing


# Applied in this order, they turn any response into the key.
_REPAIRS: dict[str, Callable[[_Chains, _Truth], _Repaired]] = {
    "wrong span": _wrong_spans,
    "extra mention": _extra_mentions,
    "extra entity": _extra_entities,
    "conflated entities": _conflated,
    "divided entity": _divided,
    "missing mention": _missing_mentions,
    "missing entity": _missing_entities,
}


def chain_errors(run: Results, scale: int) -> dict[str, Cell]:
    """Each type's gain in the CoNLL score, times `scale`, with its errors as the examples."""
    documents = run.with_chains
    truths = [_truth(scored) for scored in documents]
    counts = conll_counts(documents)
    before = conll_of(resample(counts))
    gains = {}
    for name, repair in _REPAIRS.items():
        repaired = [repair(scored.predicted, truth) for scored, truth in zip(documents, truths, strict=True)]
        errors = [
            Example(scored, tuple(spans), name)
            for scored, (_, met) in zip(documents, repaired, strict=True)
            for spans in met
        ]
        after = conll_counts(documents, [chains for chains, _ in repaired])
        gain = interval(scale * (conll_of(resample(after)) - before), counting(after - counts))
        gains[name] = Cell(*gain, errors, digits=1)
    return gains


def error_table(run: Results) -> Table:
    """The largest gain first."""
    gains = sorted(chain_errors(run, scale=100).items(), key=lambda item: -float(item[1].value or 0))
    rows = [[Cell(name.capitalize()), count(gain.examples), gain] for name, gain in gains]
    note = f"Each type is repaired alone, so the gains do not add up. {INTERVALS}"
    return Table("Chain errors", ["Type of error", "Errors", "CoNLL points gained by fixing it"], rows, note)


def conll_counts(documents: Sequence[Scored], responses: Iterable[_Chains] | None = None) -> Floats:
    """[documents, 12]: the four counts of MUC, B³ and CEAFe, for the predicted chains or for these others."""
    responses = (scored.predicted for scored in documents) if responses is None else responses
    counts = (
        count_chains(s.gold, chains, singletons=s.singletons) for s, chains in zip(documents, responses, strict=True)
    )
    return np.array([[astuple(getattr(each, name)) for name in CONLL_METRICS] for each in counts], float).reshape(
        -1, 12
    )


def metric_scores(totals: Floats) -> Floats:
    """Turns the last axis, a metric's four counts, into its recall, precision and F1.

    F1 is undefined as in the chain metrics: only where neither side has anything to count.
    """
    recalled, in_key, precise, in_response = np.moveaxis(totals, -1, 0)
    recall, precision = ratio(recalled, in_key), ratio(precise, in_response)
    f1 = np.nan_to_num(ratio(2 * recall * precision, recall + precision))
    return np.stack([recall, precision, np.where(in_key + in_response > 0, f1, np.nan)], axis=-1)


def metric_f1s(totals: Floats) -> Floats:
    """Turns [..., 12] into [..., 3]."""
    return metric_scores(totals.reshape(*totals.shape[:-1], 3, 4))[..., 2]


def conll_of(totals: Floats) -> Floats:
    return metric_f1s(totals).mean(axis=-1)


def _homes(chains: _Chains, truth: _Truth) -> dict[int, int]:
    """For each entity that was found at all, the chain with most of it, and of those the shortest."""
    held: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for number, chain in enumerate(chains):
        for span in truth.entity.keys() & chain:
            held[truth.entity[span]][number] += 1
    return {entity: min((-size, len(chains[n]), n) for n, size in sizes.items())[2] for entity, sizes in held.items()}


def _truth(scored: Scored) -> _Truth:
    text, predicted = scored.key.text, {span for chain in scored.predicted for span in chain}
    missed = scored.gold_entity.keys() - predicted
    candidates = sorted(
        (-_overlap(span, gold), span, gold)
        for span in predicted - scored.gold_entity.keys()
        for gold in missed
        if span.overlaps(gold) and _is_same_mention(text, span, gold)
    )
    near: dict[Span, Span] = {}
    for _, span, gold in candidates:
        if span not in near and gold in missed:
            near[span] = gold
            missed.remove(gold)
    return _Truth(
        scored.gold, near, scored.gold_entity | {span: scored.gold_entity[gold] for span, gold in near.items()}
    )


def _overlap(first: Span, second: Span) -> float:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared / (max(first.end, second.end) - min(first.start, second.start))


def _is_same_mention(text: str, first: Span, second: Span) -> bool:
    """They have one head word, or share over half their length. "Its" is never a short "its lid"."""
    if _head(text, first) == _head(text, second):
        return True
    return _overlap(first, second) > 0.5 and not any(pronoun_person(span.of(text)) for span in (first, second))


def _head(text: str, span: Span) -> int:
    """Where the last word before any later modifier starts. It takes no parse, so files and runs score alike."""
    modifier = _AFTER_THE_HEAD.search(text, *span)
    words = list(_WORD.finditer(text, span.start, modifier.start() if modifier else span.end))
    return words[-1].start() if words else span.start
