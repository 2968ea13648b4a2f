"""What a release's data card says about the day on which it was frozen. None of it names a person."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

from sqlmodel import col

from annotations.campaigns.campaign import read_campaign
from annotations.campaigns.rounds import list_rounds
from annotations.labelling.agreement import AgreementReport, agreement_report
from annotations.labelling.gold_counts import assisted_gold
from annotations.labelling.held_back import held_back
from annotations.labelling.summaries import summarised
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow

_CHAIN_MEASURES = ("mention boundaries", "MUC", "B³", "CEAFe", "LEA")


def facts_today(member: Member) -> dict[str, Any]:
    campaign = read_campaign(member)
    rounds = [
        {"documents": r.documents, "people": len(r.people), "overlap": r.overlap, "guidelines": r.guidelines_version}
        for r in list_rounds(member)
    ]
    return {
        "kinds": campaign.kinds,
        "needs_review": campaign.needs_review,
        "guidelines_version": campaign.guidelines_version,
        "held_back": sum(held.documents for held in held_back(member)),
        "rounds": rounds,
        "agreement": _agreement(agreement_report(member)),
    }


def origins(member: Member) -> Callable[[str], str]:
    """Tells by a document's name whether its gold is "assisted", "imported" or "blind"."""
    assisted = assisted_gold(member)
    imported = {name for (name,) in summarised(member, [DocumentRow.name], [col(DocumentRow.came_labelled).is_(True)])}

    def origin(name: str) -> str:
        if name in assisted:
            return "assisted"
        return "imported" if name in imported else "blind"

    return origin


def _agreement(report: AgreementReport) -> list[dict[str, Any]]:
    """`on` counts pairs for the first two, and for chains each document once for every two people who finished it."""
    figures: list[dict[str, Any]] = []
    if pairs := report.overall.n:
        for measure, value in (
            ("Fleiss' kappa", report.overall.fleiss),
            ("Krippendorff's alpha", report.overall.alpha),
        ):
            figures.append({"measure": f"{measure} on pairs", "value": value, "on": pairs, "unit": "pair"})
    for number, measure in enumerate(_CHAIN_MEASURES):
        scored = [(f1, two.documents) for two in report.chains if (f1 := two.f1_scores[number]) is not None]
        if scored:
            scores, weights = zip(*scored, strict=True)
            mean = {"value": fmean(scores, weights), "on": sum(weights), "unit": "comparison"}
            figures.append({"measure": f"F1 between two people's chains: {measure}"} | mean)
    return figures
