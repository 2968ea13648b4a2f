"""What one parsed sentence contributes to mining: its phrases of nouns, adjectives and verbs."""

from collections.abc import Iterator

import regex

from core.text.parses import Parse
from core.text.words import is_mention_word, word_set

# A word with a letter in it, or a model number.
_CONTENT = regex.compile(r"[#@]?(?=.*\p{L}|\d{3,5}$)[\p{L}\p{N}][\p{L}\p{M}\p{N}_]{1,29}")
_EMPTY_WORDS = word_set("be have do one etc ve ll re nt don dont didn doesn isn")
_NOUNS = ("NOUN", "PROPN")


def content_words(parse: Parse, sentence: range) -> dict[int, str]:
    """The lower-case lemma of each noun, adjective, verb and word of a name, by token index."""
    words = {}
    for index in sentence:
        token = parse.tokens[index]
        if token.pos in ("ADJ", "VERB") or is_mention_word(parse, index):
            lemma = token.lemma.lower()
            if lemma not in _EMPTY_WORDS and _CONTENT.fullmatch(lemma):
                words[index] = lemma.lstrip("#@")
    return words


def phrases_in(parse: Parse, words: dict[int, str]) -> Iterator[str]:
    """Every content word, each noun with the modifier next to it ("hard drive"), and each verb with its particle."""
    for index, word in words.items():
        yield word
        token = parse.tokens[index]
        if token.pos in _NOUNS and index - 1 in words:
            before = parse.tokens[index - 1]
            if before.head == index and before.dep in ("compound", "amod"):
                yield f"{parse.word(index - 1).lower().lstrip('#@')} {word}"
        elif token.pos == "VERB":
            for child in parse.children[index]:
                if parse.tokens[child].dep == "prt":
                    yield f"{word} {parse.word(child).lower()}"
