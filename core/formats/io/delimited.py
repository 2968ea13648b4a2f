"""The rows of a CSV or TSV file, whatever its separator, quoting and line ends."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from core.formats.io import limits
from core.formats.io.columns import header_index, known_names
from core.formats.io.sources import Source

Cells = tuple[int, list[str]]

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 200
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*?(?:\r\n|\r|\n)', re.I)
# The csv module ends a row at any CR or LF, even in a file whose lines end otherwise. No decoded text holds these lone
# surrogates, so they can stand in for such a character, and for a separator that never occurs.
_CR, _LF, _NO_SEPARATOR = "\udc0d", "\udc0a", "\udc1f"
_STRAY_CR = re.compile(r"\r(?!\r?(?:\n|\Z))")

csv.field_size_limit(limits.RECORD_CHARACTERS)


class _Dialect(NamedTuple):
    separator: str
    quoted: bool = True
    padded: bool = False
    width: int = 0


def delimited_rows(source: Source, known: frozenset[str]) -> Iterator[Cells]:
    """`known` column names help to tell the separator."""
    head = source.head
    end = "\r" if head.count("\r") - head.count("\r\n") > head.count("\n") else "\n"
    dialect = _detect_dialect(head, end, known)
    for line, cells in _parse(source.lines(end), end, dialect):
        if isinstance(cells, list):
            yield line, cells
        elif dialect.separator in ("\t", _NO_SEPARATOR):  # Such files often have no quoting at all.
            yield line, cells.rstrip("\r\n").split(dialect.separator)
        else:
            source.bad_row(line, 'A quoted cell is not closed properly. Write a quotation mark inside a cell as "".')


def _parse(lines: Iterable[tuple[int, str]], end: str, dialect: _Dialect) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's cells, or its first line if it does not parse. A stray quote then swallows no other row."""
    rest, again, taken = iter(lines), deque[tuple[int, str]](), list[tuple[int, str]]()

    def next_line() -> str | None:
        if (numbered := again.popleft() if again else next(rest, None)) is None:
            return None
        taken.append(numbered)
        number, line = numbered
        if number == 1 and _HINT.fullmatch(line):
            return ""
        return line.replace("\n", _LF) if end == "\r" else _STRAY_CR.sub(_CR, line)

    quote = '"' if dialect.quoted else None
    while True:
        fed = iter(next_line, None)
        try:
            for row in csv.reader(
                fed, delimiter=dialect.separator, quotechar=quote, skipinitialspace=dialect.padded, strict=True
            ):
                if dialect.separator == "\t" and _has_stray_quotes(row, taken, dialect.width):
                    break
                yield taken[0][0], [c if c.isascii() else c.replace(_CR, "\r").replace(_LF, "\n") for c in row]
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        yield taken[0]
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _has_stray_quotes(row: list[str], lines: list[tuple[int, str]], width: int) -> bool:
    """Whether quotation marks in unquoted text made one row of lines that are whole rows, or one cell of two."""
    if len(lines) == 1:
        return len(row) < width == lines[0][1].count("\t") + 1
    tabs = [line.count("\t") for _, line in lines if line.strip()]
    return width > 1 and tabs[0] > 0 and tabs.count(width - 1) > max(1, len(tabs) / 2)


def _sample(head: str, end: str, dialect: _Dialect) -> tuple[list[list[str]], int]:
    """The first rows that are not empty, and how many more did not parse."""
    parsed = [
        cells for _, cells in islice(_parse(enumerate(io.StringIO(head, newline=end), 1), end, dialect), _SAMPLE_ROWS)
    ]
    rows = [cells for cells in parsed if isinstance(cells, list)]
    return [row for row in rows if any(map(str.strip, row))], len(parsed) - len(rows)


def _detect_dialect(head: str, end: str, known: frozenset[str]) -> _Dialect:
    """The one under which the header has most known names, and then most rows are as wide as the header."""

    def header_and_fit(dialect: _Dialect) -> tuple[list[str], tuple[int, float, int]]:
        rows, errors = _sample(head, end, dialect)
        if not rows:
            return [], (0, 0, 0)
        at = header_index(rows, known)
        width = len(rows[at])
        share = sum(len(row) == width for row in rows[at:]) / (len(rows) - at + errors) if width > 1 else 0
        # Commas occur in text, so a file that fits a tab as well as a comma is tab-separated.
        return rows[at], (known_names(rows[at], known), share + 1e-6 * (dialect.separator == "\t"), width)

    hint = _HINT.match(head.replace("\r", "\n"))
    dialects = [_Dialect(separator) for separator in (hint[1] if hint and hint[1] != '"' else _SEPARATORS)]
    dialects += [dialect._replace(quoted=False) for dialect in dialects if dialect.separator == "\t"]
    fits = {dialect: header_and_fit(dialect) for dialect in dialects}
    best = max(dialects, key=lambda dialect: fits[dialect][1])
    header = fits[best][0]
    if len(header) == 1:  # Its commas are the text's own, whether or not they are quoted.
        return _Dialect(_NO_SEPARATOR)
    return best._replace(padded=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]), width=len(header))
