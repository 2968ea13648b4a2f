"""Tables as people save them, and CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from core.errors import InputError
from core.formats import limits
from core.formats.columns import KNOWN_KEYS, column_key, find_column
from core.formats.decoding import UNDECODABLE
from core.formats.json_values import NOT_DECODED
from core.formats.options import ReadOptions
from core.formats.report import Report
from core.formats.sources import Source, file_source
from core.formats.workbooks import sheet_rows

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*?(?:\r\n|\r|\n)', re.I)
# The csv module ends a row at any bare CR. No decoded text holds a lone surrogate, so one stands in for it.
_BARE_CR, _CR_STAND_IN = re.compile(r"\r(?!\r?\n|\Z)"), "\udc0d"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

csv.field_size_limit(limits.RECORD_CHARACTERS)

Cells = tuple[int, list[str]]


class Row(NamedTuple):
    """`line` is where the row starts in the file, or its number in the sheet. `cells` has every column."""

    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    """`rows` can be gone through once. `sample` is a copy of the first of them."""

    name: str
    columns: tuple[str, ...]
    sample: tuple[Row, ...]
    rows: Iterator[Row]

    def column(self, *names: str) -> str:
        """The column that has one of `names`, whatever its letter case and spacing."""
        if column := find_column(self.columns, *names):
            return column
        raise InputError(f"{self.name} has no column {names[0]!r}. Its columns are: {', '.join(self.columns)}.")


def read_table(path: Path, expected: Sequence[str] = (), encoding: str | None = None) -> Table:
    """A CSV, TSV or workbook, maybe gzipped. `expected` column names help to tell the header from a title above it."""
    return source_table(file_source(path, ReadOptions(encoding=encoding), Report()), expected, skippable=False)


def read_rows(path: Path, encoding: str | None = None) -> Iterator[Cells]:
    """The line and cells of each row that is not empty, for files that may have no header."""
    return _cells(file_source(path, ReadOptions(encoding=encoding), Report()), KNOWN_KEYS, skippable=False)


def source_table(source: Source, expected: Sequence[str] = (), *, skippable: bool = True) -> Table:
    known = frozenset(map(column_key, expected)) or KNOWN_KEYS | {
        column_key(name) for name in source.options.columns.values() if name
    }
    cells = _cells(source, known, skippable)
    first = list(islice(cells, _SAMPLE_ROWS))
    if not first:
        raise InputError(f"{source.name} is empty.")
    at = _header_index([row for _, row in first], known)
    columns = _column_names(first[at][1])
    sample = tuple(_row(line, row, columns) for line, row in first[at + 1 :])
    rows = _rows(source, chain(first[at + 1 :], cells), first[at][1], skippable)
    return Table(source.name, columns, sample, rows)


def _bad_row(source: Source, line: int, message: str, skippable: bool) -> None:
    if not skippable:
        raise InputError(f"{source.place(line)}: {message}")
    source.bad_row(line, message)


def _rows(source: Source, cells: Iterable[Cells], header: list[str], skippable: bool) -> Iterator[Row]:
    columns = _column_names(header)
    for line, row in cells:
        if row == header:  # Files that were joined end to end.
            source.warn("Rows that repeat the header, passed over", line)
        elif any(cell.strip() for cell in row[len(columns) :]):
            counts = f"The row has {len(row)} cells, and the header {len(columns)}."
            _bad_row(source, line, f"{counts} Put quotes around a cell that holds the separator.", skippable)
        elif any(UNDECODABLE in cell for cell in row):
            _bad_row(source, line, NOT_DECODED, skippable)
        else:
            yield _row(line, row, columns)


def _row(line: int, cells: list[str], columns: Sequence[str]) -> Row:
    cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
    return Row(line, dict(zip(columns, cells + [""] * (len(columns) - len(cells)), strict=False)))


def _column_names(header: Sequence[str]) -> tuple[str, ...]:
    names, counts = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").replace(UNDECODABLE, "\ufffd").split()) or f"column {number}"
        counts[name] += 1
        names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return tuple(names)


def _known_count(row: Sequence[str], known: frozenset[str]) -> int:
    return len(known & {column_key(cell) for cell in row if len(cell) < 80})


def _header_index(rows: list[list[str]], known: frozenset[str]) -> int:
    """The row with most known names among those about as full as the table; the first of equals."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    top = range(min(len(rows), _TITLE_ROWS))
    counts = [_known_count(rows[index], known) for index in top]
    if max(counts) > 1:
        return counts.index(max(counts))
    wide = [index for index in top if filled[index] >= usual] or [0]
    # A cell of the data can read "review" or "user" too, so one known name must come before any full row of data.
    named = [index for index in top if counts[index] and filled[index] >= min(usual, 2)]
    return named[0] if named and (named[0] <= wide[0] or usual <= 2) else wide[0]


