"""The tables and charts of an analysis, in which every figure opens the examples that it counts."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from core.evaluation.analysis.results import Example
from core.evaluation.tables import Table
from webapp.components import address, charts
from webapp.components.figures import pick_button, picking_table
from webapp.components.text import heading, quiet
from webapp.views.analyse.examples import OPENED, Source, address_figure, open_examples

# From a figure's two coordinates to its title and examples.
Behind = Callable[[int, int], tuple[str, Sequence[Example]]]


def show_table(sources: Sequence[Source], table: Table, titled: bool = True) -> None:
    if titled:
        heading(table.title)
    key = address.slug(table.title)
    rows = (
        [pick_button(cell, f"{key}.{down}.{across}") if cell.examples else cell for across, cell in enumerate(row)]
        for down, row in enumerate(table.rows)
    )
    if table.rows:
        picking_table(f"table-{key}", table.columns, rows, address_figure)
    quiet(table.note)

    def behind(down: int, across: int) -> tuple[str, Sequence[Example]]:
        return f"{table.rows[down][0]}: {table.columns[across]}", table.rows[down][across].examples

    _open_if_addressed(sources, key, behind)


def show_chart(sources: Sequence[Source], figure: go.Figure, key: str, behind: Behind) -> None:
    """`behind` gets a trace and one of its points."""
    charts.show_clickable(figure, key, lambda trace, point: address_figure(f"{key}.{trace}.{point}"))
    _open_if_addressed(sources, key, behind)


def _open_if_addressed(sources: Sequence[Source], key: str, behind: Behind) -> None:
    name, *place = (address.get(OPENED) or "").split(".")
    if name == key:
        try:
            first, second = map(int, place)
            title, examples = behind(first, second)
        except (ValueError, IndexError):
            raise address.UnknownAddressError("figure", address.get(OPENED)) from None
        open_examples(sources, title, examples)
