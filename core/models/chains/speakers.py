"""Who says each word, and to whom. This is what lets one person's "I" be another's "you", and "@name" an author."""

from bisect import bisect_left
from typing import NamedTuple

import regex

from core.documents import Document
from core.text.lexicon import is_username
from core.text.parses import Parse

NOBODY = -1

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")
_SHORTEST_NAME = 3


class Voices(NamedTuple):
    """The lists have an entry for each word. `opens_turn` marks the usernames in front of a reply."""

    people: dict[str, int]
    turn: list[int]
    speaker: list[int]
    addressee: list[int]
    opens_turn: list[bool]

    def named(self, word: str, whole: bool) -> int:
        """The speaker with this name or, unless `whole`, the only one whose name begins or ends with it."""
        name = letters(word)
        if name in self.people or whole or len(name) < _SHORTEST_NAME:
            return self.people.get(name, NOBODY)
        like = [number for other, number in self.people.items() if other.startswith(name) or other.endswith(name)]
        return like[0] if len(like) == 1 else NOBODY


def letters(text: str) -> str:
    """So that "#MikeBrown" and "Mike Brown" are the same."""
    return _NOT_LETTERS.sub("", text).casefold()


def find_voices(document: Document, parse: Parse) -> Voices:
    """A turn is addressed to the first other speaker that it opens with, else the last to speak, else the next."""
    starts, count = [token.start for token in parse.tokens], len(parse.tokens)
    voices = Voices({}, [0] * count, [NOBODY] * count, [NOBODY] * count, [False] * count)
    speakers = [
        voices.people.setdefault(letters(turn.speaker) or turn.speaker, len(voices.people)) if turn.speaker else NOBODY
        for turn in document.turns
    ]
    before, after = _last_other(speakers), _last_other(speakers[::-1])[::-1]
    for number, (turn, speaker) in enumerate(zip(document.turns, speakers, strict=True)):
        inside = range(bisect_left(starts, turn.start), bisect_left(starts, turn.end))
        opening = []
        for index in inside:
            if not is_username(parse.word(index)):
                break
            voices.opens_turn[index] = True
            opening.append(voices.named(parse.word(index), whole=True))
        others = (other for other in (*opening, before[number], after[number]) if other not in (NOBODY, speaker))
        addressee = next(others, NOBODY)
        for index in inside:
            voices.turn[index], voices.speaker[index], voices.addressee[index] = number, speaker, addressee
    return voices


def _last_other(speakers: list[int]) -> list[int]:
    """For each turn, the latest earlier speaker who is not its own."""
    others, last, last_but_one = [], NOBODY, NOBODY
    for speaker in speakers:
        others.append(last_but_one if speaker == last else last)
        if speaker not in (last, NOBODY):
            last, last_but_one = speaker, last
    return others
