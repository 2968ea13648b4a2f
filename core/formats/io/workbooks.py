"""The rows of an Excel or OpenDocument workbook, as text."""

import io
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import count, islice
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from core.errors import InputError
from core.formats.io.columns import known_names
from core.formats.io.decoding import storable
from core.formats.io.sources import DAMAGED, Source, read_whole
from core.formats.io.sparse_sheets import is_open_document, open_document_sheets, without_gaps

# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15

# Gives a sheet's rows that are not empty, each with its number.
_Sheet = Callable[[], Iterator[tuple[int, list[object]]]]


def sheet_rows(source: Source, known: frozenset[str]) -> Iterator[tuple[int, list[str]]]:
    """Reads the first sheet among those with most `known` column names, so that a cover sheet is passed over."""
    try:
        sheets = {name: sheet for name, sheet in _sheets(read_whole(source)).items() if next(sheet(), None)}
    except (CalamineError, ParseError, InputError, *DAMAGED) as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read ({error}). Save it as xlsx or CSV."
        ) from None
    if not sheets:
        return
    chosen = max(sheets, key=lambda name: max(known_names(row, known) for _, row in islice(sheets[name](), 50)))
    for name in sheets:
        if name != chosen:
            source.report.warn("Sheets not read; save each as a file of its own", f"{source.name}, {name}")
    for number, row in sheets[chosen]():
        yield number, [_text(cell) for cell in row]


def _sheets(content: bytes) -> dict[str, _Sheet]:
    row_numbers: dict[str, list[int]] = {}
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        if is_open_document(archive):
            return dict(open_document_sheets(archive))
        content, row_numbers = without_gaps(archive) or (content, {})
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: partial(_rows, workbook.get_sheet_by_name(name), row_numbers.get(name)) for name in workbook.sheet_names
    }


def _rows(sheet: CalamineSheet, numbers: list[int] | None) -> Iterator[tuple[int, list[object]]]:
    for number, row in zip(numbers or count(1), sheet.iter_rows() if sheet.height else (), strict=False):
        if row.count("") < len(row):
            yield number, list(row)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _EXACT_BELOW else f"{cell:.14E}"
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return storable(str(cell))
