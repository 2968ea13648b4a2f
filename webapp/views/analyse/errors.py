"""Errors: where one run goes wrong, and what mending it would gain. Every figure opens its examples."""

from functools import partial

import streamlit as st

from annotations.labelling.referrals import looked_after, refer
from annotations.people.rights import Member
from core.evaluation.analysis.chain_errors import error_table
from core.evaluation.analysis.comparison import score_table
from core.evaluation.analysis.summary import table_5
from core.evaluation.analysis.thresholds import confident_errors, with_probability
from webapp.components import charts
from webapp.components.figures import show_chart, show_table
from webapp.components.runs import choose_run
from webapp.components.text import action, notice, quiet
from webapp.navigation import link
from webapp.views.analyse.examples import Source, referral, show_examples
from webapp.views.analyse.report import export_analysis
from webapp.views.analyse.slices import show_slices
from webapp.views.analyse.sources import choose_sources, has_chains
from webapp.views.analyse.thresholds import show_thresholds


def render(member: Member) -> None:
    first, second = st.columns([3, 2])
    with first:
        run = choose_run(member)
    with second:
        sources = choose_sources(member, [run]) if run else []
    if not sources:
        return
    views = {
        "Pairs": _pairs,
        "Mentions": _mentions,
        "Chains": _chains,
        "Threshold": lambda source: show_thresholds([source]),
        "Doubtful gold": _doubts,
        "Export": lambda source: export_analysis([source]),
    }
    start = "Chains" if sources[0].run.finds_chains else "Pairs"
    views[st.segmented_control("View", views, default=start, required=True, label_visibility="collapsed")](sources[0])


def _pairs(source: Source) -> None:
    if source.results.pairs:
        show_slices(source, source.results.pairs, of_pairs=True)
    else:
        notice("These documents have no gold pairs. See Mentions and Chains.")


def _mentions(source: Source) -> None:
    if has_chains([source]):
        show_slices(source, source.results.mentions, of_pairs=False)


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
    if not with_probability(source.results):
        notice("This run gave no probabilities. You can still send any of its errors to adjudication, under Pairs.")
        return
    quiet(
        "Where a run is sure and gold says otherwise, gold may be wrong. A label that is sent back stays gold until "
        "someone decides. Checking only a run's errors on test can only raise its score, so say so when you report it."
    )
    doubts = confident_errors(source.results, st.slider("The run is at least this sure", 0.5, 1.0, 0.9, 0.01))
    if not doubts:
        notice("The run never disagrees with gold that confidently.", "success")
        return
    handled = looked_after(source.member, source.run.created)
    new = [own for own in map(partial(referral, source.run), doubts) if (own.document, own.spans) not in handled]
    with st.container(horizontal=True, vertical_alignment="center"):
        done = action(partial(refer, source.member, new), "They are waiting on the Adjudicate page.")
        st.button(f"Send {len(new):,} to adjudication", type="primary", on_click=done, disabled=not new)
        link("Adjudicate")
    show_examples([source], doubts, "doubts")
