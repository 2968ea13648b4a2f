"""Precision, recall and F1 of the positive class, from counts that add."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from core.documents import Pair
from core.text.parses import Parse


@dataclass(frozen=True)
class PairCounts:
    """True and false positives and negatives. Sum them with `sum(counts, PairCounts())`; an undefined score is None."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0

    def __add__(self, other: "PairCounts") -> "PairCounts":
        return PairCounts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn, self.tn + other.tn)

    @property
    def n(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def precision(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        """Undefined only when neither side has a positive."""
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def to_record(self) -> dict[str, float | None]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "n": self.n, **asdict(self)}


def count_pairs(gold: Iterable[int | None], predicted: Iterable[int | None]) -> PairCounts:
    """Compare labels in step. A pair without a gold label is left out; one without a prediction is a "no"."""
    seen = Counter(
        (bool(truth), bool(guess)) for truth, guess in zip(gold, predicted, strict=True) if truth is not None
    )
    return PairCounts(tp=seen[True, True], fp=seen[False, True], fn=seen[True, False], tn=seen[False, False])


def head_words(parse: Parse, pair: Pair) -> tuple[int | None, int | None]:
    """What two pairs must share to match when their spans need not: the head token of each side."""
    return parse.head(pair.mention), parse.head(pair.anaphor)


def count_by_heads(parse: Parse, gold: Iterable[Pair], predicted: Iterable[Pair]) -> PairCounts:
    """Score pairs that were proposed from raw text against a document's gold pairs, matching on head words.

    A gold positive that was never proposed is missed. A prediction that matches no gold pair is unjudged and left out.
    """
    gold = tuple(gold)
    linked = {head_words(parse, pair) for pair in predicted if pair.label}
    return count_pairs((pair.label for pair in gold), (head_words(parse, pair) in linked for pair in gold))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
