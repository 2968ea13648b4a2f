"""What went wrong or looked odd while reading, and what a writer left out."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from core.errors import InputError

_BAD_ROWS_KEPT = 100
_EXAMPLES_KEPT = 3


class BadRow(NamedTuple):
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.message}"


class BadRowError(InputError):
    """Reading stopped at a row that could have been skipped."""

    def __init__(self, row: BadRow) -> None:
        super().__init__(row)
        self.row = row

    def __str__(self) -> str:
        return f"{self.row} Correct it, or choose to skip bad rows (--skip-bad-rows)."


@dataclass
class Tally:
    """Counts things by kind and keeps the first few examples of each."""

    _counts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, list[str]] = field(default_factory=dict)

    def add(self, kind: str, example: str, count: int = 1) -> None:
        if count:
            self._counts[kind] += count
            examples = self._examples.setdefault(kind, [])
            if len(examples) <= _EXAMPLES_KEPT and example not in examples:
                examples.append(example)

    def lines(self) -> list[str]:
        return [
            f"{kind}: {self._counts[kind]:,} ({'; '.join(examples[:_EXAMPLES_KEPT])}"
            f"{'; …' * (len(examples) > _EXAMPLES_KEPT)})"
            for kind, examples in self._examples.items()
        ]


@dataclass
class Report:
    """Filled while documents are read. `bad_rows` holds the first of the `bad_row_count` rows that were skipped."""

    bad_rows: list[BadRow] = field(default_factory=list)
    bad_row_count: int = 0
    _warnings: Tally = field(default_factory=Tally)

    @property
    def warnings(self) -> list[str]:
        """One line per kind of oddity, with its count and first places."""
        return self._warnings.lines()

    def warn(self, kind: str, place: str, count: int = 1) -> None:
        self._warnings.add(kind, place, count)

    def reject(self, row: BadRow, skip: bool) -> None:
        """Stops reading, unless the user chose to skip bad rows."""
        if not skip:
            raise BadRowError(row) from None
        self.bad_row_count += 1
        if len(self.bad_rows) < _BAD_ROWS_KEPT:
            self.bad_rows.append(row)


def quote(value: object) -> str:
    """A user's value, short enough for a message."""
    shown = repr(value[:100] if isinstance(value, str) else value)
    return shown if len(shown) <= 60 else f"{shown[:57]}…"
