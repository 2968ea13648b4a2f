"""Agreement: between annotators, on pairs and on chains, and against gold."""

from collections.abc import Mapping

import streamlit as st

from annotations.labelling.agreement import ChainAgreement, agreement_report
from annotations.people.rights import Member
from core.evaluation.metrics.agreement import Agreement, Kappa
from webapp.components.text import notice, quiet, score, table
from webapp.navigation import empty_state

_PAIRS_SHOWN = 300


def render(member: Member) -> None:
    report = agreement_report(member)
    if not report.annotators:
        empty_state(
            "Nobody has labelled yet. Agreement appears once two people have labelled the same pairs.", "Annotate"
        )
        return
    quiet("Unsure answers, check items and labels given with a hint on screen are left out. Intervals are 95%.")
    pairs, people, domains, slices, chains = st.tabs(
        ["Between annotators", "By annotator", "By domain", "By slice", "Chains"]
    )
    with pairs:
        _between(report.overall)
    with people:
        table(
            [
                "Annotator",
                "Blind labels",
                "Unsure",
                "With a hint",
                "Kappa with the others",
                "Kappa with gold",
                "Check items right",
            ],
            [
                (a.name, a.blind, a.unsure, a.hinted, _with_n(a.with_others), _with_n(a.with_gold), _right(a.on_checks))
                for a in report.annotators
            ],
        )
        quiet("Gold here is imported or adjudicated. Adjudicated pairs are the hard ones, so expect a lower figure.")
    with domains:
        _groups("Domain", report.domains)
    with slices:
        _groups("Slice", report.slices)
    with chains:
        _chains(report.chains)


def _kappa(kappa: Kappa) -> str:
    return score(kappa.kappa, *kappa.interval or ())


def _with_n(kappa: Kappa) -> str:
    return f"{_kappa(kappa)}, n {kappa.n:,}" if kappa.n else "–"


def _right(kappa: Kappa) -> str:
    return f"{kappa.observed:.0%} of {kappa.n:,}" if kappa.n else "–"


def _between(overall: Agreement) -> None:
    if not overall.pairs:
        empty_state(
            "Only one annotator has blind labels. Agreement needs a second person on the same pairs.", "Annotate"
        )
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
    if not overall.n:
        return
    confusion, everyone = st.columns(2, gap="large")
    with confusion:
        shared = [names for names, kappa in ordered.items() if kappa.n]
        first, second = st.selectbox("Confusion table of", shared, format_func=" and ".join)
        counts = overall.pairs[first, second].confusion
        rows = [(f"{first}: {a}", *(counts.get((a, b), 0) for b in ("yes", "no"))) for a in ("yes", "no")]
        table(["", f"{second}: yes", f"{second}: no"], rows)
    with everyone:
        _groups("Everyone together", {"All pairs": overall})


def _groups(title: str, groups: Mapping[str, Agreement]) -> None:
    rows = [
        (name, f"{group.n:,}", score(group.fleiss), score(group.alpha), _note(group)) for name, group in groups.items()
    ]
    table([title, "n", "Fleiss' kappa", "Krippendorff's alpha", "Note"], rows)


def _note(group: Agreement) -> str:
    if group.alpha is None:
        return "Every label is the same one." if group.n else "No shared items."
    return "\n".join(group.warnings)


def _chains(found: list[ChainAgreement]) -> None:
    if not found:
        notice(
            "No document has been finished by two people in the chain editor. On Annotate, choose to label by Document."
        )
        return
    table(
        ["Annotators", "Documents", "Mention boundaries", "MUC", "B³", "CEAFe", "LEA", "Note"],
        [(" and ".join(row.annotators), row.documents, *map(score, row.f1_scores), row.warning or "") for row in found],
    )
    quiet("Each figure is an F1. Mention boundaries counts the spans that both marked exactly alike.")
