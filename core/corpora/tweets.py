"""Tweet normalisation (the Twitter paper's Appendix B): a view of a text for a model. The text itself never changes."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from core.documents import Span
from core.text.lexicon import EMOJI

# "paper" also replaces brackets, as ELMo's training text did. A transformer has seen real ones.
PLACEHOLDERS = ("emoji", "paper", "none")

_SMILEY = regex.compile(
    r"[:;=]['’]?[-o^]?(?:[()\[\]DPp/\\|*]+|[oO3])|[xX]D+|[()]+-?[:;=]|</?3+|[\^-]_+[\^-]|[oO][._][oO]"
)
_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}
# The rest of a link or of a run of one letter would fill the encoder's window and say nothing.
_LONGEST_WORD = 32


class View(NamedTuple):
    """`words[n]` is where the nth word of the original stands in `text`."""

    text: str
    words: list[Span]


def normalise(text: str, words: Sequence[Span], placeholders: str = "emoji") -> View:
    """Hashtags and usernames stay as they are. White space between words becomes one space."""
    parts: list[str] = []
    places, length, end = [], 0, 0
    for word in words:
        typed = word.of(text)
        shown = _shown(typed, placeholders)
        gap = " " if parts and (word.start > end or shown != typed) else ""
        parts += [gap, shown]
        length += len(gap) + len(shown)
        places.append(Span(length - len(shown), length))
        end = word.end if shown == typed else -1  # A placeholder is never glued to the next word.
    return View("".join(parts), places)


def _shown(word: str, placeholders: str) -> str:
    if placeholders != "none":
        if not word.isascii() and not EMOJI.sub("", word):
            return "%emoji"
        if _SMILEY.fullmatch(word):
            return "%smiley"
    return _BRACKETS.get(word, word[:_LONGEST_WORD]) if placeholders == "paper" else word[:_LONGEST_WORD]
