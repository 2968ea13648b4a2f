"""Affect: SenticNet's values, or embeddings of any width, for single words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.knowledge.records import check_stamp, stamp

_FORMAT = "affect"


@dataclass(frozen=True)
class Affect:
    """Vectors of one width, by lower-case word."""

    vectors: Mapping[str, Sequence[float]]

    @property
    def width(self) -> int:
        return len(next(iter(self.vectors.values()), ()))

    @property
    def summary(self) -> str:
        return f"Words: {len(self.vectors):,}. Values per word: {self.width}."

    def to_record(self) -> dict[str, Any]:
        return stamp(_FORMAT, vectors=self.vectors)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Affect":
        check_stamp(_FORMAT, record)
        return cls(record["vectors"])
