"""Words as keys. Every source is indexed by the same folded form, which needs no parser."""

from functools import lru_cache

import regex

from core.documents import Span
from core.text.parses import Parse

_WORD = regex.compile(r"[#@]?\w+(?:[.'’]\w+)*")
_MODEL_NUMBER = regex.compile(r"\p{L}+\d\w*")
_POSSESSIVE = regex.compile(r"(?:['’]s?)+$")
_IRREGULAR = {
    "children": "child", "feet": "foot", "knives": "knife", "lense": "lens", "lenses": "lens", "men": "man",
    "mice": "mouse", "movies": "movie", "shelves": "shelf", "teeth": "tooth", "wives": "wife", "women": "woman",
    "bonuses": "bonus", "buses": "bus", "viruses": "virus",
}  # fmt: skip
_NOT_PLURAL = frozenset({"goods", "lens", "means", "news", "series", "species"})
_NOT_NAMES = ("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    """Lower case, singular, and without a possessive or a leading # or @. Folding twice changes nothing."""
    word = _POSSESSIVE.sub("", word.lower().lstrip("#@"))
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or word in _NOT_PLURAL or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    singular = word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
    return _IRREGULAR.get(singular, singular)  # "mens"


def keys_of(text: str) -> tuple[str, ...]:
    """The folded words of a typed mention or of a phrase."""
    return tuple(map(fold, _WORD.findall(text)))


def is_mention_word(parse: Parse, index: int) -> bool:
    """A noun, or a content word of a name (section 3.1)."""
    return parse.tokens[index].pos == "NOUN" or is_name_word(parse, index)


def is_name_word(parse: Parse, index: int) -> bool:
    """The tagger has no class (X) for many makes and models, and scatters model numbers over several."""
    token = parse.tokens[index]
    if token.pos in ("PROPN", "X"):
        return True
    named = bool(token.entity) and not token.entity.endswith(_NOT_NAMES)
    return token.pos in ("NOUN", "ADJ", "NUM", "VERB") and (named or bool(_MODEL_NUMBER.fullmatch(token.lemma)))


def mention_keys(parse: Parse, mention: Span) -> tuple[str, ...]:
    """The keys under which a mention's knowledge is looked up, those nearest to its head first."""
    head = parse.head(mention)
    if head is None:
        return ()
    # A head that the tagger took for a verb or a number ("the display", "my 3310") still names the mention.
    words = [
        index
        for index in parse.indices(mention)
        if is_mention_word(parse, index) or (index == head and parse.tokens[index].pos in ("ADJ", "NUM", "VERB"))
    ]
    words.sort(key=lambda index: (index > head, abs(index - head)))
    return tuple(dict.fromkeys(key for index in words for key in keys_of(parse.tokens[index].lemma) if key != "one"))
