"""Opinions: what reviews praise and blame, for someone who labels nothing."""

import streamlit as st

from annotations import surveys
from annotations.people.rights import Member
from core.opinions.indexed import Among, OpinionIndex, Topic
from core.opinions.tables import ALL_PRODUCTS, POLARITIES, TABLES
from webapp.components import charts
from webapp.components.jobs import show_jobs
from webapp.components.text import moment, notice, quiet, shortened, shown_errors
from webapp.views.opinions.opinion_form import opinion_form
from webapp.views.opinions.opinion_views import polarity_bars, show_sentences

_BARS = 12
_LISTED = 300


def render(member: Member) -> None:
    is_busy, survey = show_jobs(member, [surveys.KIND]), surveys.last_survey(member)
    if survey is None and not is_busy:
        st.write("See what reviews praise and blame, also where they only say “it”. Nothing needs to be labelled.")
    if not is_busy:
        with st.expander("Read other reviews") if survey else st.container(), shown_errors():
            opinion_form(member)
    if survey is None:
        return
    quiet(f"From {survey.source}, {moment(survey.finished)}. Pronouns were resolved by {survey.resolver}.")
    with survey.open() as index:
        if not (products := index.products(Among(), _LISTED)):
            notice(
                "No opinions were found. Check that the right column was read as the text, and that it is in English."
            )
        elif chosen := _filtered(index, products):
            _charts(index, chosen)
            show_sentences(index, _choose_row(index, chosen, survey.id))
    _downloads(member, survey)


def _filtered(index: OpinionIndex, products: dict[str, int]) -> Among | None:
    first, second = st.columns([3, 2], vertical_alignment="bottom")
    product = first.selectbox(
        "Product",
        [None, *products],
        format_func=lambda name: ALL_PRODUCTS if name is None else f"{shortened(name)} ({products.get(name, 0):,})",
        accept_new_options=len(products) == _LISTED,
    )
    total = index.total(Among(product))
    counts = {
        "Opinions": total.counts.total(),
        "Positive": total.of_polarity(1),
        "Negative": total.of_polarity(-1),
        "Found only through coreference": total.through_coreference,
    }
    for column, (title, count) in zip(st.columns([1, 1, 1, 2]), counts.items(), strict=True):
        column.metric(title, f"{count:,}")
    if not second.checkbox("Only those found through coreference"):
        return total.among if total.counts.total() else None
    if not total.through_coreference:
        notice("None of these opinions needed coreference.")
        return None
    return Among(product, linked=True)


def _charts(index: OpinionIndex, chosen: Among) -> None:
    """Verdicts on whole products far outnumber those on any attribute, so each has a scale of its own."""
    of_parts = index.topics(chosen._replace(of_whole=False, rival=False), _BARS, by_product=False)
    bars = {
        "Attributes": {row.among.attribute or "": row for row in of_parts},
        "Products as a whole": {row.product: row for row in index.topics(chosen._replace(of_whole=True), _BARS)},
    }
    for column, (title, rows) in zip(st.columns(2, gap="large"), bars.items(), strict=True):
        if rows:
            with column:
                charts.show(polarity_bars(rows).update_layout(title_text=title), title, 90 + 24 * len(rows))
    quiet("Negative to the left, positive to the right. The paler parts were found only through coreference.")


def _choose_row(index: OpinionIndex, chosen: Among, survey_id: int) -> Topic:
    st.subheader("Click a row to read its sentences", anchor=False)
    reviewed = chosen._replace(rival=False)
    is_merged = len(index.products(reviewed, 2)) > 1 and st.checkbox("Add up the products")
    rows = index.topics(reviewed, _LISTED, by_product=False) if is_merged else index.topics(chosen, _LISTED)
    if len(rows) == _LISTED:
        quiet(f"The {_LISTED:,} most talked about. The download has them all.")
    records = list(map(index.table_row, rows))
    titles = {name: name.replace("_", " ").capitalize() for name in records[0]}
    widths = {"product": 170, "attribute": 150, "through_coreference": 140} | dict.fromkeys(POLARITIES.values(), 70)
    event = st.dataframe(
        records,
        height=min(38 + 35 * len(rows), 320),
        column_config={name: st.column_config.Column(title, width=widths.get(name)) for name, title in titles.items()},
        key=f"rows-{survey_id}-{hash(tuple((row.product, row.among.attribute) for row in rows))}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    return rows[next((number for number, _ in event["selection"]["cells"]), 0)]


def _downloads(member: Member, survey: surveys.Survey) -> None:
    st.subheader("Download as CSV", anchor=False)
    address = f"/api/projects/{member.project_id}/opinions/{survey.id}"
    links = (f'<a class="cd-button" href="{address}/{name}" download>{title}</a>' for name, title in TABLES.items())
    st.html(f'<div class="cd-row">{"".join(links)}</div>')
