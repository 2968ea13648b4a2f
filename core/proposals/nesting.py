"""Keeping proposed mentions from crossing: they may nest, and must otherwise lie apart."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from core.documents import Span
from core.text.parses import Parse


class NestedSpans:
    """Spans in the order of preference: one that crosses an earlier one is not taken."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._by_start: list[Span] = []
        self._by_end: list[tuple[int, int]] = []
        for span in spans:
            self.add(span)

    @property
    def in_text_order(self) -> list[Span]:
        return list(self._by_start)

    def add(self, span: Span) -> bool:
        """Returns whether it was new and was taken."""
        starting = self._by_start[bisect_left(self._by_start, (span.start,)) : bisect_left(self._by_start, (span.end,))]
        ending = self._by_end[bisect_left(self._by_end, (span.start + 1,)) : bisect_left(self._by_end, (span.end,))]
        runs_out = any(other.start > span.start and other.end > span.end for other in starting)
        if span in starting or runs_out or any(start < span.start for _, start in ending):
            return False
        insort(self._by_start, span)
        insort(self._by_end, (span.end, span.start))
        return True


def merged_by_head(parse: Parse, preferred: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    """In text order: the preferred spans, and those of the others that have another head word and cross none."""
    heads = set(map(parse.head, preferred))
    return NestedSpans([*preferred, *(span for span in others if parse.head(span) not in heads)]).in_text_order