def _cells(source: Source, known: frozenset[str], skippable: bool) -> Iterator[Cells]:
    if source.is_binary and not source.is_workbook:
        raise InputError(f"{source.name} is not a table. Save it as CSV or xlsx.")
    rows = sheet_rows(source, known) if source.is_workbook else _delimited(source, known, skippable)
    return ((line, row) for line, row in rows if any(map(str.strip, row)))


class _Dialect(NamedTuple):
    separator: str
    quoted: bool
    padded: bool = False

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.padded, strict=True)


def _line_end(head: str) -> str:
    return "\r" if head.count("\r") - head.count("\r\n") > head.count("\n") or "\n" not in head else "\n"


def _shielded(line: str, end: str) -> str:
    if end == "\r":
        return line.replace("\n", "\udc0a")
    return _BARE_CR.sub(_CR_STAND_IN, line) if "\r" in line[:-2] or line[-2:-1] == "\r" != line[-1] else line


def _sample(head: str, dialect: _Dialect) -> tuple[list[list[str]], int]:
    """The first rows, and how many more did not parse."""
    end = _line_end(head)
    reader = dialect.reader(_shielded(line, end) for line in io.StringIO(head, newline="" if end == "\r" else end))
    rows, errors = [], 0
    with suppress(StopIteration):
        while len(rows) + errors < _SAMPLE_ROWS:
            try:
                if any(map(str.strip, row := next(reader))):
                    rows.append(row)
            except csv.Error:
                errors += 1
    return rows, errors


def _detect_dialect(source: Source, known: frozenset[str]) -> _Dialect:
    """The separator under which the header has most known names, and then most rows are as wide as the header."""
    hint = _SEPARATOR_HINT.match(source.head)

    def fit(dialect: _Dialect) -> tuple[int, float, int]:
        rows, errors = _sample(source.head, dialect)
        if not rows:
            return 0, 0, 0
        at = _header_index(rows, known)
        width = len(rows[at])
        share = sum(len(row) == width for row in rows[at:]) / (len(rows) + errors)
        return _known_count(rows[at], known), round(share * (width > 1) + 0.01 * (dialect.separator == "\t"), 2), width

    # Many tab-separated files have no quoting, so a text may start with a quotation mark that is its own.
    dialects = [_Dialect(separator, True) for separator in (hint[1] if hint else _SEPARATORS)]
    dialects += [dialect._replace(quoted=False) for dialect in dialects if dialect.separator == "\t"]
    best = max(dialects, key=fit)
    rows, _ = _sample(source.head, best)
    header = rows[_header_index(rows, known)] if rows else []
    if len(header) == 1 and not hint:
        # One column: its commas are the text's own, whether or not it is quoted.
        return max((_Dialect("\udc1f", True), _Dialect("\udc1f", False)), key=lambda d: -_sample(source.head, d)[1])
    return best._replace(padded=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]))


def _delimited(source: Source, known: frozenset[str], skippable: bool) -> Iterator[Cells]:
    end, count = _line_end(source.head), 0
    if end == "\r" and "\r" not in source.head:
        end = "\n"

    def lines() -> Iterator[str]:
        nonlocal count
        for number, line in source.lines(end):
            count = number
            yield "" if number == 1 and _SEPARATOR_HINT.fullmatch(line) else _shielded(line, end)

    reader = _detect_dialect(source, known).reader(lines())
    while True:
        start = count + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            where = f", which runs to line {count}," if count > start else ""
            message = f'A quoted cell{where} is not closed properly. Write a quotation mark inside a cell as "".'
            _bad_row(source, start, message, skippable)
        else:
            yield start, [c if c.isascii() else c.replace(_CR_STAND_IN, "\r").replace("\udc0a", "\n") for c in row]


def write_table(stream: IO[str], columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """CSV with the byte-order mark that makes Excel read UTF-8. Open `stream` with newline="".

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which reading takes off again.
    """
    stream.write("\ufeff")
    csv.writer(stream).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in chain([columns], rows)
    )


def table_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """`write_table` for a download button."""
    stream = io.StringIO(newline="")
    write_table(stream, columns, rows)
    return stream.getvalue().encode()
