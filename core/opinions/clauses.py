"""What the clause around a word says: of whom, whether it is denied, and whether it is claimed at all."""

from collections.abc import Iterator

from core.text.parses import Parse
from core.text.words import word_set

_NEGATORS = word_set("not n't nt never no hardly barely neither nor none nothing less least")
_COMPLEMENTS = ("acomp", "attr", "oprd", "xcomp")
_CONDITIONS = word_set("if unless whether")
_WISHES = word_set("wish hope want need expect suppose wonder")
# A denial of these is a denial of their complement: "I don't think it's good".
_BELIEFS = word_set("think believe feel find say")
_BRIDGES = word_set("a all an as at in of such that the")
_STATES = word_set("care condition material order plastic quality shape state value")
_CLAUSES = word_set("ROOT ccomp advcl relcl parataxis")


def lemma(parse: Parse, index: int) -> str:
    return parse.tokens[index].lemma.lower().replace("’", "'")


def children(parse: Parse, index: int, *roles: str) -> list[int]:
    return [child for child in parse.children[index] if parse.tokens[child].dep in roles]


def objects_of(parse: Parse, index: int, *prepositions: str) -> list[int]:
    matching = (child for child in children(parse, index, "prep", "agent") if lemma(parse, child) in prepositions)
    return [noun for preposition in matching for noun in children(parse, preposition, "pobj")]


def conjuncts(parse: Parse, index: int) -> Iterator[int]:
    """A noun and those joined to it."""
    waiting = [index]
    while waiting:
        yield (index := waiting.pop())
        waiting += (c for c in children(parse, index, "conj") if parse.tokens[c].pos in ("NOUN", "PROPN", "PRON"))


def subject(parse: Parse, index: int) -> int | None:
    """A predicate's subject, which it may share with the predicate that it is joined to or completes."""
    while True:
        token = parse.tokens[index]
        subjects = children(parse, index, "nsubj", "nsubjpass")
        if token.dep == "relcl" and (not subjects or lemma(parse, subjects[-1]) in ("that", "which", "who")):
            return token.head
        if subjects:
            return subjects[-1]
        if token.dep in ("oprd", "xcomp", "ccomp") and (objects := children(parse, token.head, "dobj")):
            return objects[0]
        if token.dep not in (*_COMPLEMENTS, "conj", "advcl", "advmod"):
            return None
        index = token.head


def negators(parse: Parse, index: int) -> list[int]:
    """The words that deny this one. An even number of them cancel out."""
    denials, governor = _own_negators(parse, index) + _negator_before(parse, index), _governor(parse, index)
    while governor is not None:
        denials += (word for word in _own_negators(parse, governor) if lemma(parse, word) not in ("less", "least"))
        governor = _governor(parse, governor)
    return sorted({word for word in denials if word < index})


def is_placeholder(parse: Parse, index: int) -> bool:
    """An "it" that stands for a later clause: "it is hard to see the dial", unlike "it is hard to see"."""
    verb = parse.tokens[index].head
    if parse.word(index).lower() != "it" or parse.tokens[index].dep != "nsubj" or lemma(parse, verb) != "be":
        return False
    predicates = children(parse, verb, "acomp")
    clauses = [c for word in (verb, *predicates) for c in children(parse, word, "xcomp", "ccomp") if c > verb]
    is_whole = (parse.tokens[c].dep == "ccomp" or children(parse, c, "dobj", "ccomp") for c in clauses)
    return bool(predicates) and any(is_whole)


def modal(parse: Parse, index: int) -> str | None:
    """The modal verb of the word's clause."""
    for word in _clause_path(parse, index):
        if modals := [child for child in children(parse, word, "aux") if parse.tokens[child].tag == "MD"]:
            return lemma(parse, modals[0])
    return None


def is_supposed(parse: Parse, index: int) -> bool:
    """True in a question or a condition."""
    marks = (mark for word in _clause_path(parse, index) for mark in children(parse, word, "mark"))
    sentence = parse.sentences[parse.tokens[index].sentence]
    return parse.word(sentence[-1]) == "?" or any(lemma(parse, mark) in _CONDITIONS for mark in marks)


def is_claimed(parse: Parse, index: int) -> bool:
    """False in a question, a condition or a wish."""
    if is_supposed(parse, index):
        return False
    *inner, top = _clause_path(parse, index)
    above = [parse.tokens[top].head] if parse.tokens[top].dep == "ccomp" and parse.tokens[top].head < top else []
    return not any(
        parse.tokens[word].pos == "VERB" and (lemma(parse, word) in _WISHES or _is_looking_for(parse, word))
        for word in (*inner, top, *above)
        if word != index
    )


def _is_looking_for(parse: Parse, index: int) -> bool:
    return parse.word(index).lower() == "looking" and bool(objects_of(parse, index, "for"))


def _clause_path(parse: Parse, index: int) -> Iterator[int]:
    """The word and its heads, up to the verb of its clause."""
    yield index
    while (token := parse.tokens[index]).head != index and token.dep not in _CLAUSES:
        if token.dep == "conj" and children(parse, index, "nsubj", "nsubjpass"):
            return
        yield (index := token.head)


def _own_negators(parse: Parse, index: int) -> list[int]:
    """A negator may hang on an adverb ("not very good") or the subject ("no key works"). "Not only" is none."""
    near = [*parse.children[index], *(c for a in children(parse, index, "advmod", "nsubj") for c in parse.children[a])]
    denials = [
        word
        for word in near
        if lemma(parse, word) in _NEGATORS
        and parse.tokens[word].dep not in ("intj", "pobj", "cc", "conj")
        and (word + 1 == len(parse.tokens) or lemma(parse, word + 1) not in ("only", "just"))
        and lemma(parse, max(word - 1, 0)) != "at"
    ]
    head = parse.tokens[index].head
    if parse.tokens[index].dep in ("pobj", "pcomp") and lemma(parse, head) == "without":
        denials.append(head)
    return denials


def _negator_before(parse: Parse, index: int) -> list[int]:
    """Find the "not" of "not a very good camera" and "not in good condition" by word order: fragments parse badly."""
    for before in reversed(range(parse.sentences[parse.tokens[index].sentence].start, index)):
        word = lemma(parse, before)
        if word in ("not", "n't", "nt", "never"):
            return [before]
        if word in ("only", "just") or (word not in _BRIDGES and parse.tokens[before].pos != "ADV"):
            break
    return []


def _governor(parse: Parse, index: int) -> int | None:
    """The word whose denial reaches this one."""
    token = parse.tokens[index]
    if token.dep in (*_COMPLEMENTS, "advmod", "amod", "dobj", "compound"):
        return token.head
    if token.dep == "pobj" and lemma(parse, index) in _STATES:  # "It did not arrive in good condition"
        return token.head
    if token.dep == "prep" and lemma(parse, index) in ("in", "of", "with"):
        return token.head
    if token.dep == "ccomp" and lemma(parse, token.head) in _BELIEFS and token.head < index:
        return token.head
    if token.dep == "conj" and any(lemma(parse, word) in ("or", "nor") for word in children(parse, token.head, "cc")):
        return token.head
    return None
