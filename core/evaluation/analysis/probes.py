"""What-if questions: their answers as plain data, and following a pair through edits to its text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any, NamedTuple

from core.documents import Span
from core.predictions import Explanation, Prediction

_PIECE = re.compile(r"\w+|\W")


class PhraseEffect(NamedTuple):
    """`switched` is the pair's probability with this one phrase switched: off if it is on, and on if it is off."""

    phrase: str
    source: str
    is_on: bool
    switched: float


@dataclass(frozen=True)
class Probe:
    """An explained prediction, and the measured effect of each phrase that the run knows for the mention."""

    prediction: Prediction
    effects: tuple[PhraseEffect, ...]

    def to_record(self) -> dict[str, Any]:
        prediction = self.prediction
        return {
            "prediction": [prediction.mention, prediction.anaphor, prediction.probability, prediction.label],
            "explanation": (prediction.explanation or Explanation()).to_record(),
            "effects": self.effects,
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Probe":
        mention, anaphor, probability, label = record["prediction"]
        explanation = Explanation.from_record(record["explanation"])
        prediction = Prediction(Span(*mention), Span(*anaphor), probability, label, explanation)
        return cls(prediction, tuple(map(PhraseEffect._make, record["effects"])))


def follow_pair(before: str, after: str, pair: tuple[Span, Span]) -> tuple[Span, Span] | None:
    """Where the two spans are after an edit. Words typed over a span take its place. None if a side is gone."""
    if before == after:
        return pair
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    old_at, new_at = (list(accumulate(map(len, pieces), initial=0)) for pieces in (old, new))
    edits = [
        (kind, Span(old_at[a], old_at[b]), Span(new_at[c], new_at[d]))
        for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
    ]
    mention, anaphor = (_follow(span, edits, after) for span in pair)
    return (mention, anaphor) if mention and anaphor and mention != anaphor else None


def _follow(span: Span, edits: Iterable[tuple[str, Span, Span]], text: str) -> Span | None:
    """A rewrite that goes beyond the span is a new text, not a new wording of the span."""
    parts = []
    for kind, old, new in edits:
        if kind == "equal" and old.overlaps(span):
            parts += [max(span.start, old.start) + new.start - old.start, min(span.end, old.end) + new.end - old.end]
        elif kind == "replace" and old.overlaps(span):
            if not span.contains(old):
                return None
            parts += new
    words = text[min(parts) : max(parts)] if parts else ""
    if not words.strip():
        return None
    return Span(max(parts) - len(words.lstrip()), min(parts) + len(words.rstrip()))
