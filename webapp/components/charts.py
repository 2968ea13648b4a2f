"""Charts. Plotly reads some HTML in its labels, so users' text is escaped."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

_BLUE, _GREEN, _RED = "#2f7fd8", "#1f9e6e", "#d9534f"


def show(figure: go.Figure, key: str, height: int = 260) -> None:
    figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 30, "b": 0}, showlegend=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def learning_curves(points: Sequence[Mapping[str, Any]], across: str) -> go.Figure:
    """Loss and dev F1 against the points' "step" or "epoch"."""
    figure = make_subplots(cols=2, subplot_titles=["Training loss", "Dev F1"])
    for column, (name, colour) in enumerate((("loss", _BLUE), ("dev_f1", _GREEN)), 1):
        own = [point for point in points if point.get(name) is not None]
        mode = "lines" if len(own) > 30 else "lines+markers"
        line = go.Scatter(x=[p[across] for p in own], y=[p[name] for p in own], mode=mode, line_color=colour, name=name)
        figure.add_trace(line, row=1, col=column)
    return figure.update_xaxes(title_text=across).update_yaxes(rangemode="tozero")


def signed_bars(values: Mapping[str, float]) -> go.Figure:
    bars = go.Bar(
        x=list(values.values()),
        y=list(map(escape, values)),
        orientation="h",
        marker_color=[_GREEN if value > 0 else _RED for value in values.values()],
        text=[f"{value:+.2f}" for value in values.values()],
        hoverinfo="skip",
    )
    return go.Figure(bars).update_yaxes(autorange="reversed").update_xaxes(zeroline=True, zerolinecolor="grey")
