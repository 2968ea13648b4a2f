"""The rows of an Excel or OpenDocument workbook, as text."""

import io
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from core.errors import InputError
from core.formats.io.columns import known_names
from core.formats.io.decoding import storable
from core.formats.io.sources import Source, read_whole

# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15


def sheet_rows(source: Source, known: frozenset[str]) -> Iterator[tuple[int, list[str]]]:
    """Reads the first sheet among those with most `known` column names, so that a cover sheet is passed over."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_whole(source)))
        sheets = [sheet for sheet in map(workbook.get_sheet_by_name, workbook.sheet_names) if sheet.height]
    except CalamineError as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read ({error}). Save it as xlsx or CSV."
        ) from None
    if not sheets:
        return
    sheet = max(sheets, key=lambda sheet: _known_names(sheet, known))
    for other in sheets:
        if other is not sheet:
            source.report.warn("Sheets not read; save each as a file of its own", f"{source.name}, {other.name}")
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [_text(cell) for cell in row]


def _known_names(sheet: CalamineSheet, known: frozenset[str]) -> int:
    return max(known_names(row, known) for row in islice(sheet.iter_rows(), 50))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _EXACT_BELOW else f"{cell:.14E}"
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return storable(str(cell))
