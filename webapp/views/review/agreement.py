"""Agreement: between annotators, on pairs and on chains, against gold, and from round to round."""

from collections.abc import Mapping

import streamlit as st

from annotations.campaigns.rounds import list_rounds
from annotations.labelling.agreement import AnnotatorSummary, ChainAgreement, agreement_by_round, agreement_report
from annotations.labelling.agreement_counts import Manner
from annotations.people.rights import Member
from core.evaluation.metrics.agreement import Agreement, Kappa
from webapp.components import address
from webapp.components.text import notice, quiet, score, table
from webapp.navigation import empty_state
from webapp.views.review.confusion import show_confusion
from webapp.views.review.trend import agreement_note, show_trend

_PAIRS_SHOWN = 300
_MANNERS: dict[Manner, str] = {"blind": "Blind labels", "assisted": "Labels made with a model's help"}
_VIEWS = ["Between annotators", "Chains", "By annotator", "By domain", "By slice"]


def render(member: Member) -> None:
    rounds = {round_.id: round_.name for round_ in list_rounds(member)}
    view = address.view([*_VIEWS, "By round"] if rounds else _VIEWS, resets=["cell"])
    manners, round_box, _ = st.columns([2, 2, 1])
    with manners:
        manner = address.choose("Compare", "labels", _MANNERS, resets=["between", "cell"])
    with round_box:
        round_id = None
        if view != "By round" and (rounds or address.get("round")):
            round_id = address.choose_or_none("Round", "round", rounds, "The whole project", ["between", "cell"])
    if view == "By round":
        show_trend(agreement_by_round(member, manner), manner)
        return
    report = agreement_report(member, manner, round_id)
    if not report.annotators:
        nobody = "Nobody has labelled yet." if round_id is None else "Nobody has labelled in this round yet."
        empty_state(f"{nobody} Agreement appears once two people have labelled the same document.", "Annotate")
        return
    if manner == "assisted":
        notice("One or both of each two had a model's help. They may accept the same mistakes, which inflates this.")
    if view == "Between annotators":
        _between(member, report.overall, manner, round_id)
    elif view == "Chains":
        _chains(report.chains, manner)
    elif view == "By annotator":
        _annotators(report.annotators)
    else:
        _groups(*(("Domain", report.domains) if view == "By domain" else ("Slice", report.slices)))
    quiet("Unsure answers and check items are left out, and posts that threads share count once. Intervals are 95%.")


def _kappa(kappa: Kappa) -> str:
    return score(kappa.kappa, *kappa.interval or ())


def _with_n(kappa: Kappa) -> str:
    return f"{_kappa(kappa)}, n {kappa.n:,}" if kappa.n else "–"


def _right(kappa: Kappa) -> str:
    return f"{kappa.observed:.0%} of {kappa.n:,}" if kappa.n else "–"


def _annotators(annotators: list[AnnotatorSummary]) -> None:
    counts = ["Annotator", "Blind labels", "Unsure", "With a model's help"]
    table(
        [*counts, "Kappa with the others", "Blind kappa with gold", "Check items right"],
        [
            (a.name, a.blind, a.unsure, a.hinted, _with_n(a.with_others), _with_n(a.with_gold), _right(a.on_checks))
            for a in annotators
        ],
    )
    quiet("Gold here is imported or adjudicated. Adjudicated pairs are the hard ones, so expect a lower figure.")


def _between(member: Member, overall: Agreement, manner: Manner, round_id: int | None) -> None:
    if not overall.pairs:
        message = f"Fewer than two people have {manner} labels. Agreement needs a second person on the same pairs."
        empty_state(message, "Annotate")
        return
    ordered = dict(sorted(overall.pairs.items(), key=lambda item: -item[1].n)[:_PAIRS_SHOWN])
    table(
        ["Annotators", "n", "Observed", "Cohen's kappa", "Note"],
        [
            (" and ".join(names), f"{k.n:,}", score(k.observed), _kappa(k), k.why_undefined or "\n".join(k.warnings))
            for names, k in ordered.items()
        ],
    )
    if len(overall.pairs) > _PAIRS_SHOWN:
        quiet(f"The {_PAIRS_SHOWN} pairs of annotators who share the most items, of {len(overall.pairs):,}.")
    if shared := {names: kappa for names, kappa in ordered.items() if kappa.n}:
        _groups("Everyone together", {"All pairs": overall})
        show_confusion(member, shared, manner, round_id)


def _groups(title: str, groups: Mapping[str, Agreement]) -> None:
    rows = [
        (name, f"{group.n:,}", score(group.fleiss), score(group.alpha), agreement_note(group))
        for name, group in groups.items()
    ]
    table([title, "n", "Fleiss' kappa", "Krippendorff's alpha", "Note"], rows)


def _chains(rows: list[ChainAgreement], manner: Manner) -> None:
    if not rows:
        notice(f"No document has two complete {manner} labellings. Label by anaphor or by document to complete one.")
        return
    table(
        ["Annotators", "Documents", "Mention boundaries", "MUC", "B³", "CEAFe", "LEA", "Note"],
        [(" and ".join(row.annotators), row.documents, *map(score, row.f1_scores), row.warning or "") for row in rows],
    )
    quiet("Each figure is an F1. Mention boundaries counts the spans that both marked exactly alike.")
