"""Sheets with a stray cell far from the table. calamine would hold every empty cell between the two in memory."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from core.errors import InputError
from core.formats.io import limits

_SMALL_AREA = 1_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Z]{1,3})(\d{1,8})["'][^<>]*(?<!/)>""")
_REFERENCE = re.compile(rb"""(<(?:\w+:)?(c|row)\s(?:[^<>]*?\s)??r=["'])([A-Z]{0,3})(\d{1,8})(["'][^<>]*>)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"

_SparseRows = list[tuple[int, dict[int, object]]]


def without_gaps(archive: zipfile.ZipFile) -> tuple[bytes, dict[str, list[int]]] | None:
    """An xlsx workbook whose large sheets have lost their empty rows and columns, and the numbers that the rows had.

    None where no sheet gains from that.
    """
    squeezed, numbers = {}, {}
    for name, part in _sheet_parts(archive).items():
        if result := _squeezed(archive.read(part)):
            squeezed[part], numbers[name] = result
    if not squeezed:
        return None
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, squeezed.get(part) or archive.read(part))
    return stream.getvalue(), numbers


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The file in the archive for each sheet's name."""
    parts = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= parts:
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/") for link in links}
    return {
        sheet.get("name", ""): targets[value]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id") and targets.get(value) in parts
    }


def _squeezed(sheet: bytes) -> tuple[bytes, list[int]] | None:
    letters, numbers = set(), set()
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        numbers.add(int(cell[2]))
    if not numbers:
        return None
    _check_area(len(letters) * len(numbers))
    columns, rows = sorted(letters, key=_column_number), sorted(numbers)
    if _column_number(columns[-1]) * rows[-1] <= max(_SMALL_AREA, 2 * len(columns) * len(rows)):
        return None
    new_columns = {column: _column_letters(number) for number, column in enumerate(columns, 1)} | {b"": b""}
    new_rows = {row: number for number, row in enumerate(rows, 1)}

    def moved(tag: re.Match[bytes]) -> bytes:
        if tag[5].endswith(b"/>"):  # It has a style and no value.
            return b""
        return b"%s%s%d%s" % (tag[1], new_columns.get(tag[3], b"A"), new_rows.get(int(tag[4]), 1), tag[5])

    return _REFERENCE.sub(moved, sheet), rows


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> bytes:
    return _column_letters((number - 1) // 26) + bytes([ord("A") + (number - 1) % 26]) if number else b""


def _check_area(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise InputError(f"a sheet's rows and columns span more than the limit of {limits.SHEET_CELLS:,} cells")


def is_open_document(archive: zipfile.ZipFile) -> bool:
    return "content.xml" in archive.namelist()


def open_document_sheets(
    archive: zipfile.ZipFile,
) -> Iterator[tuple[str, Callable[[], Iterator[tuple[int, list[object]]]]]]:
    """Each sheet's name, and a function that gives its numbered rows without the empty rows and columns."""
    rows: _SparseRows = []
    columns: set[int] = set()
    number = 1
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_TABLE}table-row":
                repeats = _count(element, f"{_TABLE}number-rows-repeated")
                if cells := _open_document_cells(element):
                    columns.update(cells)
                    _check_area((len(rows) + repeats) * len(columns))
                    rows += [(number + repeat, cells) for repeat in range(repeats)]
                number += repeats
                element.clear()
            elif element.tag == f"{_TABLE}table":
                yield element.get(f"{_TABLE}name", ""), partial(_dense, rows, sorted(columns))
                rows, columns, number = [], set(), 1


def _dense(rows: _SparseRows, columns: list[int]) -> Iterator[tuple[int, list[object]]]:
    return ((number, [cells.get(column, "") for column in columns]) for number, cells in rows)


def _count(element: Element, attribute: str) -> int:
    value = element.get(attribute, "1")
    return int(value[:9]) if value.isdecimal() else 1


def _open_document_cells(row: Element) -> dict[int, object]:
    cells: dict[int, object] = {}
    column = 0
    for cell in row:
        repeats = min(_count(cell, f"{_TABLE}number-columns-repeated"), limits.COLUMNS)
        if (value := _open_document_value(cell)) != "":
            cells |= dict.fromkeys(range(column, column + repeats), value)
        column += repeats
    return cells


def _open_document_value(cell: Element) -> object:
    if (number := cell.get(f"{_OFFICE}value")) and re.fullmatch(r"-?\d+(\.\d*)?([eE][-+]?\d+)?", number):
        return float(number)
    if truth := cell.get(f"{_OFFICE}boolean-value"):
        return truth.lower() == "true"
    given = cell.get(f"{_OFFICE}date-value") or cell.get(f"{_OFFICE}string-value")
    return given or "\n".join(map(_paragraph, cell.findall(f"{_TEXT}p")))


def _paragraph(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(_count(element, f"{_TEXT}c"), 10_000)
    special = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag)
    return special or (element.text or "") + "".join(_paragraph(child) + (child.tail or "") for child in element)
