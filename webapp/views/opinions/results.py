"""An analysis as charts, and its downloads."""

from urllib.parse import urlencode

import streamlit as st

from annotations.surveys.downloads import DOWNLOADS
from annotations.surveys.stored import Survey
from core.opinions import charts
from core.opinions.breakdowns import PRODUCT
from core.opinions.findings import WHOLE
from core.opinions.indexed import OpinionIndex
from core.opinions.report import REPORT, headline
from webapp.components import address
from webapp.components.text import counted, notice, quiet, safe, shortened
from webapp.navigation import url

_LISTED = 300
_GROUPS_CHARTED = 36


def choose_group(index: OpinionIndex) -> tuple[str, str] | None:
    """Draw the filter, and return the column and the value that the reviews must have."""
    if not (fields := index.fields()):
        return None
    first, second = st.columns([1, 2])
    with first:
        label, resets = "Filter by a column", ["value", "page"]
        column = address.choose_or_none(label, "column", fields, "Choose a column", resets)
    if column is None:
        return None
    with second:
        value = address.choose_or_none("Value", "value", _group_titles(index, column), resets=["page"])
    return None if value is None else (column, value)


def show_overview(survey: Survey, index: OpinionIndex, group: tuple[str, str] | None) -> None:
    verdicts = index.verdicts(group)
    st.html(f'<p class="cd-words">{safe(headline(index, verdicts, group))}</p>')
    if not (attributes := charts.charted(verdicts)):
        notice(f"No attribute comes up in {charts.FEWEST_REVIEWS} reviews or more. Sentences has every opinion.")
        return
    place = {"analysis": survey.id, "view": "sentences"} | dict(zip(("column", "value"), group or (), strict=False))
    st.html(charts.share_chart("Attribute", attributes, link=lambda name: url("Opinions", **place, attribute=name)))
    others = len(verdicts.keys() - attributes.keys() - {WHOLE})
    quiet(f"{charts.HOW_TO_READ} Sentences and the downloads also have {counted(others, 'rarer attribute')}.")


def show_comparison(index: OpinionIndex) -> None:
    if not (fields := index.fields()):
        notice("These reviews are all of one product, and have no column in which they differ.")
        return
    first, second = st.columns([1, 3])
    with first:
        field = address.choose("Break down by", "by", fields, resets=["groups"])
    with second:
        largest = f"The {charts.SIDE_BY_SIDE} with the most reviews"
        chosen = address.choose_many("Side by side", "groups", _group_titles(index, field), placeholder=largest)
    attributes, groups = charts.charted(index.verdicts()), list(index.groups(field, _GROUPS_CHARTED))
    st.html(charts.side_by_side(index, field, chosen or charts.in_order(groups[: charts.SIDE_BY_SIDE]), attributes))
    quiet(charts.HOW_TO_READ)
    with st.columns([1, 3])[0]:
        names = list(dict.fromkeys([WHOLE, *index.names.values()]))
        attribute = address.choose("One attribute, in every group", "across", names)
    st.html(charts.share_chart(field, index.across(attribute, field, charts.in_order(groups)), with_n=True))
    if len(groups) == _GROUPS_CHARTED:
        quiet(f"These are the {_GROUPS_CHARTED} groups with the most reviews.")


def show_downloads(survey: Survey, index: OpinionIndex, group: tuple[str, str] | None) -> None:
    choices = dict(zip(("column", "value"), group or (), strict=False)).items()
    fields = [field for field in index.fields() if field != PRODUCT]
    by = address.choose_many("Also break the report down by", "breakdowns", fields) if fields else []
    queries = {REPORT: urlencode([*choices, *(("by", field) for field in by)])}
    folder = f"/api/projects/{survey.member.project_id}/opinions/{survey.id}"
    links = (
        f'<a class="cd-button" href="{folder}/{name}?{safe(queries.get(name, ""))}" download>{title}</a>'
        for name, title in DOWNLOADS.items()
    )
    st.html(f'<div class="cd-row op-downloads">{"".join(links)}</div>')
    quiet(
        "The report is one file with the charts and a few quotations for each finding. The CSV files have all the "
        "reviews, whatever is chosen above. Your edits apply to both."
    )


def _group_titles(index: OpinionIndex, field: str) -> dict[str, str]:
    sizes = index.groups(field, _LISTED)
    return {value: f"{shortened(value)} ({counted(sizes[value], 'review')})" for value in charts.in_order(sizes)}
