"""Opinions: what reviews praise and blame, for someone who labels nothing."""

from collections import Counter

import streamlit as st

from annotations import opinions
from annotations.people.rights import Member
from core.opinions.findings import WHOLE, Opinion
from core.opinions.tables import ALL_PRODUCTS, POLARITIES, TABLES, Row, summarise
from webapp.components import charts
from webapp.components.jobs import show_jobs
from webapp.components.opinion_form import opinion_form
from webapp.components.opinion_views import polarity_bars, show_sentences
from webapp.components.text import moment, notice, quiet, shortened, shown_errors

_BARS = 12


def render(member: Member) -> None:
    is_busy, survey = show_jobs(member, [opinions.KIND]), opinions.last_survey(member)
    if survey is None and not is_busy:
        st.write("See what reviews praise and blame, also where they only say “it”. Nothing needs to be labelled.")
    if not is_busy:
        with st.expander("Read other reviews") if survey else st.container(), shown_errors():
            opinion_form(member)
    if survey is None:
        return
    quiet(f"From {survey.source}, {moment(survey.finished)}. Pronouns were resolved by {survey.resolver}.")
    if not survey.findings.opinions:
        notice("No opinions were found. Check that the right column was read as the text, and that it is in English.")
    elif chosen := _filtered(survey):
        _charts(chosen)
        show_sentences(_choose_row(chosen, survey.id), survey.findings.texts)
    _downloads(member, survey)


def _filtered(survey: opinions.Survey) -> list[Opinion]:
    products = Counter(opinion.product for opinion in survey.findings.opinions)
    first, second = st.columns([3, 2], vertical_alignment="bottom")
    product = first.selectbox(
        "Product",
        [None, *(name for name, _ in products.most_common())],
        format_func=lambda name: ALL_PRODUCTS if name is None else f"{shortened(name)} ({products[name]:,})",
    )
    chosen = [opinion for opinion in survey.findings.opinions if product in (None, opinion.product)]
    linked = [opinion for opinion in chosen if opinion.basis == "coreference"]
    counts = {
        "Opinions": len(chosen),
        "Positive": sum(opinion.polarity > 0 for opinion in chosen),
        "Negative": sum(opinion.polarity < 0 for opinion in chosen),
        "Found only through coreference": len(linked),
    }
    for column, (title, count) in zip(st.columns([1, 1, 1, 2]), counts.items(), strict=True):
        column.metric(title, f"{count:,}")
    if not second.checkbox("Only those found through coreference"):
        return chosen
    if not linked:
        notice("None of these opinions needed coreference.")
    return linked


def _charts(chosen: list[Opinion]) -> None:
    """Verdicts on whole products far outnumber those on any attribute, so each has a scale of its own."""
    of_parts = [opinion for opinion in chosen if opinion.attribute != WHOLE and not opinion.rival]
    of_wholes = [opinion for opinion in chosen if opinion.attribute == WHOLE]
    bars = {
        "Attributes": {row.attribute: row for row in summarise(of_parts, by_product=False)[:_BARS]},
        "Products as a whole": {row.product: row for row in summarise(of_wholes)[:_BARS]},
    }
    for column, (title, rows) in zip(st.columns(2, gap="large"), bars.items(), strict=True):
        if rows:
            with column:
                charts.show(polarity_bars(rows).update_layout(title_text=title), title, 90 + 24 * len(rows))
    quiet("Negative to the left, positive to the right. The paler parts were found only through coreference.")


def _choose_row(chosen: list[Opinion], survey_id: int) -> Row:
    st.subheader("Click a row to read its sentences", anchor=False)
    reviewed = [opinion for opinion in chosen if not opinion.rival]
    is_merged = len({opinion.product for opinion in reviewed}) > 1 and st.checkbox("Add up the products")
    rows = summarise(reviewed, by_product=False) if is_merged else summarise(chosen)
    records = [row.to_record() for row in rows]
    titles = {name: name.replace("_", " ").capitalize() for name in records[0]}
    widths = {"product": 170, "attribute": 150, "through_coreference": 140} | dict.fromkeys(POLARITIES.values(), 70)
    event = st.dataframe(
        records,
        height=min(38 + 35 * len(rows), 320),
        column_config={name: st.column_config.Column(title, width=widths.get(name)) for name, title in titles.items()},
        key=f"rows-{survey_id}-{hash(tuple((row.product, row.attribute) for row in rows))}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    return rows[next((number for number, _ in event["selection"]["cells"]), 0)]


def _downloads(member: Member, survey: opinions.Survey) -> None:
    st.subheader("Download as CSV", anchor=False)
    address = f"/api/projects/{member.project_id}/opinions/{survey.id}"
    links = (f'<a class="cd-button" href="{address}/{name}" download>{title}</a>' for name, title in TABLES.items())
    st.html(f'<div class="cd-row">{"".join(links)}</div>')
