"""Agreement between a project's annotators, and between each of them and gold. Only blind labels count."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from annotations.labelling.counting import CHAIN_METRICS, UNITS, Counts
from annotations.labelling.summaries import read_tallies
from annotations.people.rights import Member
from core.evaluation.metrics.agreement import Agreement, Kappa, Votes, agreement_from_counts
from core.evaluation.metrics.chain_metrics import Fractions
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
    """`f1_scores` are of mention boundaries, MUC, B³, CEAFe and LEA, on the documents whose chains both finished."""

    annotators: tuple[str, str]
    documents: int
    f1_scores: list[float | None]

    @property
    def warning(self) -> str | None:
        return f"Under {_FEW_DOCUMENTS} documents: unreliable." if self.documents < _FEW_DOCUMENTS else None


@dataclass(frozen=True)
class AgreementReport:
    """Only `overall` has the pairs of annotators."""

    overall: Agreement
    annotators: list[AnnotatorSummary]
    domains: dict[str, Agreement]
    slices: dict[str, Agreement]
    chains: list[ChainAgreement]


def agreement_report(member: Member) -> AgreementReport:
    member.require("adjudicator")
    tallies = read_tallies(member, "domain votes", "slice votes", "confusion", "answers", "against gold", "chains")
    domains, slices = _votes(tallies["domain votes"]), _votes(tallies["slice votes"])
    compared = [name for name, kind in tallies["answers"] if kind == "compared"]
    overall = agreement_from_counts(slices["all"], tallies["confusion"], compared)
    return AgreementReport(
        overall,
        _annotators(tallies, overall),
        {domain: agreement_from_counts(domains[domain]) for domain in sorted(domains)},
        {subset.title: agreement_from_counts(slices[name]) for name, subset in SLICES.items()},
        _chains(tallies["chains"]),
    )


def _votes(counts: Counts) -> defaultdict[str, list[Votes]]:
    groups = defaultdict(list)
    for (group, yes, no), items in counts.items():
        groups[group].append((Counter(yes=yes, no=no), items))
    return groups


def _annotators(tallies: Mapping[str, Counts], overall: Agreement) -> list[AnnotatorSummary]:
    answers = tallies["answers"]
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for (name, table, said, gold), count in tallies["against gold"].items():
        tables[name, table][said, gold] = count
    for (first, second), kappa in overall.pairs.items():
        if kappa.confusion:
            tables[first, "others"].update(kappa.confusion)
            tables[second, "others"].update({cell[::-1]: count for cell, count in kappa.confusion.items()})
    return [
        AnnotatorSummary(
            name,
            answers[name, "blind"],
            answers[name, "unsure"],
            answers[name, "hinted"],
            *(Kappa(tables[name, table]) for table in ("others", "gold", "checks")),
        )
        for name in sorted({name for name, _ in answers})
    ]


def _chains(counts: Counts) -> list[ChainAgreement]:
    def f1(*key: str) -> float | None:
        return Fractions(*(counts[*key, part] / UNITS for part in range(4))).f1

    return [
        ChainAgreement((first, second), documents, [f1(first, second, metric) for metric in CHAIN_METRICS])
        for (first, second, *what), documents in sorted(counts.items())
        if what == ["documents"]
    ]
