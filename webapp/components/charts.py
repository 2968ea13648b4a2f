"""Charts. Plotly reads some HTML in its labels, so users' text is escaped."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.evaluation.analysis.thresholds import Bin, Point
from core.evaluation.tables import Cell, Table

BLUE, _GREEN, RED = "#2f7fd8", "#1f9e6e", "#d9534f"
_RUN_COLOURS = (BLUE, "#f09a1a", _GREEN, "#b25bd2", RED, "#12a5b8")
_MARGIN = {"l": 0, "r": 0, "t": 30, "b": 0}
_CONFIG = {"displayModeBar": False}
_UNIT_AXIS = {"range": [-0.03, 1.03], "fixedrange": True}


def show(figure: go.Figure, key: str, height: int = 260, legend: bool = False) -> None:
    figure.update_layout(height=height, margin=_MARGIN, showlegend=legend)
    st.plotly_chart(figure, key=key, config=_CONFIG)


def show_clickable(figure: go.Figure, key: str, on_click: Callable[[int, int], None], height: int = 320) -> None:
    """Calls `on_click` with a trace and a point. The chart is then replaced, so that it keeps no selection."""
    clicks = st.session_state.setdefault(f"{key}-clicks", 0)

    def clicked() -> None:
        if points := st.session_state[f"{key}-{clicks}"]["selection"]["points"]:
            on_click(points[0]["curve_number"], points[0]["point_index"])
            st.session_state[f"{key}-clicks"] += 1

    figure.update_layout(height=height, margin=_MARGIN, legend_orientation="h", legend_y=1.0, legend_yanchor="bottom")
    st.plotly_chart(figure, key=f"{key}-{clicks}", config=_CONFIG, on_select=clicked, selection_mode="points")


def show_learning_curves(points: Sequence[Mapping[str, Any]], across: str) -> None:
    """Loss and dev F1 against the points' "step" or "epoch". Plotly would go blank each time that they grow."""
    titles = {"loss": "Training loss", "dev_f1": "Dev F1"}
    for column, (name, title) in zip(st.columns(2), titles.items(), strict=True):
        if not (drawn := [point for point in points if point.get(name) is not None]):
            continue
        values = {across: [point[across] for point in drawn], name: [point[name] for point in drawn]}
        encoding = {
            "x": {"field": across, "type": "quantitative", "axis": {"tickMinStep": 1}},
            "y": {"field": name, "type": "quantitative", "title": None},
        }
        mark = {"type": "line", "point": name == "dev_f1", "tooltip": True}
        column.caption(title)
        column.vega_lite_chart(values, {"mark": mark, "encoding": encoding}, height=220)


def signed_bars(values: Mapping[str, float]) -> go.Figure:
    bars = go.Bar(
        x=list(values.values()),
        y=[f"{escape(name)}  {value:+.2f}" for name, value in values.items()],
        orientation="h",
        marker_color=[_GREEN if value > 0 else RED for value in values.values()],
        hoverinfo="skip",
    )
    return go.Figure(bars).update_yaxes(autorange="reversed").update_xaxes(zeroline=True, zerolinecolor="grey")


def gains(errors: Table) -> go.Figure:
    """A bar for each row of the table of chain errors."""
    cells = [row[-1] for row in errors.rows]
    bars = go.Bar(
        x=[cell.value for cell in cells],
        y=[str(row[0]) for row in errors.rows],
        orientation="h",
        marker_color=BLUE,
        error_x=_whiskers(cells),
        hovertext=[f"{row[-1]} points, from {row[1]} errors" for row in errors.rows],
        hoverinfo="text",
    )
    figure = go.Figure(bars).update_yaxes(autorange="reversed", fixedrange=True)
    return figure.update_xaxes(title_text=errors.columns[-1], fixedrange=True)


def precision_recall(curves: Mapping[str, Sequence[Point]], threshold: float) -> go.Figure:
    figure = go.Figure()
    for (name, points), colour in zip(curves.items(), cycle(_RUN_COLOURS)):
        sizes = [16 if round(point.threshold - threshold, 6) == 0 else 4 for point in points]
        figure.add_scatter(
            x=[point.recall for point in points],
            y=[point.precision for point in points],
            customdata=[point.threshold for point in points],
            name=escape(name),
            mode="lines+markers",
            line_color=colour,
            marker={"size": sizes, "opacity": 1, "line_width": 0},
            hovertemplate="At %{customdata:.2f}: precision %{y:.3f}, recall %{x:.3f}",
        )
    return figure.update_xaxes(title_text="Recall", **_UNIT_AXIS).update_yaxes(title_text="Precision", **_UNIT_AXIS)


def calibration(runs: Mapping[str, Sequence[Bin]]) -> go.Figure:
    figure = go.Figure().add_shape(
        type="line", x0=0, y0=0, x1=1, y1=1, line={"dash": "dot", "color": "grey", "width": 1}
    )
    for (name, bins), colour in zip(runs.items(), cycle(_RUN_COLOURS)):
        figure.add_scatter(
            x=[band.probability for band in bins],
            y=[band.share.value for band in bins],
            error_y=_whiskers([band.share for band in bins]),
            name=escape(name),
            mode="lines+markers",
            line_color=colour,
            marker_size=9,
            hovertext=[f"{band.title}: {band.share} yes, of {len(band.share.examples):,} pairs" for band in bins],
            hoverinfo="text",
        )
    figure.update_xaxes(title_text="Mean probability", **_UNIT_AXIS)
    return figure.update_yaxes(title_text="Share that is yes", **_UNIT_AXIS)


def _whiskers(cells: Sequence[Cell]) -> dict[str, Any]:
    def away(cell: Cell, bound: float | None) -> float:
        return 0 if bound is None else abs(bound - float(cell.value or 0))

    above, below = [away(cell, cell.high) for cell in cells], [away(cell, cell.low) for cell in cells]
    return {"array": above, "arrayminus": below, "thickness": 1, "color": "grey"}
