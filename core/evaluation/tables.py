"""Tables as data, so that the pages, the command, the report, CSV and LaTeX all show the same figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.evaluation.analysis.results import Example
from core.evaluation.resampling import Interval
from core.formats.io.rows import table_bytes

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "³": "$^3$", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"“": "``", "”": "''", "–": "--", "−": "$-$"}
)
_LEAST_P = 0.001

INTERVALS = "Brackets hold 95% intervals over documents, and are left out where too few documents count."


class Cell(NamedTuple):
    """A label, a count or a score. None is undefined, and the empty text is "does not apply"."""

    value: str | int | float | None = ""
    low: float | None = None
    high: float | None = None
    examples: Sequence[Example] = ()
    digits: int = 3
    is_p: bool = False
    scale: int = 1
    sign: str = ""

    def __str__(self) -> str:
        if self.value is None or isinstance(self.value, str):
            return "undefined" if self.value is None else self.value
        if isinstance(self.value, int):
            return f"{self.value:,}"
        if self.is_p and self.value < _LEAST_P:
            return f"< {_LEAST_P}"
        rough = min(self.digits, 2)
        if self.low is None or self.high is None:
            return self._number(self.value, self.digits)
        low, high = self._number(self.low, rough), self._number(self.high, rough)
        return f"{self._number(self.value, self.digits)} ({low} to {high})"

    def _number(self, value: float, digits: int) -> str:
        return f"{self.scale * value:{self.sign}z.{digits}f}"


@dataclass(frozen=True)
class Table:
    """Each row starts with its label."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def to_csv(self) -> bytes:
        """Unrounded, with the bounds of intervals in columns of their own."""
        bounded = [any(row[index].low is not None for row in self.rows) for index in range(len(self.columns))]

        def spread(triples: Iterable[Sequence[object]]) -> list:
            return [part for triple, wide in zip(triples, bounded, strict=True) for part in triple[: 3 if wide else 1]]

        columns = spread((column, f"{column} low", f"{column} high") for column in self.columns)
        return table_bytes(columns, map(spread, self.rows))

    def to_markdown(self) -> str:
        rows = (self.columns, ["---"] * len(self.columns), *self.rows)
        return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in rows)

    def to_latex(self) -> str:
        """Needs the booktabs package."""
        head, *body = (
            " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\" for row in (self.columns, *self.rows)
        )
        caption = f"{self.title}. {self.note}".strip().translate(_LATEX)
        return "\n".join(
            [
                r"\begin{table}\centering\small",
                rf"\begin{{tabular}}{{l{'r' * (len(self.columns) - 1)}}}",
                *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}",
                rf"\caption{{{caption}}}",
                "\\end{table}\n",
            ]
        )


def count(examples: Iterable[Example]) -> Cell:
    listed = list(examples)
    return Cell(len(listed), examples=listed)


def points(score: Interval, signed: bool = False) -> Cell:
    """Shows a score out of 100, as papers do."""
    return Cell(*score, digits=1, scale=100, sign="+" if signed else "")


def p_value(p: float | None) -> Cell:
    return Cell(p, is_p=True)
