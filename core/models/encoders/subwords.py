"""Cutting text into an encoder's subwords. Needs neither torch nor transformers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer


class Pieces(NamedTuple):
    """A text's subwords with their offsets. There is always at least one."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, ids: Sequence[int], offsets: Sequence[tuple[int, int]]) -> "Pieces":
        starts, ends = np.maximum.accumulate(np.array(offsets, dtype=np.int64)).T
        return cls(np.array(ids, dtype=np.int64), starts, ends)


class Subwords:
    """`before` and `after` are the special tokens around a sequence, which holds at most `window` subwords."""

    def __init__(self, tokenizer: Tokenizer, longest: int, unknown: int, separator: int | None) -> None:
        self._tokenizer, self.unknown, self.separator = tokenizer, unknown, separator
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a review is text.
        probe = tokenizer.encode("a")
        first, count = probe.special_tokens_mask.index(0), probe.special_tokens_mask.count(0)
        self.before: list[int] = probe.ids[:first]
        self.after: list[int] = probe.ids[first + count :]
        self.window = longest - len(self.before) - len(self.after)

    def cut(self, text: str) -> Pieces:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return Pieces.of(encoding.ids or [self.unknown], encoding.offsets or [(0, len(text))])

    def of_word(self, word: str) -> list[int]:
        """As in running text, where a space comes before the word."""
        return self._tokenizer.encode(f" {word}", add_special_tokens=False).ids or [self.unknown]

    def framed(self, sequence: Sequence[int]) -> list[int]:
        return [*self.before, *sequence, *self.after]
