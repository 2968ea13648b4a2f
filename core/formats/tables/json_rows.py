"""JSON as a table: finding the rows inside whatever wraps them, and giving nested fields dotted names."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from core.errors import InputError
from core.formats.io.columns import named_column
from core.formats.io.decoding import storable
from core.formats.io.rows import Table, TableRow
from core.formats.io.sources import Source

_SAMPLE_ROWS = 200
_DEPTH = 6
_MANY_TEXTS = re.compile(r"(?i)(reviews|comments|tweets|texts|posts|messages|documents)")
# What a wrapper says of itself is not said of each row in it.
_OWN_ROLES = ("text", "id", "parent", "author")

_Record = dict[str, Any]


def json_table(source: Source) -> Table:
    rows = _rows(source)
    sample = tuple(islice(rows, _SAMPLE_ROWS))
    columns = tuple({column: None for row in sample for column in row.cells})
    if not columns:
        raise InputError(f"{source.name} holds no JSON object with fields.")
    blank = dict.fromkeys(columns, "")
    filled = (row._replace(cells=blank | row.cells) for row in chain(sample, rows))
    return Table(source.name, columns, tuple(row._replace(cells=blank | row.cells) for row in sample), filled)


def _rows(source: Source) -> Iterator[TableRow]:
    chosen = source.options.columns.get("text")
    for line, outer in source.records():
        by_column = _columns_as_rows(outer, chosen) if len(source.first_records) == 1 else []
        for record in by_column or _unwrapped(outer, chosen, _DEPTH) or [outer]:
            if isinstance(record.get(_text_field(record, chosen)), str):
                for name in record.keys() & {"replies", "comments", "children", "reviews", "answers"}:
                    inner = _list_rows(record[name], chosen, _DEPTH)
                    source.warn(f"Texts nested under {name!r} in a row that has its own, not read", line, len(inner))
            yield TableRow(line, _flat(record), record)


def _text_field(record: _Record, chosen: str | None) -> str:
    return (chosen if chosen in record else named_column(list(record), "text")) or ""


def _has_text(record: Mapping[str, Any], chosen: str | None) -> bool:
    cells = {name: cell for name, cell in _leaves(record, "", _DEPTH) if isinstance(cell, str)}
    return bool(chosen in cells or named_column([name.rpartition(".")[2] for name in cells], "text"))


def _unwrapped(record: _Record, chosen: str | None, depth: int) -> list[_Record]:
    """The rows that a record wraps; none if it is a row itself or holds no text."""
    text = record.get(name := _text_field(record, chosen))
    if isinstance(text, str) or not depth:
        return []
    inner = [_list_rows(value, chosen, depth) for _, value in _leaves(record, "", _DEPTH)]
    if rows := max(inner, key=len, default=[]) or _keyed_rows(record, chosen):
        return rows if rows not in inner else [row | _shared(record, row) for row in rows]
    if isinstance(text, list) and _MANY_TEXTS.fullmatch(name) and all(isinstance(item, str) for item in text):
        return [{"text": item} | _shared(record, {}) for item in text]
    return []


def _list_rows(value: Any, chosen: str | None, depth: int) -> list[_Record]:
    """The rows of [{…}, …], or those that its items wrap in turn."""
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    if items and all(type(items[0].get(edge)) is int for edge in ("start", "end")):  # Tokens or spans of a text.
        return []
    rows = [row for item in items for row in _unwrapped(item, chosen, depth - 1) or [item]]
    return rows if any(_has_text(row, chosen) for row in rows[:_SAMPLE_ROWS]) else []


def _columns_as_rows(record: _Record, chosen: str | None) -> list[_Record]:
    """The rows of an object that holds a column in each field, as pandas writes it."""
    text = record.get(_text_field(record, chosen))
    if not isinstance(text, list | dict) or any(
        type(v) is not type(text) or len(v) != len(text) for v in record.values()
    ):
        return []
    if isinstance(text, list):
        if any(isinstance(cell, dict) for cell in text):
            return []
        return [dict(zip(record, row, strict=True)) for row in zip(*record.values(), strict=True)]
    if any(column.keys() != text.keys() for column in record.values()) or _has_text(text, None):
        return []
    return [{field: column[index] for field, column in record.items()} for index in text]


def _keyed_rows(record: _Record, chosen: str | None) -> list[_Record]:
    """The rows of {"r1": {…}, "r2": {…}}."""
    rows = list(record.values())
    if not all(isinstance(row, dict) and _has_text(row, chosen) for row in rows[:_SAMPLE_ROWS]):
        return []
    if not all(re.search(r"\d", key) for key in record):
        return []
    return [{"id": key} | row for key, row in record.items() if isinstance(row, dict)]


def _shared(wrapper: _Record, row: _Record) -> _Record:
    """What a wrapper says of all its rows, such as their product."""
    fields = {name: value for name, value in wrapper.items() if isinstance(value, str | int | float)}
    return {
        name: value
        for name, value in fields.items()
        if name not in row and len(str(value)) < 300 and not any(named_column([name], role) for role in _OWN_ROLES)
    }


def _leaves(record: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth:
            yield from _leaves(value, f"{prefix}{name}.", depth - 1)
        else:
            yield prefix + name, value


def _flat(record: Mapping[str, Any]) -> dict[str, str]:
    return {
        storable(name): storable(value)
        if isinstance(value, str)
        else ""
        if value is None or value != value
        else json.dumps(value)
        for name, value in _leaves(record, "", _DEPTH)
    }
