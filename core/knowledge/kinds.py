"""Kind-of links ("a Kestrel is a kettle"), which idf would remove: the kind is in nearly every review of its domain.

A sentence gives clues. Whether a compound is a link depends on how the whole domain uses its two words: "Kestrel
kettle" is one, while "kettle lid" and "Kestrel warranty" are not.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from core.text.parses import Parse
from core.text.words import fold, word_set

_NOUNS = ("NOUN", "PROPN")
# Nouns that judge or locate a thing and do not classify it: "the lid is a joke", "this time".
_NOT_KINDS = word_set(
    "addition advantage amount annoyance bargain beauty benefit bit bonus breeze bunch buy challenge choice con "
    "couple day deal disappointment disaster downside drawback dream dud example experience fact factor fan feature "
    "gem gift hassle hit idea improvement investment issue item joke junk keeper kind lemon lot matter mess mistake "
    "money month morning must nightmare one option pain part piece pleasure plus point present price pro problem "
    "product purchase purpose reason replacement review rip shame size snap sort steal step stuff surprise thing time "
    "ton touch type unit upgrade value waste way week winner year"
)
# Reviews point at their product ("this kettle"), so that counts for much more than a plain use of the noun.
_PLAIN_USE = 0.05
# A noun names the product if it has this share of the most salient noun's weight.
_PRODUCT_SHARE = 0.15
_HABIT_SHARE = 0.25
_MOST_KINDS = 3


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


def accept_links(clues: Iterable[Clue], usage: Usage, word_uses: Mapping[str, int]) -> dict[str, list[str]]:
    """Each folded word's kinds, the best attested first.

    A clue needs two of four signs: it is stated outright; the word is a name; the word habitually comes with this
    kind; the kind is what the domain's reviews are about.
    """
    salience = {
        noun: usage.pointed_at[noun] + _PLAIN_USE * count
        for noun, count in usage.nouns.items()
        if noun not in _NOT_KINDS
    }
    least = _PRODUCT_SHARE * max(salience.values(), default=0)
    attested: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, kind, stated), count in sorted(Counter(clues).items()):
        key, uses = fold(kind), word_uses[word]
        is_product = salience.get(key, 0) >= least
        kind_is_name = 2 * usage.names[key] > usage.nouns[key]
        # One meeting is no habit, unless it is with the product or said outright.
        habitual = count >= _HABIT_SHARE * uses and (count > 1 or is_product or stated)
        signs = stated + (2 * usage.names[word] >= uses) + habitual + is_product
        if signs >= 2 and word != key and word not in _NOT_KINDS and (is_product or not kind_is_name):
            attested[word][kind] += count + is_product
    return {word: [kind for kind, _ in kinds.most_common(_MOST_KINDS)] for word, kinds in attested.items()}
