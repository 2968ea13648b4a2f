"""Ranked phrases (eq. 1-3) and the cut-off that filters them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from core.errors import InputError


class RankedPhrase(NamedTuple):
    """A phrase that shares `count` sentences with the mention word `word`."""

    word: str
    phrase: str
    count: int  # type: ignore[assignment]  # hides tuple.count
    tf: float
    idf: float
    score: float
    kind_of: bool


def best_first(row: RankedPhrase) -> tuple[float, int, str]:
    return -row.score, -row.count, row.phrase


@dataclass(frozen=True)
class Cutoff:
    """Keep the `top_k` best phrases among those seen `min_count` times whose score reaches `threshold` (rho).

    Kind-of links are kept besides. The paper's own filter is Cutoff(top_k=None, min_count=1, threshold=5.0).
    """

    top_k: int | None = 15
    min_count: int = 2
    threshold: float = 0.0

    def __post_init__(self) -> None:
        for name, value, least in (
            ("top k", self.top_k or 0, 0),
            ("minimum count", self.min_count, 1),
            ("threshold", self.threshold, 0),
        ):
            if not least <= value < math.inf:
                raise InputError(f"The cut-off's {name} is {value}. Give a number from {least} up.")

    def split(self, ranked: Iterable[RankedPhrase]) -> tuple[list[RankedPhrase], list[RankedPhrase]]:
        """The kept and the dropped phrases, best first. A phrase that several mention words share appears once."""
        ranked = sorted(ranked, key=best_first)
        kinds = one_row_each(row for row in ranked if row.kind_of)
        passing = one_row_each(
            row
            for row in ranked
            if row.count >= self.min_count and row.score >= self.threshold and row.phrase not in kinds
        )
        kept = sorted([*kinds.values(), *list(passing.values())[: self.top_k]], key=best_first)
        taken = {row.phrase for row in kept}
        return kept, list(one_row_each(row for row in ranked if row.phrase not in taken).values())


def one_row_each(rows: Iterable[RankedPhrase]) -> dict[str, RankedPhrase]:
    """Each phrase's first row."""
    first: dict[str, RankedPhrase] = {}
    for row in rows:
        first.setdefault(row.phrase, row)
    return first
