"""A file's other columns as groups of reviews: dates by month, and numbers with many values in bands."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from core.formats.io.columns import column_key

PRODUCT = "Product"

_MOST_NUMBERS = 12
_BANDS = 4
_LONGEST_VALUE = 200
# From 1973 to 2286, in seconds.
_UNIX_TIMES = (1e8, 1e10)
# A stray "n/a" does not make a column text.
_READABLE = 0.9


def review_groups(columns: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str, str]]:
    """From each document's columns, (column, group, document). A document with an empty cell is in no group."""
    by_column: dict[str, dict[str, str]] = {}
    for document, cells in columns.items():
        for name, cell in cells.items():
            if isinstance(cell, str | int | float) and (value := " ".join(str(cell).split())):
                by_column.setdefault(name, {})[document] = value[:_LONGEST_VALUE]
    for name, values in by_column.items():
        title = name.replace("_", " ").capitalize()
        suffix, groups = _grouped(name, pd.Series(values))
        column = f"{title} (the file's column)" if title + suffix == PRODUCT else title + suffix
        yield from ((column, group, document) for document, group in groups.items())


def _grouped(name: str, values: Any) -> tuple[str, Any]:
    numbers = pd.to_numeric(values, errors="coerce")
    numbers = numbers[numbers.abs() < float("inf")]
    if len(numbers) < _READABLE * len(values):
        dates = _dates(values)
        return ("", values) if dates is None else (" (month)", dates.dt.strftime("%Y-%m"))
    if any(word in column_key(name) for word in ("time", "date", "created")) and numbers.between(*_UNIX_TIMES).all():
        return " (month)", pd.to_datetime(numbers, unit="s").dt.strftime("%Y-%m")
    if numbers.nunique() <= _MOST_NUMBERS or column_key(name).endswith(("id", "year", "sku", "code", "number")):
        return "", values
    bands = numbers.groupby(pd.qcut(numbers, _BANDS, labels=False, duplicates="drop"), dropna=False)
    ends = zip(bands.transform("min"), bands.transform("max"), strict=True)
    return "", pd.Series([f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in ends], numbers.index)


def _dates(values: Any) -> Any:
    """Only values with a year count: pandas also reads "May" and "4/5" as dates."""
    if values.str.contains(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d").mean() < _READABLE:
        return None
    with warnings.catch_warnings(action="ignore"):  # It warns when it has to guess the format.
        readings = [
            pd.to_datetime(values, errors="coerce", utc=True, dayfirst=first).dropna() for first in (False, True)
        ]
    dates = max(readings, key=len)
    return dates if len(dates) >= _READABLE * len(values) else None
