"""Errors: where one run goes wrong, and what mending it would gain. Every figure opens its examples."""

from functools import partial

import streamlit as st

from annotations.labelling.referrals import looked_after, refer
from annotations.people.rights import Member
from core.evaluation.analysis.chain_errors import error_table
from core.evaluation.analysis.comparison import score_table
from core.evaluation.analysis.summary import table_5
from core.evaluation.analysis.thresholds import confident_errors, with_probability
from webapp.components import address, charts
from webapp.components.address_slider import address_slider
from webapp.components.buttons import button
from webapp.components.runs import show_staleness
from webapp.components.text import notice, quiet
from webapp.navigation import link
from webapp.views.analyse.coverage import (
    OF_THE_RESULTS,
    OF_THE_RUN,
    chain_origin,
    choose_scored_run,
    choose_sources,
    has_chains,
)
from webapp.views.analyse.drilling import show_chart, show_table
from webapp.views.analyse.examples import Source, referral, show_examples
from webapp.views.analyse.report import export_analysis
from webapp.views.analyse.slices import show_slices
from webapp.views.analyse.thresholds import show_thresholds


def render(member: Member) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    run = choose_scored_run(member, controls, ("view", *OF_THE_RUN))
    if run is None:
        return
    show_staleness(member, run)
    if not (sources := choose_sources(member, [run], controls)):
        return
    views = {
        "Pairs": _pairs,
        "Mentions": _mentions,
        "Chains": _chains,
        "Threshold": lambda source: show_thresholds([source]),
        "Doubtful gold": _doubts,
        "Export": lambda source: export_analysis([source]),
    }
    results = sources[0].results
    start = "Mentions" if results.with_chains and (run.finds_chains or not results.pairs) else "Pairs"
    views[address.view(views, default=start, resets=OF_THE_RESULTS)](sources[0])


def _pairs(source: Source) -> None:
    if source.results.pairs:
        show_slices(source, source.results.pairs, of_pairs=True)
    else:
        notice("These documents have no gold pairs. See Mentions and Chains.")


def _mentions(source: Source) -> None:
    if not source.results.with_chains:
        has_chains([source])
    elif source.results.mentions:
        show_slices(source, source.results.mentions, of_pairs=False)
        quiet(chain_origin([source.run]))
    else:
        notice("Neither gold nor the run has a chain in these documents.")


def _chains(source: Source) -> None:
    if not has_chains([source]):
        return
    errors = error_table(source.results)
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_table([source], errors)
    with right:
        show_chart(
            [source],
            charts.gains(errors),
            "gains",
            lambda _, row: (str(errors.rows[row][0]), errors.rows[row][1].examples),
        )
    for table in (score_table([source.results]), *table_5([source.results])):
        show_table([source], table)


def _doubts(source: Source) -> None:
    if not source.results.pairs:
        notice("This view checks gold pairs, and these documents have none. See Mentions and Chains.")
        return
    if not with_probability(source.results):
        notice("This run gave no probabilities. You can still send any of its errors to adjudication, under Pairs.")
        return
    quiet(
        "Where a run is sure and gold says otherwise, gold may be wrong. A label that is sent back stays gold until "
        "someone decides. Checking only a run's errors on test can only raise its score, so say so when you report it."
    )
    if not source.run.metrics.get("folds"):
        quiet("To check the training documents too, cross-validate on the Train page and open that run here.")
    sure = address_slider("The run is at least this sure", "sure", (0.5, 1.0), 0.9, step=0.01)
    doubts = confident_errors(source.results, sure)
    if not doubts:
        notice("The run never disagrees with gold that confidently.", "success")
        return
    handled = looked_after(source.member, source.run.created)
    new = [one for one in map(partial(referral, source.run), doubts) if (one.document, one.spans) not in handled]
    with st.container(horizontal=True, vertical_alignment="center"):
        send, done = partial(refer, source.member, new), "They are waiting on the Adjudicate page."
        button(f"Send {len(new):,} to adjudication", send, f"doubts-{sure}", done, type="primary", disabled=not new)
        link("Adjudicate")
    show_examples([source], doubts)
