"""What the parse and the turns say of each word, as arrays."""

import zlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Document
from core.models.chains.quotations import Quotes, find_quotes
from core.models.chains.speakers import NOBODY, Voices, find_voices, letters
from core.text.lexicon import is_hashtag, is_username, pronoun_person
from core.text.parses import Parse
from core.text.words import fold, word_set

Integers = NDArray[np.int64]

# Tags are hashed into this many rows, so that any spaCy pipeline's will do and no vocabulary is stored.
TAG_ROWS = 4096

_EMPTY_WORDS = word_set("the a an this that these those 's ’s ' ’")


class Kind(IntEnum):
    """What sort of mention a word makes when it is the head."""

    SPEAKER = 0
    WE = 1
    YOU = 2
    HE = 3
    SHE = 4
    IT = 5
    THEY = 6
    THIS = 7
    USERNAME = 8
    HASHTAG = 9
    PERSON = 10
    NAME = 11
    NOUN = 12
    NOUNS = 13
    VERB = 14
    OTHER = 15


_PRONOUNS = {
    word: kind
    for kind, words in {
        Kind.SPEAKER: "i me my mine myself im ive",
        Kind.WE: "we us our ours ourselves",
        Kind.HE: "he him his himself",
        Kind.SHE: "she her hers herself",
        Kind.IT: "it its itself",
        Kind.THEY: "they them their theirs themselves themself em 'em",
        Kind.THIS: "this that these those",
    }.items()
    for word in words.split()
}


class Words(NamedTuple):
    """Each array is [words] unless it says otherwise. `keys` are the letters that count when two strings are compared.

    `written` numbers the distinct `lemmas` from 0, and `lemma` does so after a name has been taken for its kind.
    `participant` is who takes part in the talk and is named by the word.
    """

    keys: list[str]
    lemmas: list[str]
    parent: Integers
    tags: Integers  # [words, tags]
    kind: Integers
    written: Integers
    lemma: Integers
    sentence: Integers
    participant: Integers
    voices: Voices
    quotes: Quotes


def describe_words(document: Document, parse: Parse, stated_kinds: Mapping[str, Sequence[str]] | None = None) -> Words:
    """`stated_kinds` are a user's links, such as from "moonbeam" to "clock"."""
    texts = parse.words
    voices = find_voices(document, parse)
    quotes = find_quotes(parse, voices.turn)
    kinds = [_kind(text, token.pos, token.tag, token.entity) for text, token in zip(texts, parse.tokens, strict=True)]
    folded = [fold(t.lemma if t.pos == "VERB" else text) for text, t in zip(texts, parse.tokens, strict=True)]
    aliases = _aliases(set(folded), stated_kinds or {})
    written, lemmas = numbered(folded), numbered(aliases.get(key, key) for key in folded)
    participants = [
        _participant(text, kind, voices, index) for index, (text, kind) in enumerate(zip(texts, kinds, strict=True))
    ]
    in_all, so_far = Counter(lemmas), Counter[int]()
    tags = []
    for index, (token, lemma) in enumerate(zip(parse.tokens, lemmas, strict=True)):
        facts = (
            token.tag,
            token.dep,
            token.entity,
            kinds[index].name,
            (min(so_far[lemma], 3), min(in_all[lemma] - so_far[lemma] - 1, 3)),
            (voices.opens_turn[index], participants[index] != NOBODY, voices.speaker[index] != NOBODY),
        )
        tags.append(list(map(_tag_row, range(len(facts)), facts)))
        so_far[lemma] += 1
    keys = [
        "" if text.lower() in _EMPTY_WORDS else letters(aliases.get(key, text))
        for text, key in zip(texts, folded, strict=True)
    ]
    sentences = [token.sentence for token in parse.tokens]
    columns = ([token.head for token in parse.tokens], tags, kinds, written, lemmas, sentences, participants)
    parent, rows, kind, as_written, as_read, sentence, participant = map(np.array, columns)
    distinct = list(dict.fromkeys(folded))
    return Words(keys, distinct, parent, rows, kind, as_written, as_read, sentence, participant, voices, quotes)


def _aliases(present: set[str], stated_kinds: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """A name counts as a repeat of its kind, unless the text has another name of that kind to be confused with."""
    links = [(name, kind) for name in sorted(present & stated_kinds.keys()) for kind in stated_kinds[name]]
    names_of = Counter(kind for _, kind in links)
    return {name: kind for name, kind in links if kind in present and names_of[kind] == 1}


@lru_cache(maxsize=TAG_ROWS)
def _tag_row(column: int, tag: Hashable) -> int:
    return zlib.crc32(f"{column} {tag}".encode()) % TAG_ROWS


def numbered(values: Iterable[str]) -> list[int]:
    """Equal values get equal numbers."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]


def _kind(text: str, pos: str, tag: str, entity: str) -> Kind:
    if pronoun_person(text) == 2:
        return Kind.YOU
    if text != "US" and text.lower() in _PRONOUNS:
        return _PRONOUNS[text.lower()]
    if text[0] in "@#" and (is_username(text) or is_hashtag(text)):
        return Kind.USERNAME if text[0] == "@" else Kind.HASHTAG
    if pos == "PROPN":
        return Kind.PERSON if entity.endswith("PERSON") else Kind.NAME
    if pos == "NOUN":
        return Kind.NOUNS if tag == "NNS" else Kind.NOUN
    return Kind.VERB if pos in ("VERB", "AUX") else Kind.OTHER


def _participant(text: str, kind: Kind, voices: Voices, index: int) -> int:
    if kind in (Kind.SPEAKER, Kind.WE):
        return voices.speaker[index]
    if kind is Kind.YOU:
        return voices.addressee[index]
    return voices.named(text, whole=kind is Kind.USERNAME) if Kind.USERNAME <= kind <= Kind.NAME else NOBODY
