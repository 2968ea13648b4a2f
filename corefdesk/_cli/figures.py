"""Printing the tables of an analysis."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from corefdesk._cli.console import print_table, stdout

if TYPE_CHECKING:
    from core.evaluation.tables import Table


def print_figures(tables: Iterable["Table"]) -> None:
    for table in tables:
        if table.rows:
            print_table(table.columns, ([str(cell) for cell in row] for row in table.rows), table.title)
        stdout.print(f"{table.note}\n" if table.rows else f"{table.title}: {table.note}\n")
