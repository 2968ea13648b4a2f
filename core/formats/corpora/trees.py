"""A CoNLL-U corpus's own lines, which travel in a document's `extra` so that its ids, trees and columns come back."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from core.documents import Document, Span

# In a document's `extra`: the offset where each sentence starts, and its comments and rows without their coreference.
CONLLU = "conllu"
COLUMNS = 10
FORM, UPOS, HEAD, RELATION, MISC = 1, 3, 6, 7, 9


def kept_sentences(document: Document) -> dict[int, str]:
    kept = document.extra.get(CONLLU)
    entries = kept.items() if isinstance(kept, dict) else ()
    return {int(start): lines for start, lines in entries if str(start).isdecimal() and isinstance(lines, str)}


def word_rows(lines: str) -> list[list[str]]:
    """The cells of a sentence's words, without its comments, multiword rows and empty nodes."""
    rows = (line.split("\t") for line in lines.split("\n"))
    return [cells for cells in rows if len(cells) == COLUMNS and cells[0].isdecimal()]


def has_tree(rows: Sequence[Sequence[str]]) -> bool:
    """Tools with no parser leave the relations blank, or call them all "dep"."""
    return any(cells[RELATION] not in ("_", "dep", "root") for cells in rows)


class _Node(NamedTuple):
    span: Span
    parent: int | None
    is_punctuation: bool


class Trees:
    """The dependency trees among a document's kept sentences."""

    def __init__(self, document: Document) -> None:
        self._nodes: list[_Node] = []
        for start, lines in sorted(kept_sentences(document).items()):
            if has_tree(rows := word_rows(lines)):
                self._nodes += _nodes(rows, document.text, start, len(self._nodes))
        self._starts = [node.span.start for node in self._nodes]
        self._ends = [node.span.end for node in self._nodes]

    def head(self, mention: Span) -> Span | None:
        """The highest word whose parent is outside the mention; the first among equals."""
        inside = range(bisect_right(self._ends, mention.start), bisect_left(self._starts, mention.end))
        tops = [index for index in inside if (parent := self._nodes[index].parent) is None or parent not in inside]
        if not tops:
            return None
        span = self._nodes[min(tops, key=lambda index: (self._nodes[index].is_punctuation, self._depth(index)))].span
        return Span(max(span.start, mention.start), min(span.end, mention.end))

    def _depth(self, index: int) -> int:
        above = set()
        while (parent := self._nodes[index].parent) is not None and parent not in above:
            above.add(index := parent)
        return len(above)


def _nodes(rows: list[list[str]], text: str, offset: int, first: int) -> list[_Node]:
    """None at all where the text no longer holds the words."""
    nodes = []
    for cells in rows:
        if (start := text.find(cells[FORM], offset)) < 0:
            return []
        offset = start + len(cells[FORM])
        number = int(cells[HEAD][:9]) if cells[HEAD].isdecimal() else 0
        parent = first + number - 1 if 0 < number <= len(rows) else None
        nodes.append(_Node(Span(start, offset), parent, cells[UPOS] == "PUNCT"))
    return nodes
