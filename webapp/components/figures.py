"""The tables and charts of an analysis, in which every figure opens the examples that it counts."""

from collections.abc import Callable, Iterable, Sequence

import plotly.graph_objects as go
import streamlit as st

from core.evaluation.analysis.results import Example
from core.evaluation.tables import Table
from webapp.components import charts
from webapp.components.browser import mount
from webapp.components.text import Html, heading, quiet, safe
from webapp.views.analyse.examples import Source, open_examples


def table_html(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Html:
    head = "".join(f"<th>{safe(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{safe(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return Html(f'<table class="cd-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def pick_button(label: object, value: object) -> Html:
    return Html(f'<button type="button" class="cd-pick" data-pick="{safe(value)}">{safe(label)}</button>')


def picking_table(
    key: str,
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    on_pick: Callable[[str], None],
    height: str = "none",
) -> None:
    """`on_pick` gets the value of the `pick_button` that was pressed, before the page is drawn again."""
    mount(
        "pick",
        key,
        {"html": f'<div class="cd-scroll" style="max-height: {height}">{table_html(columns, rows)}</div>'},
        on_pick,
    )


def show_table(sources: Sequence[Source], table: Table, titled: bool = True) -> None:
    if titled:
        heading(table.title)
    key = f"table-{table.title}"
    rows = (
        [pick_button(cell, f"{down} {across}") if cell.examples else cell for across, cell in enumerate(row)]
        for down, row in enumerate(table.rows)
    )
    if table.rows:
        picking_table(key, table.columns, rows, lambda at: st.session_state.update({f"{key}-picked": at}))
    quiet(table.note)
    if picked := st.session_state.pop(f"{key}-picked", None):
        down, across = map(int, picked.split())
        row = table.rows[down]
        open_examples(sources, f"{row[0]}: {table.columns[across]}", row[across].examples)


def show_chart(
    sources: Sequence[Source], figure: go.Figure, key: str, behind: Callable[[int, int], tuple[str, Sequence[Example]]]
) -> None:
    """`behind` gives the title and the examples of a trace's point."""
    if point := charts.show_clickable(figure, key):
        open_examples(sources, *behind(*point))
