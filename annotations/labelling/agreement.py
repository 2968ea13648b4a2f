"""Agreement between a project's annotators, and between each of them and gold. Only blind labels count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from annotations.documents import Spans
from annotations.labelling.adjudication import Case
from annotations.labelling.gold import finished_chains
from core.documents import Document, Judgement
from core.evaluation.agreement import Agreement, Kappa, Rating, measure_agreement
from core.evaluation.chain_metrics import ChainCounts, count_chains
from core.evaluation.slices import SLICES

_FEW_DOCUMENTS = 10


@dataclass(frozen=True)
class AnnotatorSummary:
    """`with_gold` compares with labels that were imported or adjudicated: other gold is the annotators' own word."""

    name: str
    blind: int
    unsure: int
    hinted: int
    with_others: Kappa
    with_gold: Kappa
    on_checks: Kappa


@dataclass(frozen=True)
class ChainAgreement:
    annotators: tuple[str, str]
    documents: int
    counts: ChainCounts

    @property
    def f1_scores(self) -> list[float | None]:
        """Mention boundaries, MUC, B³, CEAFe and LEA."""
        counts = self.counts
        return [metric.f1 for metric in (counts.mentions, counts.muc, counts.bcub, counts.ceafe, counts.lea)]

    @property
    def warning(self) -> str | None:
        return f"Under {_FEW_DOCUMENTS} documents: unreliable." if self.documents < _FEW_DOCUMENTS else None


def pair_agreement(cases: Iterable[Case], slice_name: str = "all") -> Agreement:
    holds = SLICES[slice_name].holds
    return measure_agreement(
        Rating((case.id, answer.mention, answer.anaphor), answer.annotator, answer.answer)
        for case in cases
        for answer in _comparable(case.document)
        if holds(case.document, answer.mention, answer.anaphor)
    )


def by_domain(cases: Iterable[Case]) -> dict[str, Agreement]:
    domains = defaultdict(list)
    for case in cases:
        domains[case.document.domain_name].append(case)
    return {domain: pair_agreement(domains[domain]) for domain in sorted(domains)}


def by_slice(cases: Sequence[Case]) -> dict[str, Agreement]:
    return {subset.title: pair_agreement(cases, name) for name, subset in SLICES.items()}


def by_annotator(cases: Sequence[Case], agreement: Agreement) -> list[AnnotatorSummary]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for case in cases:
        for answer in _latest(case.document):
            kind = "unsure" if answer.answer == "unsure" else "hinted" if answer.hinted else "blind"
            counts[answer.annotator][kind] += 1
            state = case.gold.pairs[answer.mention, answer.anaphor]
            if kind == "blind" and state.label is not None and (answer.check or state.status != "unanimous"):
                tables[answer.annotator, "checks" if answer.check else "gold"][
                    answer.answer, "yes" if state.label else "no"
                ] += 1
    for (first, second), kappa in agreement.pairs.items():
        tables[first, "others"].update(kappa.confusion)
        tables[second, "others"].update({cell[::-1]: count for cell, count in kappa.confusion.items()})
    return [
        AnnotatorSummary(
            name,
            own["blind"],
            own["unsure"],
            own["hinted"],
            *(Kappa(tables[name, t]) for t in ("others", "gold", "checks")),
        )
        for name, own in sorted(counts.items())
    ]


def chain_agreement(cases: Iterable[Case]) -> list[ChainAgreement]:
    """On the documents whose chains both finished. Each F1 is the same whichever of the two is taken as the key."""
    shared: dict[tuple[str, str], list[ChainCounts]] = defaultdict(list)
    for case in cases:
        edits = [edit for edit in case.document.chain_judgements if not edit.check]
        hinted = {edit.annotator for edit in edits if edit.hinted}
        hinted |= {answer.annotator for answer in case.document.judgements if answer.hinted}
        versions = finished_chains(edit for edit in edits if edit.annotator not in hinted)
        for first, second in combinations(sorted(versions), 2):
            key, response = ([chain.mentions for chain in versions[name]] for name in (first, second))
            shared[first, second].append(count_chains(key, response))
    return [ChainAgreement(pair, len(shared[pair]), sum(shared[pair], ChainCounts())) for pair in sorted(shared)]


def _latest(document: Document) -> Iterable[Judgement]:
    """Each annotator's latest answer to each pair. A hint once seen cannot be unseen, so it marks later answers too."""
    latest: dict[tuple[str, Spans], Judgement] = {}
    for answer in document.judgements:
        key = answer.annotator, (answer.mention, answer.anaphor)
        latest[key] = replace(answer, hinted=True) if key in latest and latest[key].hinted else answer
    return latest.values()


def _comparable(document: Document) -> Iterator[Judgement]:
    return (answer for answer in _latest(document) if not (answer.hinted or answer.check or answer.answer == "unsure"))
