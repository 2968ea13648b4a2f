"""A document's dependency parse as plain data, which can be stored and read without spaCy."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.documents import Span
from core.text.cleaning import CleanView, clean, clean_word


class Token(NamedTuple):
    """`head` is a token index (a root's own), `entity` an IOB tag such as B-ORG or empty, `sentence` an index."""

    start: int
    end: int
    lemma: str
    pos: str
    tag: str
    dep: str
    head: int
    entity: str
    sentence: int


@dataclass(frozen=True)
class Parse:
    """Tokens in text order, none of them white space. `chunks` are the base noun phrases.

    Offsets count in `text`, which is as typed. Words are those of its cleaned view.
    """

    text: str
    tokens: tuple[Token, ...]
    chunks: tuple[Span, ...]

    def word(self, index: int) -> str:
        return self.words[index]

    def phrase(self, span: Span) -> str:
        """A span's text as the parser read it."""
        return self.view.place(span).of(self.view.text)

    @cached_property
    def words(self) -> tuple[str, ...]:
        typed = (self.text[token.start : token.end] for token in self.tokens)
        return tuple(typed if self.view.text == self.text else (w if w.isalnum() else clean_word(w) for w in typed))

    @cached_property
    def view(self) -> CleanView:
        return clean(self.text)

    @cached_property
    def places(self) -> tuple[Span, ...]:
        """Where each token stands in the view's text."""
        return tuple(self.view.place((token.start, token.end)) for token in self.tokens)

    def indices(self, span: Span) -> range:
        """The tokens that overlap a span, which need not lie on token boundaries."""
        return range(bisect_right(self._ends, span.start), bisect_left(self._starts, span.end))

    def depth(self, index: int) -> int:
        steps = 0
        while self.tokens[index].head != index:
            index, steps = self.tokens[index].head, steps + 1
        return steps

    def head(self, span: Span) -> int | None:
        """The span's highest word in the tree; None for a span of white space.

        Where a misparse made that a verb or preposition, the head is the first noun phrase's noun.
        """
        inside = self.indices(span)
        words = [index for index in inside if self.tokens[index].pos != "PUNCT"] or list(inside)
        highest = min(words, key=lambda index: (self.depth(index), -index), default=None)
        if highest is None or self.tokens[highest].pos not in ("VERB", "AUX", "ADP", "PART"):
            return highest
        nouns = {index for index in inside if self.tokens[index].pos in ("NOUN", "PROPN")}
        ends = sorted(index for index in nouns if index + 1 not in nouns)
        pronouns = [index for index in inside if self.tokens[index].tag == "PRP"]  # "it's" written for "its"
        return (ends or pronouns or [highest])[0]

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        dependants: list[list[int]] = [[] for _ in self.tokens]
        for index, token in enumerate(self.tokens):
            if token.head != index:
                dependants[token.head].append(index)
        return tuple(map(tuple, dependants))

    @cached_property
    def sentences(self) -> tuple[range, ...]:
        """Each sentence's token indices."""
        tokens = self.tokens
        starts = [i for i, token in enumerate(tokens) if i == 0 or token.sentence != tokens[i - 1].sentence]
        return tuple(map(range, starts, [*starts[1:], len(tokens)]))

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self.tokens]

    @cached_property
    def _ends(self) -> list[int]:
        return [token.end for token in self.tokens]

    def to_record(self) -> dict[str, Any]:
        """For JSON. The text is left out: it is stored with the document."""
        return {"tokens": self.tokens, "chunks": self.chunks}

    @classmethod
    def from_record(cls, text: str, record: Mapping[str, Any]) -> "Parse":
        return cls(text, tuple(map(Token._make, record["tokens"])), tuple(map(Span._make, record["chunks"])))
