"""Kind-of links ("a Kestrel is a kettle"), which idf would remove: the kind is in nearly every review of its domain.

A sentence gives clues. Whether a compound is a link depends on how the whole domain uses its two words: "Kestrel
kettle" is one, while "kettle lid" and "Kestrel warranty" are not.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from core.knowledge.words import fold, word_set
from core.parses import Parse

_NOUNS = ("NOUN", "PROPN")
# Nouns that judge or locate a thing and do not classify it: "the lid is a joke", "this time".
_NOT_KINDS = word_set(
    "addition advantage amount bargain benefit bit bonus breeze buy challenge choice con day deal disappointment "
    "downside drawback dream example experience fan gift hassle idea improvement investment issue item joke junk kind "
    "lot matter mess mistake money month morning must nightmare one option pain part piece pleasure plus point "
    "present price pro problem product purchase purpose reason replacement review size snap sort steal step stuff "
    "thing time touch type unit upgrade value waste way week winner year"
)
# A noun names the domain's product if "this ..." picks it at least this often, as a share of the likeliest noun's.
_PRODUCT_SHARE = 0.15
# A word that modifies a product's name at least this often, as a share of its uses, is taken for a make or a model.
_MAKE_SHARE = 0.25


class Clue(NamedTuple):
    """`stated` is true where the sentence says so outright, and false for a compound."""

    word: str
    kind: str
    stated: bool


class Usage(NamedTuple):
    """How often each folded word is a mention word, a proper name, and the head of "this ..."."""

    nouns: Counter[str]
    names: Counter[str]
    pointed_at: Counter[str]


def clues_in(parse: Parse, words: Mapping[int, str]) -> Iterator[Clue]:
    """`words` holds one sentence's content words by token index."""
    for index, word in words.items():
        token = parse.tokens[index]
        if token.pos in ("ADJ", "VERB") and not token.entity:
            continue
        if token.dep in ("compound", "nmod", "nummod"):
            head = token.head
            while parse.tokens[head].dep == "compound":
                head = parse.tokens[head].head
            kinds, stated = [head], False
        else:
            kinds, stated = list(_stated_kinds(parse, index)), True
        for kind in kinds:
            if kind in words and parse.tokens[kind].pos in _NOUNS and fold(words[kind]) not in _NOT_KINDS:
                yield Clue(fold(word), words[kind], stated)


def _stated_kinds(parse: Parse, index: int) -> Iterator[int]:
    """For "X is a kettle", "X, a kettle", "kettles such as X" and "a kettle called X"."""
    token = parse.tokens[index]
    governor = parse.tokens[token.head]
    yield from (c for c in parse.children[index] if parse.tokens[c].dep == "appos" and _is_indefinite(parse, c))
    siblings = parse.children[token.head]
    if token.dep == "nsubj" and governor.lemma == "be" and all(parse.tokens[s].dep != "neg" for s in siblings):
        yield from (s for s in siblings if parse.tokens[s].dep == "attr" and _is_indefinite(parse, s))
    elif (token.dep == "pobj" and token.head > 0 and parse.word(token.head - 1).lower() == "such") or (
        token.dep == "oprd" and governor.dep == "acl" and governor.lemma in ("call", "name")
    ):
        yield governor.head


def _is_indefinite(parse: Parse, noun: int) -> bool:
    return any(parse.word(child).lower() in ("a", "an") for child in parse.children[noun])


def accept_links(clues: Iterable[Clue], usage: Usage) -> dict[str, set[str]]:
    """Each folded word's kinds."""
    pointed_at = {word: count for word, count in usage.pointed_at.items() if word not in _NOT_KINDS}
    least = _PRODUCT_SHARE * max(pointed_at.values(), default=0)
    links: dict[str, set[str]] = {}
    for (word, kind, stated), count in Counter(clues).items():
        is_name = 2 * usage.names[word] >= usage.nouns[word]
        is_product = pointed_at.get(fold(kind), 0) >= least
        if word != fold(kind) and (stated or (is_product and (is_name or count >= _MAKE_SHARE * usage.nouns[word]))):
            links.setdefault(word, set()).add(kind)
    return links
