"""Train: choose data, model and device, watch the run, and compare the finished ones."""

import streamlit as st

from annotations.people.rights import Member
from webapp.components.jobs import show_jobs
from webapp.components.pair_training import show_pair_form
from webapp.components.runs import show_comparison, show_runs
from webapp.components.text import shown_errors


def render(member: Member) -> None:
    show_jobs(member, ("train",))
    new, runs, comparison = st.tabs(["New run", "Runs", "Baselines and ablations"])
    with new, shown_errors():
        show_pair_form(member)
    with runs:
        show_runs(member)
    with comparison:
        show_comparison(member)
