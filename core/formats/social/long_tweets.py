"""An archive cuts a long tweet short, and keeps its whole text in note-tweet.js under another id."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from core.formats.io.sources import Source
from core.formats.social.conversations import Post
from core.formats.social.payloads import field, name_field, text_field, unescape_markup

CUT_SHORT = re.compile(r"…(?:\s+https?://\S+)*\s*$")
_ADDRESSEES = re.compile(r"(?:@\w+\s+)*")
_OPENING_LETTERS = 20


class _Note(NamedTuple):
    number: int
    text: str
    letters: str


class LongTweets:
    """The notes beside a file of tweets."""

    def __init__(self, source: Source) -> None:
        self._by_tweet: dict[str | None, _Note] = {}
        self._by_opening: dict[str, list[_Note]] = {}
        is_archive = source.suffix == ".js" and PurePosixPath(source.name).name.startswith("tweet")
        notes = source.beside("note-tweet.js") if is_archive else None
        for _, record in notes.records() if notes else ():
            text = unescape_markup(text_field(record, "noteTweet.core.text", "noteTweet.noteTweetResults.text"))
            note = _Note(_number(field(record, "noteTweet.noteTweetId")), text, _letters(text))
            self._by_tweet[name_field(record, "noteTweet.tweetId")] = note
            for length in range(1, _OPENING_LETTERS + 1):
                self._by_opening.setdefault(note.letters[:length], []).append(note)

    def whole(self, post: Post) -> Post | None:
        """The post with its note's text. Of notes that start alike, its own has the nearest id."""
        notes = [self._by_tweet[post.id]] if post.id in self._by_tweet else list(self._continuing(post.text))
        if not notes:
            return None
        note = min(notes, key=lambda note: abs(note.number - _number(post.id)))
        addressees = "" if note.text.startswith("@") else _addressees(post.text)
        return replace(post, text=addressees + note.text, decoded=None)

    def _continuing(self, text: str) -> Iterator[_Note]:
        letters = _letters(text)
        if CUT_SHORT.search(text) or len(letters) > 5 * _OPENING_LETTERS:
            notes = self._by_opening.get(letters[:_OPENING_LETTERS], ())
            yield from (note for note in notes if note.letters.startswith(letters) and note.letters != letters)


def _addressees(text: str) -> str:
    match = _ADDRESSEES.match(text)
    return match[0] if match else ""


def _letters(text: str) -> str:
    """What a tweet and its note share: links are shortened differently, and only the tweet names its addressees."""
    return re.sub(r"https?://\S+|\W", "", text.removeprefix(_addressees(text)))


def _number(name: object) -> int:
    return int(str(name)[:30]) if str(name).isdecimal() else 0
