"""Opinions: what reviews praise and blame, for someone who labels nothing."""

import streamlit as st

from annotations.people.rights import Member
from annotations.surveys.downloads import method
from annotations.surveys.stored import KIND, Survey, list_surveys
from core.opinions.charts import STYLE
from webapp.components import address
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet, shortened, shown_errors
from webapp.views.opinions.corrections import show_edits
from webapp.views.opinions.new_analysis import AWAITED, new_analysis_form
from webapp.views.opinions.results import choose_group, show_comparison, show_downloads, show_overview
from webapp.views.opinions.sentences import show_sentences

_NEW = "New analysis"
_VIEWS = ("Overview", "Compare", "Sentences", "Edits", "Download", _NEW)
# What the address says of one analysis, which another may not have.
_FILTERS = ("column", "value", "by", "groups", "across", "attribute", "page", "breakdowns")


def render(member: Member) -> None:
    st.html(f"<style>{STYLE}</style>")
    surveys = list_surveys(member)
    if not surveys:
        if wanted := address.get("analysis"):
            raise address.UnknownAddressError("analysis", wanted)
        st.write("See what reviews praise and blame, also where they only say “it”. Nothing needs to be labelled.")
        _start(member, surveys)
        return
    _open_awaited(surveys)
    by_id = {survey.id: survey for survey in surveys}
    first, second = st.columns([1, 2], vertical_alignment="bottom")
    with first:
        titles = {survey.id: shortened(survey.name) for survey in surveys}
        survey = by_id[address.choose("Analysis", "analysis", titles, resets=_FILTERS)]
    with second:
        view = address.view(_VIEWS)
    if view == _NEW:
        _start(member, surveys)
        return
    if AWAITED in st.session_state or st.session_state.pop("opinions-arrived", False):
        show_jobs(member, [KIND])
    _show(survey, view)
    quiet(method(survey))


def _start(member: Member, surveys: list[Survey]) -> None:
    with shown_errors():
        new_analysis_form(member, surveys)
    show_jobs(member, [KIND], successes=False)


def _open_awaited(surveys: list[Survey]) -> None:
    """Only the person who asked for an analysis is taken to it."""
    awaited = next((survey for survey in surveys if survey.job_id == st.session_state.get(AWAITED)), None)
    if awaited:
        del st.session_state[AWAITED]
        st.session_state["opinions-arrived"] = True
        if address.get("analysis") is None or address.get("view") == address.slug(_NEW):
            address.put(**dict.fromkeys(_FILTERS), analysis=awaited.id, view=None, source=None)


def _show(survey: Survey, view: str) -> None:
    with survey.open() as index:
        if view == "Edits":
            show_edits(survey, index)
        elif not index.counts:
            notice("No opinions were found. Check that the right column was read as the text, and that it is English.")
        elif view == "Compare":
            show_comparison(index)
        elif view == "Sentences":
            show_sentences(survey.member, index, choose_group(index))
        elif view == "Download":
            show_downloads(survey, index, choose_group(index))
        else:
            show_overview(survey, index, choose_group(index))
