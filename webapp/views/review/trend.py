"""Agreement from round to round."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from annotations.labelling.agreement import AgreementReport, RoundAgreement
from annotations.labelling.agreement_counts import Manner
from core.evaluation.metrics.agreement import Agreement
from webapp.components import charts
from webapp.components.text import notice, quiet, score, table


def show_trend(rounds: Sequence[RoundAgreement], manner: Manner) -> None:
    series = {
        "Pairs: Krippendorff's alpha": ([report.overall.alpha for *_, report in rounds], charts.BLUE),
        "Chains: LEA F1": ([_chain_score(report) for *_, report in rounds], charts.RED),
    }
    names = [escape(name) for _, name, _ in rounds]
    figure = go.Figure().update_xaxes(type="category").update_layout(legend_orientation="h", legend_y=1.15)
    for title, (values, colour) in series.items():
        if any(value is not None for value in values):
            figure.add_scatter(x=names, y=values, name=title, mode="lines+markers", line_color=colour, marker_size=9)
    if figure.data:
        lowest = min(value for values, _ in series.values() for value in values if value is not None)
        charts.show(figure.update_yaxes(range=[min(0, lowest) - 0.05, 1.05]), "trend", legend=True)
    else:
        notice(f"No round has {manner} labels from two people on the same document yet.")
    columns = ["Round", "Shared pairs", "Fleiss' kappa", "Krippendorff's alpha", "Compared chains", "LEA F1", "Note"]
    table(columns, (_row(name, report) for _, name, report in rounds))
    quiet("Compared chains counts a document once for every two people who completed it. LEA is their weighted mean.")


def _row(name: str, report: AgreementReport) -> tuple[object, ...]:
    overall, compared = report.overall, sum(row.documents for row in report.chains)
    pairs = (f"{overall.n:,}", score(overall.fleiss), score(overall.alpha))
    return name, *pairs, f"{compared:,}", score(_chain_score(report)), agreement_note(overall)


def agreement_note(group: Agreement) -> str:
    """Says why a group's figures are undefined, or else why they should not be trusted."""
    if group.alpha is None:
        return "Every label is the same one." if group.n else "No shared pairs."
    return "\n".join(group.warnings)


def _chain_score(report: AgreementReport) -> float | None:
    scored = [(lea, row.documents) for row in report.chains if (lea := row.f1_scores[-1]) is not None]
    return sum(lea * weight for lea, weight in scored) / sum(weight for _, weight in scored) if scored else None
