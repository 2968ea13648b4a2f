"""Agreement between a project's annotators, and between each of them and gold. Blind and assisted labels stay apart."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Text, cast

from annotations.campaigns.rounds import list_rounds
from annotations.labelling.agreement_counts import CHAIN_METRICS, UNITS, Cell, Manner, compared_answers
from annotations.labelling.case import Case
from annotations.labelling.counting import Counts
from annotations.labelling.sibling_cases import judged_siblings, read_with_siblings
from annotations.labelling.summaries import read_tallies, summarised
from annotations.people.rights import Member
from annotations.storage.tables.labels import SummaryRow
from core.documents import Spans
from core.evaluation.metrics.agreement import Agreement, Kappa, Votes, agreement_from_counts
from core.evaluation.metrics.chain_metrics import Fractions
from core.evaluation.slices import SLICES

CELL_DOCUMENTS = 50
_FEW_DOCUMENTS = 10
_BY_MANNER = ("domain votes", "slice votes", "confusion", "compared", "chains")
_TOPICS = (*_BY_MANNER, "answers", "against gold")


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


class CellItem(NamedTuple):
    case: Case
    spans: Spans
    pair_id: int


class RoundAgreement(NamedTuple):
    id: int
    name: str
    report: AgreementReport


def agreement_report(member: Member, manner: Manner = "blind", round_id: int | None = None) -> AgreementReport:
    """Of one round, or else of the whole project."""
    member.require("adjudicator")
    return _report(read_tallies(member, *_TOPICS), manner, round_id)


def agreement_by_round(member: Member, manner: Manner = "blind") -> list[RoundAgreement]:
    """Oldest first."""
    member.require("adjudicator")
    tallies = read_tallies(member, *_TOPICS)
    return [RoundAgreement(r.id, r.name, _report(tallies, manner, r.id)) for r in list_rounds(member)]


def cell_items(member: Member, cell: Cell, round_id: int | None = None) -> list[CellItem]:
    """The pairs that a cell of a confusion table counts, in the first `CELL_DOCUMENTS` documents that have any."""
    member.require("adjudicator")
    key = ["confusion", *cell] if round_id is None else ["confusion", *cell, round_id]
    has_some = cast(SummaryRow.counts, Text).contains(json.dumps(key)[:-1] + ",", autoescape=True)
    ids = [key for (key,) in summarised(member, [SummaryRow.document_id], [has_some], limit=CELL_DOCUMENTS)]
    with member.reading("adjudicator") as session:
        return [
            CellItem(case, spans, stored.pair_ids[spans])
            for stored, case, siblings in read_with_siblings(session, [*ids, *judged_siblings(session, ids)])
            if case.id in ids
            for spans, other in compared_answers(case, siblings)
            if other == cell
        ]


def _report(everything: Mapping[str, Counts], manner: Manner, round_id: int | None) -> AgreementReport:
    tallies: dict[str, Counts] = {topic: Counter() for topic in everything}
    for topic, counts in everything.items():
        for (*key, its_round), count in counts.items():
            if round_id in (None, its_round) and (topic not in _BY_MANNER or key.pop(0) == manner):
                tallies[topic][tuple(key)] += count
    domains, slices = _votes(tallies["domain votes"]), _votes(tallies["slice votes"])
    compared = {name for (name,) in tallies["compared"]} | {name for cell in tallies["confusion"] for name in cell[:2]}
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
            answers[name, "assisted"],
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
