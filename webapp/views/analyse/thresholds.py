"""Precision against recall and calibration, with a threshold to move."""

from collections.abc import Sequence

import streamlit as st

from core.evaluation.analysis import thresholds
from core.evaluation.analysis.results import Example
from webapp.components import charts
from webapp.components.address_slider import address_slider
from webapp.components.text import heading, notice, quiet
from webapp.views.analyse.drilling import show_chart, show_table
from webapp.views.analyse.examples import Source


def show_thresholds(sources: Sequence[Source]) -> None:
    if not any(source.results.pairs for source in sources):
        notice("A threshold is measured on gold pairs, and these documents have none.")
        return
    runs = [source.results for source in sources if thresholds.with_probability(source.results)]
    if not runs:
        notice("This needs a probability for each pair, and only decisions were given.")
        return
    start = thresholds.own_threshold(runs[0])
    threshold = address_slider("Say yes from this probability", "threshold", (0.0, 1.0), start, step=thresholds.STEP)
    show_table(sources, thresholds.threshold_table(runs, threshold), titled=False)
    curves = {run.name: thresholds.precision_recall(run) for run in runs}
    bins = {run.name: thresholds.calibration(run) for run in runs}

    def at_point(trace: int, point: int) -> tuple[str, Sequence[Example]]:
        run = runs[trace]
        at = curves[run.name][point].threshold
        return f"{run.name} at {at:.2f}", thresholds.at_threshold(run, at)

    def in_bin(trace: int, point: int) -> tuple[str, Sequence[Example]]:
        band = bins[runs[trace].name][point]
        return f"{runs[trace].name}, probability {band.title}", band.share.examples

    left, right = st.columns(2, gap="large")
    with left:
        heading("Precision and recall")
        show_chart(sources, charts.precision_recall(curves, threshold), "precision-recall", at_point)
        quiet("The large point is at the threshold. Click a point for its examples.")
    with right:
        heading("Calibration")
        show_chart(sources, charts.calibration(bins), "calibration", in_bin)
        quiet("Points under the diagonal say yes too readily. Bars are 95% intervals.")
    for run in runs:
        show_table(sources, thresholds.calibration_table(run))
