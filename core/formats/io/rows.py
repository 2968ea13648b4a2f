"""Tables as people save them, and CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from core.errors import InputError
from core.formats.io import limits
from core.formats.io.columns import KNOWN_KEYS, column_key, find_column, header_index
from core.formats.io.decoding import NOT_DECODED, UNDECODABLE
from core.formats.io.delimited import Cells, delimited_rows
from core.formats.io.options import ReadOptions
from core.formats.io.problems import BadRow, Report
from core.formats.io.sources import Source, file_source
from core.formats.io.workbooks import sheet_rows

_SAMPLE_ROWS = 200
_FENCE = re.compile(r"```\w*")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class TableRow(NamedTuple):
    """`line` is where the row starts in the file, or its number in the sheet. `cells` has every column."""

    line: int
    cells: dict[str, str]
    record: dict[str, Any] | None = None  # The JSON object that the cells were made from.


@dataclass(frozen=True)
class Table:
    """`rows` can be gone through once. `sample` copies the first; if `is_even`, most are as wide as the header."""

    name: str
    columns: tuple[str, ...]
    sample: tuple[TableRow, ...]
    rows: Iterator[TableRow]
    is_even: bool = True

    def column(self, *names: str) -> str:
        """The column that has one of `names`, whatever its letter case and spacing."""
        if column := find_column(self.columns, *names):
            return column
        raise InputError(f"{self.name} has no column {names[0]!r}. Its columns are: {', '.join(self.columns)}.")


def read_table(path: Path, expected: Sequence[str] = (), encoding: str | None = None) -> Table:
    """A CSV, TSV or workbook, maybe gzipped. `expected` column names help to tell the header from a title above it."""
    return source_table(_source(path, encoding), expected)


def read_rows(path: Path, encoding: str | None = None) -> Iterator[Cells]:
    """The line and cells of each row that is not empty, for files that may have no header."""
    return _cells(_source(path, encoding), KNOWN_KEYS)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a text file, maybe gzipped; none for a workbook."""
    source = _source(path, None)
    return iter(()) if source.is_binary else source.lines()


class _NoSkipping(Report):
    """The callers of `read_table` offer no skipping, so their errors must not suggest it."""

    def reject(self, row: BadRow, skip: bool) -> None:
        raise InputError(str(row)) from None


def _source(path: Path, encoding: str | None) -> Source:
    return file_source(path, ReadOptions(encoding=encoding), _NoSkipping())


def source_table(source: Source, expected: Sequence[str] = ()) -> Table:
    known = frozenset(map(column_key, expected)) or KNOWN_KEYS | {
        column_key(name) for name in source.options.columns.values() if name
    }
    cells = _cells(source, known)
    first = list(islice(cells, _SAMPLE_ROWS))
    if not first:
        raise InputError(f"{source.name} is empty.")
    at = header_index([row for _, row in first], known)
    if (width := len(first[at][1])) > limits.COLUMNS:
        raise InputError(
            f"{source.name} has {width:,} columns, and the limit is {limits.COLUMNS:,}. Check its line ends."
        )
    columns = _column_names(first[at][1])
    sample = tuple(_row(line, row, columns) for line, row in first[at + 1 :])
    rows = _rows(source, chain(first[at + 1 :], cells), first[at][1])
    is_even = sum(len(row) == len(columns) for _, row in first[at:]) > 0.8 * len(first[at:])
    return Table(source.name, columns, sample, rows, is_even)


def _rows(source: Source, cells: Iterable[Cells], header: list[str]) -> Iterator[TableRow]:
    columns = _column_names(header)
    named = max(number for number, name in enumerate(header, 1) if name.strip())
    for line, row in cells:
        if row == header:  # Files that were joined end to end.
            source.warn("Rows that repeat the header, passed over", line)
        elif source.is_workbook and not "".join(row[:named]).strip():
            source.warn("Stray cells outside the table, passed over", line)
        elif any(cell.strip() for cell in row[len(columns) :]):
            counts = f"The row has {len(row)} cells, and the header {len(columns)}."
            source.bad_row(line, f"{counts} Put quotes around a cell that holds the separator.")
        elif UNDECODABLE in "".join(row):
            source.bad_row(line, NOT_DECODED)
        else:
            if len(row) < named:
                source.warn("Rows with fewer cells than the header; the rest count as empty", line)
            yield _row(line, row, columns)


def _row(line: int, cells: list[str], columns: Sequence[str]) -> TableRow:
    cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
    return TableRow(line, dict(zip(columns, cells + [""] * (len(columns) - len(cells)), strict=False)))


def _column_names(header: Sequence[str]) -> tuple[str, ...]:
    names, counts = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").replace(UNDECODABLE, "\ufffd").split()) or f"column {number}"
        counts[name] += 1
        names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return tuple(names)


def _cells(source: Source, known: frozenset[str]) -> Iterator[Cells]:
    if source.is_binary and not source.is_workbook:
        raise InputError(f"{source.name} is not a table. Save it as CSV or xlsx.")
    rows = sheet_rows(source, known) if source.is_workbook else delimited_rows(source, known)
    # A table that was copied from a chat keeps its code fence.
    return ((line, row) for line, row in rows if any(map(str.strip, row)) and not _FENCE.fullmatch("".join(row)))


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
