"""Agreement from round to round."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from annotations.labelling.agreement import AgreementReport, RoundAgreement
from webapp.components import charts
from webapp.components.text import notice, quiet, score, table


def show_trend(rounds: Sequence[RoundAgreement]) -> None:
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
        notice("No round has a document that two people labelled yet.")
    columns = ["Round", "Shared pairs", "Fleiss' kappa", "Krippendorff's alpha", "Compared chains", "LEA F1", "Note"]
    table(columns, (_row(name, report) for _, name, report in rounds))
    quiet("Compared chains counts a document once for every two people who completed it. LEA is their weighted mean.")


def _row(name: str, report: AgreementReport) -> tuple[object, ...]:
    overall, compared = report.overall, sum(row.documents for row in report.chains)
    pairs = (f"{overall.n:,}", score(overall.fleiss), score(overall.alpha))
    return name, *pairs, f"{compared:,}", score(_chain_score(report)), "\n".join(overall.warnings)


def _chain_score(report: AgreementReport) -> float | None:
    scored = [(lea, row.documents) for row in report.chains if (lea := row.f1_scores[-1]) is not None]
    return sum(lea * weight for lea, weight in scored) / sum(weight for _, weight in scored) if scored else None
