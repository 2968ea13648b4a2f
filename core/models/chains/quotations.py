"""Quoted speech inside a text, and who says it. There "I" is not the writer, and changes from one quote to the next."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.text.parses import Parse
from core.text.words import word_set

NONE = -1

_CLOSING = {'"': '"”', "“": '"”', "``": "''", "‘": "’"}
_SPEECH = word_set(
    "add agree answer ask begin call continue cry declare demand exclaim explain inquire insist interrupt laugh murmur "
    "mutter note observe protest remark repeat reply retort return say shout sigh state suggest tell think whisper "
    "write"
)
# How many words from a quotation mark its speech verb may stand.
_REACH = 6


class Quotes(NamedTuple):
    """Each is [words]. `number` counts utterances: the two halves around "said Ann" are one.

    `teller` is the head word of whoever says the word's utterance, and `tells` the utterance that the word says.
    """

    number: NDArray[np.int64]
    teller: NDArray[np.int64]
    tells: NDArray[np.int64]


def find_quotes(parse: Parse, turns: Sequence[int]) -> Quotes:
    """`turns` has each word's turn. No quotation crosses one."""
    quotes = Quotes(*np.full((3, len(parse.tokens)), NONE))
    marked = list(_quotations(parse, turns))
    edges = pairwise([0, *(edge for inside in marked for edge in (inside.start, inside.stop)), len(parse.tokens)])
    between = [range(*pair) for pair in edges][::2]
    number = teller = NONE
    is_cut = False
    for inside, before, after in zip(marked, between, between[1:], strict=False):
        if not is_cut:
            number += 1
            teller = _teller(parse, inside, before, after)
        quotes.number[inside], quotes.teller[inside] = number, teller
        if teller != NONE:
            quotes.tells[teller] = number
        is_cut = teller in after and _goes_on(parse, after)
    return quotes


def _quotations(parse: Parse, turns: Sequence[int]) -> Iterator[range]:
    """With their marks. One that is never closed ends where the next opens, as a speech's paragraphs do."""
    text, start, closing = parse.text, None, ""
    for index, token in enumerate(parse.tokens):
        mark = text[token.start : token.end]
        if start is not None and turns[index] != turns[start]:
            start = None
        if mark not in _CLOSING and (start is None or mark not in closing):
            continue
        before, after = text[token.start - 1 : token.start].strip(), text[token.end : token.end + 1].strip()
        opens = mark == "“" or (mark == '"' and not before and after.isalnum())
        if start is not None and (opens or mark in closing):
            yield range(start, index + (not opens))
            start = index if opens else None
        elif start is None and not before.isalnum():  # 15" is in inches.
            start, closing = index, _CLOSING[mark]


def _teller(parse: Parse, inside: range, before: range, after: range) -> int:
    """The subject of a speech verb that follows the quotation in its sentence, or that leads up to it."""
    following = [] if parse.word(inside.stop - 2) == "." else _in_one_sentence(parse, after[:_REACH])
    for near in (following, _in_one_sentence(parse, before[::-1][:_REACH])):
        for verb in (index for index in near if parse.tokens[index].lemma.lower() in _SPEECH):
            if (subject := _subject(parse, verb, inside)) != NONE:
                return subject
    return NONE


def _in_one_sentence(parse: Parse, words: range) -> range:
    return words[: next((n for n, index in enumerate(words) if parse.word(index) in ".!?"), len(words))]


def _subject(parse: Parse, verb: int, quotation: range) -> int:
    """The parser often takes the subject of "said Ann" for an object."""
    children = [child for child in parse.children[verb] if child not in quotation]
    found = (child for role in ("nsubj", "dobj") for child in children if parse.tokens[child].dep == role)
    return next(found, NONE)


def _goes_on(parse: Parse, between: range) -> bool:
    return len(between) <= 3 * _REACH and parse.word(between[-1]) in ",;:"
