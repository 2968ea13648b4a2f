"""Surface, grammatical and speaker cues for pairs of words, as small categories that any classifier can read."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Document
from core.text.lexicon import DEMONSTRATIVES, is_hashtag, is_username, pronoun_person
from core.text.parses import Parse

Integers = NDArray[np.int64]

FORMS = (
    *("first", "second", "it", "they", "he", "she", "demonstrative", "other pronoun"),
    *("the", "this", "my", "possessed", "indefinite", "name", "bare", "hashtag", "username"),
)
_THIRD_PERSON = {
    **dict.fromkeys(("it", "its", "itself"), "it"),
    **dict.fromkeys(("he", "him", "his", "himself"), "he"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "she"),
}
_PLURALS = frozenset({"we", "us", "our", "ours", "ourselves", "these", "those"})
_ROLES = ("nsubj", "nsubjpass", "dobj", "pobj", "poss", "attr", "appos", "conj", "compound", "ROOT")
_MODIFIERS = frozenset({"amod", "compound", "nummod", "nmod"})
_WORD_GAPS = (1, 2, 3, 5, 8, 16, 32, 64, 128)
_SENTENCE_GAPS = (1, 2, 3, 4, 6, 10)

# How many values each cue takes, in the order of the columns of `pair_cues`.
_WORD_CUES = {"form": len(FORMS), "plural": 2, "role": len(_ROLES) + 1, "repeats": 4, "sentence": 3, "modified": 2}
CUES = {
    **{f"mention {name}": size for name, size in _WORD_CUES.items()},
    **{f"anaphor {name}": size for name, size in _WORD_CUES.items()},
    "word gap": len(_WORD_GAPS) + 1,
    "sentence gap": len(_SENTENCE_GAPS) + 1,
    "turn gap": 3,
    "mention follows": 2,
    "same head": 3,
    "modifiers": 4,
    "head is modifier": 2,
    "same number": 2,
    "same role": 2,
    "same governor": 3,
    "governs": 2,
    "speakers": 3,
    "names speaker": 2,
}
CUE_VALUES = sum(CUES.values())
_OFFSETS = np.cumsum([0, *CUES.values()])[:-1]


class Words(NamedTuple):
    """What is known of some words of a document, an array for each field. Equal strings have equal numbers."""

    form: Integers
    plural: Integers
    role: Integers
    repeats: Integers
    modified: Integers
    token: Integers
    governor: Integers
    sentence: Integers
    turn: Integers
    speaker: Integers
    lemma: Integers
    modifiers: Integers
    last_modifier: Integers
    governor_lemma: Integers

    def take(self, rows: Integers) -> "Words":
        return Words(*(column[rows] for column in self))


def describe_words(document: Document, parse: Parse, indices: Sequence[int]) -> Words:
    numbers: dict[Hashable, int] = {"": 0, (): 0}
    lemmas = [token.lemma.lower().lstrip("@#") for token in parse.tokens]
    repeats = Counter(lemmas)
    turn_starts = [turn.start for turn in document.turns]
    rows = []
    for index in indices:
        token, form = parse.tokens[index], word_form(parse, index)
        modifiers = tuple(lemmas[child] for child in parse.children[index] if parse.tokens[child].dep in _MODIFIERS)
        turn = max(bisect_right(turn_starts, token.start) - 1, 0)
        speaker = (document.turns[turn].speaker or "" if document.turns else "").lower().lstrip("@")
        plural = token.tag in ("NNS", "NNPS") or form == "they" or parse.word(index).lower() in _PLURALS
        role = _ROLES.index(token.dep) if token.dep in _ROLES else len(_ROLES)
        strings = (speaker, lemmas[index], modifiers, modifiers[-1] if modifiers else "")
        kinds = (FORMS.index(form), plural, role, min(repeats[lemmas[index]], 4) - 1, bool(modifiers))
        names = (numbers.setdefault(string, len(numbers)) for string in (*strings, lemmas[token.head]))
        rows.append((*kinds, index, token.head, token.sentence, turn, *names))
    return Words(*np.array(rows, dtype=np.int64).reshape(len(rows), len(Words._fields)).T)


def word_form(parse: Parse, index: int) -> str:
    """The kind of referring expression that a word heads: one of FORMS."""
    word, token = parse.word(index), parse.tokens[index]
    if person := pronoun_person(word):
        return ("first", "second", _THIRD_PERSON.get(word.lower(), "they"))[person - 1]
    if word.lower() in DEMONSTRATIVES:
        return "demonstrative"
    if is_hashtag(word) or is_username(word):
        return "hashtag" if is_hashtag(word) else "username"
    for child in parse.children[index]:
        determiner = parse.word(child).lower()
        if parse.tokens[child].dep == "poss":
            return "my" if pronoun_person(determiner) == 1 else "possessed"
        if parse.tokens[child].dep == "det":
            return "the" if determiner == "the" else "this" if determiner in DEMONSTRATIVES else "indefinite"
    return {"PROPN": "name", "PRON": "other pronoun"}.get(token.pos, "bare")


def pair_cues(mention: Words, anaphor: Words) -> Integers:
    """[pairs, cues]. Each value of each cue has a number of its own, below CUE_VALUES."""
    m, a = mention, anaphor
    same_head, is_pronoun = m.lemma == a.lemma, a.form <= FORMS.index("other pronoun")
    known_speakers = (m.speaker > 0) & (a.speaker > 0)
    columns = (
        *(cue for w in (m, a) for cue in (w.form, w.plural, w.role, w.repeats, np.minimum(w.sentence, 2), w.modified)),
        np.searchsorted(_WORD_GAPS, abs(a.token - m.token), side="right"),
        np.searchsorted(_SENTENCE_GAPS, abs(a.sentence - m.sentence), side="right"),
        np.minimum(abs(a.turn - m.turn), 2),
        m.token > a.token,
        same_head * (1 + is_pronoun),
        np.where(m.modified & a.modified, 2 + (m.modifiers == a.modifiers), m.modified | a.modified),
        (m.last_modifier == a.lemma) | (a.last_modifier == m.lemma),
        m.plural == a.plural,
        m.role == a.role,
        (m.governor_lemma == a.governor_lemma) * (1 + (m.governor == a.governor)),
        (m.governor == a.token) | (a.governor == m.token),
        known_speakers * (1 + (m.speaker == a.speaker)),
        known_speakers & ((m.lemma == a.speaker) | (a.lemma == m.speaker)),
    )
    return np.stack(columns, axis=1) + _OFFSETS
