"""Tables whose rows are documents, posts or pairs: CSV, TSV, workbooks, and JSON objects with other names than ours."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from core.documents import Document
from core.errors import InputError
from core.formats.io.columns import KNOWN_KEYS, Roles, column_key, guess_roles, is_pair_table, named_column
from core.formats.io.decoding import storable
from core.formats.io.json_values import looks_like_json
from core.formats.io.report import quote
from core.formats.io.rows import Row, Table, source_table
from core.formats.io.sources import Source
from core.formats.io.values import parse_cell_id, parse_split
from core.formats.native import FIELDS
from core.formats.registry import Format, Items
from core.formats.social.conversations import Post
from core.formats.tables.pair_rows import read_pairs

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d\d", re.I)
_NO_PARENT = {"nan", "null", "none", "na", "n/a", "<na>", "-", "0", "-1"}
# Reddit's dumps put the parent's type before its id.
_REDDIT_TYPE = re.compile(r"^t[13]_")
_SAMPLE_ROWS = 200


class NoTextColumnError(InputError):
    """In a folder, such a table is a list about the corpus and not a part of it."""


def open_table(source: Source) -> tuple[Table, Roles]:
    table = _json_table(source) if looks_like_json(source.head) else source_table(source)
    try:
        return table, guess_roles(table.columns, [row.cells for row in table.sample], source.options.columns)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None


def read(source: Source) -> Items:
    table, roles = open_table(source)
    _check_roles(source, table, roles)
    if is_pair_table(roles):
        yield from read_pairs(source, table, roles)
        return
    others = {column: _field_name(column) for column in table.columns if column not in roles.values()}
    if roles["author"]:
        others[roles["author"]] = "author"
    ids = {parse_cell_id(row.cells[roles["id"]]) for row in table.sample} if roles["id"] else set()
    for line, cells in table.rows:
        with source.row(line):
            values = {role: cells.get(column, "") for role, column in roles.items() if column}
            if not values["text"].strip():
                source.warn("Rows with no text, passed over", line)
                if roles["parent"] and values["id"].strip():  # It still joins its replies to its parent.
                    yield line, replace(_post(values, ids), context=True)
            elif roles["parent"]:
                yield line, _post(values, ids)
            else:
                extra = {name: cell for column, cell in cells.items() if (name := others.get(column)) and cell.strip()}
                yield line, replace(_document(values), extra=extra)


def _check_roles(source: Source, table: Table, roles: Roles) -> None:
    text = roles["text"]
    if not text:
        raise NoTextColumnError(
            f"{source.name}: no column looks like the text. Choose it (--text-column) from: {', '.join(table.columns)}."
        )
    if roles["parent"] and not roles["id"]:
        raise InputError(f"{source.name}: a parent column needs an id column to refer to. Choose it (--id-column).")
    if "text" in source.options.columns or column_key(text) in KNOWN_KEYS:
        return
    if len(text.split()) > 5 or text[-1] in ".!":
        raise InputError(
            f"{source.name} seems to have no header: its first row holds {quote(text)}. Add a row of names."
        )
    source.report.warn("Tables whose text column was chosen by its content", f"{source.name}, column {text!r}")


def _field_name(column: str) -> str | None:
    """None for a column without a name, such as the row numbers that pandas writes."""
    if re.fullmatch(r"column \d+|Unnamed: \d+", column):
        return None
    name = re.sub(r"\W+", "_", column.lower()).strip("_") or column
    return f"{name}_column" if name in FIELDS else name


def _id(cell: str) -> str | None:
    if _ROUNDED.fullmatch(cell.strip()):
        raise InputError(
            f"The id {cell} is a long number that was rounded when the table was saved. Export the table again with "
            "its ids as text."
        )
    return parse_cell_id(cell)


def _document(values: Mapping[str, str]) -> Document:
    return Document(
        id=_id(values.get("id", "")) or "",
        text=values["text"],
        domain=values.get("domain", "").strip() or None,
        genre=values.get("genre", "").strip() or None,
        split=parse_split(values.get("split")),
        conversation=_id(values.get("conversation", "")),
    )


def _post(values: Mapping[str, str], ids: set[str | None]) -> Post:
    post, parent = _document(values), _id(values["parent"])
    if not post.id:
        raise InputError("The post has no id, which replies need to refer to it.")
    if parent and parent not in ids and parent.lower() in _NO_PARENT:
        parent = None
    elif parent and not _REDDIT_TYPE.match(post.id):
        parent = _REDDIT_TYPE.sub("", parent)
    author = parse_cell_id(values.get("author", ""))
    return Post(post.id, post.text.strip(), author, parent, post.conversation, post.domain, post.genre, post.split)


def _json_table(source: Source) -> Table:
    rows = (Row(line, _flat(record)) for line, outer in source.records() for record in _unwrapped(outer))
    sample = tuple(islice(rows, _SAMPLE_ROWS))
    columns = tuple({column: None for row in sample for column in row.cells})
    if not columns:
        raise InputError(f"{source.name} holds no JSON object with fields.")
    blank = dict.fromkeys(columns, "")
    filled = (Row(line, blank | cells) for line, cells in chain(sample, rows))
    return Table(source.name, columns, tuple(Row(line, blank | cells) for line, cells in sample), filled)


def _unwrapped(record: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """The rows of {"reviews": [{…}, …]}, and of objects that hold a column in each field, as pandas writes them."""
    text = record.get(named_column(list(record), "text") or "")
    lists = [value for value in record.values() if value and isinstance(value, list) and isinstance(value[0], dict)]
    if isinstance(text, str):
        return [record]
    if lists and named_column(list((longest := max(lists, key=len))[0]), "text"):
        return (item for item in longest if isinstance(item, dict))
    if not isinstance(text, list | dict) or any(
        type(v) is not type(text) or len(v) != len(text) for v in record.values()
    ):
        return [record]
    if isinstance(text, dict):
        return ({name: column.get(index) for name, column in record.items()} for index in text)
    return (dict(zip(record, row, strict=True)) for row in zip(*record.values(), strict=True))


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict) and not prefix:
            cells |= _flat(value, f"{name}.")
        else:
            text = value if isinstance(value, str) else "" if value is None or value != value else json.dumps(value)
            cells[storable(prefix + name)] = storable(text)
    return cells


def _detect(source: Source) -> bool:
    """A file with another extension is a table only if it has a header: a text column by name, and another column."""
    if source.is_workbook or source.first_records or source.suffix in _TABLE_SUFFIXES:
        return True
    if source.is_binary:
        return False
    try:
        table = source_table(source.quiet())
    except InputError:
        return False
    chosen = source.options.columns.get("text")
    short = all(len(column.split()) <= 4 for column in table.columns)
    if len(table.columns) < 2 or not short or not named_column(table.columns, "text"):
        return chosen in table.columns
    # Prose can start with "Review, part 2", but its other lines do not have the same number of commas.
    return bool(table.sample) and table.is_even


FORMATS = (Format("table", "Table", _detect, read, extensions=(*_TABLE_SUFFIXES, ".xlsx", ".json"), rank=3),)
