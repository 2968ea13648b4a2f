"""Tables whose rows are documents, posts or pairs: CSV, TSV, workbooks, and JSON objects with other names than ours."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.documents import Document
from core.errors import InputError
from core.formats.io.columns import (
    KNOWN_KEYS,
    Roles,
    column_key,
    find_column,
    guess_roles,
    is_json_source,
    is_pair_table,
    named_column,
)
from core.formats.io.json_values import looks_like_json, storable_value
from core.formats.io.problems import quote
from core.formats.io.rows import Table, TableRow, source_table
from core.formats.io.sources import Source
from core.formats.io.values import parse_cell_id, parse_split
from core.formats.native import FIELDS, from_record
from core.formats.registry import Format, Items
from core.formats.social.conversations import Post
from core.formats.tables.json_rows import json_table
from core.formats.tables.pair_rows import read_pairs
from core.formats.typed_digests import MARKUP_DECODED, noting_typed
from core.formats.unread_labels import label_fields
from core.text.cleaning import decode_markup

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d\d", re.I)
_NO_PARENT = {"nan", "null", "none", "na", "n/a", "<na>", "-", "0", "-1", "root"}
# Reddit's dumps put the parent's type before its id.
_REDDIT_TYPE = re.compile(r"^t[13]_")


class NoTextColumnError(InputError):
    """In a folder, such a table is a list about the corpus and not a part of it."""


def open_table(source: Source) -> tuple[Table, Roles]:
    table = json_table(source) if looks_like_json(source.head) else source_table(source)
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
    truncated = find_column(table.columns, "truncated")
    for row in table.rows:
        with source.row(row.line):
            if _has_native_labels(row.record or {}):
                yield row.line, from_record(row.record or {})
                continue
            values = {role: row.cells.get(column, "") for role, column in roles.items() if column}
            _check_text(row, roles["text"] or "")
            if truncated and row.cells[truncated].lower() == "true" and "…" in values["text"]:
                source.warn("Tweets that are cut short in the file", row.line)
            if not values["text"].strip():
                source.warn("Rows with no text, passed over", row.line)
                if roles["parent"] and values["id"].strip():  # It still joins its replies to its parent.
                    yield row.line, replace(_post(values, ids), context=True)
            elif roles["parent"]:
                post = _post(values, ids)
                yield row.line, replace(post, decoded=_decoded(post.text, row))
            else:
                document = replace(_document(values), extra=_extra(row, others, roles))
                yield (
                    row.line,
                    _with_markup_decoded(document, source, row) if source.options.decode_markup else document,
                )


def _has_native_labels(record: Mapping[str, Any]) -> bool:
    """A file of native records with fields of its own may start with unlabelled ones."""
    return "text" in record and any(isinstance(record[name], list) for name in record.keys() & FIELDS - {"text", "id"})


def _check_text(row: TableRow, column: str) -> None:
    if row.record is not None and isinstance(value := row.record.get(column), list | dict):
        raise InputError(f"The field {column!r} is {quote(value)}, but must be text.")


def _extra(row: TableRow, others: Mapping[str, str | None], roles: Roles) -> dict[str, Any]:
    """An object with a "text" keeps its other fields as they are, like a native record."""
    if row.record is None or roles["text"] != "text":
        return {name: cell for column, cell in row.cells.items() if (name := others.get(column)) and cell.strip()}
    taken = {column for column in roles.values() if column in FIELDS}
    fields = {
        f"{name}_column" if name in FIELDS else name: value for name, value in row.record.items() if name not in taken
    }
    return storable_value(fields)


def _decoded(text: str, row: TableRow) -> str:
    # twarc-csv writes a line end as a backslash and an n.
    return decode_markup(text.replace("\\n", "\n") if "__twarc.version" in row.cells else text)


def _with_markup_decoded(document: Document, source: Source, row: TableRow) -> Document:
    """An object with an "id" and a "text" is a native record, and another tool's labels count in the text as it is."""
    if {"id", "text"} <= set(row.record or ()) or label_fields(document):
        return document
    text = _decoded(document.text, row)
    if text == document.text or not text.strip():
        return document
    source.warn(MARKUP_DECODED, row.line)
    return noting_typed(replace(document, text=text), document.text)


def _check_roles(source: Source, table: Table, roles: Roles) -> None:
    text = roles["text"]
    if not text:
        nested = [name for name in table.columns if is_json_source([row.cells[name] for row in table.sample])]
        cause = f" Lists or objects, and no text, are in: {', '.join(nested[:20])}." if nested else ""
        raise NoTextColumnError(
            f"{source.name}: no column looks like the text. Choose it (--text-column) from: "
            f"{', '.join(table.columns[:100])}.{cause}"
        )
    if roles["parent"] and not roles["id"]:
        raise InputError(f"{source.name}: a parent column needs an id column to refer to. Choose it (--id-column).")
    if "text" in source.options.columns or {column_key(text), column_key(text.rpartition(".")[2])} & KNOWN_KEYS:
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


def _detect(source: Source) -> bool:
    """A file with another extension is a table only if it has a header: a text column by name, and another column."""
    if source.is_workbook or source.first_records or source.suffix in _TABLE_SUFFIXES:
        return True
    if source.is_binary or source.is_markup:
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
