"""Ranked phrases (eq. 1-3) and the cut-off that filters them."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, ModelWrapValidatorHandler, ValidationError, model_validator
from pydantic.dataclasses import dataclass

from core.errors import InputError

_TITLES = {"top_k": "top k", "min_count": "minimum count"}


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


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Cutoff:
    """Keep the `top_k` best phrases among those seen `min_count` times whose score reaches `threshold` (rho).

    Kind-of links are kept besides. The paper's own filter is Cutoff(top_k=None, min_count=1, threshold=5.0).
    """

    top_k: Annotated[int, Field(ge=0, strict=True)] | None = 15
    min_count: Annotated[int, Field(ge=1, strict=True)] = 2
    threshold: Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)] = 0.0

    @model_validator(mode="wrap")
    @classmethod
    def _name_the_setting(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0]
            name = list(cls.__dataclass_fields__)[name] if isinstance(name, int) else name
            wanted = fault["msg"].replace("Input should", "It must")
            raise InputError(f"The cut-off's {_TITLES.get(name, name)} is {fault['input']!r}. {wanted}.") from None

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
