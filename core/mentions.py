"""Finding mentions in a parse, and telling what form a mention has."""

from enum import Enum

from core.documents import Document, Span
from core.lexicon import DEMONSTRATIVES, is_hashtag, is_pronoun, is_username, pronoun_person
from core.parses import Parse

MAX_RELATED = 8

_NOUNS = ("NOUN", "PROPN")
_DEFINITE = DEMONSTRATIVES | {"the", "both"}
_ORDINALS = {"one", "ones", "first", "second", "third", "last", "former", "latter", "other", "others"}
_BEFORE_HEAD = {"det", "predet", "poss", "amod", "compound", "nummod", "nmod", "quantmod"}


class Form(Enum):
    PRONOUN = "pronoun"
    HASHTAG = "hashtag"
    USERNAME = "username"
    ORDINAL = "ordinal"
    DEFINITE = "definite"
    NAME = "name"
    INDEFINITE = "indefinite"


def form_of(parse: Parse, mention: Span) -> Form:
    """The form of any span, labelled or proposed. Possessives ("my lamp") are definite, "the red one" an ordinal."""
    text = mention.of(parse.text)
    for form, matches in ((Form.PRONOUN, is_pronoun), (Form.HASHTAG, is_hashtag), (Form.USERNAME, is_username)):
        if matches(text):
            return form
    head = parse.head(mention)
    if head is None:
        return Form.INDEFINITE
    inside = parse.indices(mention)
    opening = [parse.word(index).lower() for index in inside[:2]]
    first = opening[-1] if opening[0] in ("all", "half") else opening[0]
    if parse.word(head).lower() in _ORDINALS and first not in ("a", "an", "no", "any", "another", "some"):
        return Form.ORDINAL
    if first in _DEFINITE or pronoun_person(first) or any(parse.tokens[i].tag == "POS" for i in inside if i < head):
        return Form.DEFINITE
    return Form.NAME if parse.tokens[head].pos == "PROPN" and first not in ("a", "an") else Form.INDEFINITE


def propose_mentions(document: Document, parse: Parse) -> tuple[Span, ...]:
    """Noun phrases, pronouns, names, hashtags and usernames, in text order."""
    found = set()
    for index, token in enumerate(parse.tokens):
        word = parse.word(index)
        if pronoun_person(word) or is_hashtag(word) or is_username(word):
            found.add(Span(token.start, token.end))
        elif word.lower() in DEMONSTRATIVES:
            if token.tag == "DT" and token.dep != "det":
                found.add(Span(token.start, token.end))
        elif token.pos in _NOUNS and token.dep not in ("compound", "amod", "nmod"):
            found.add(_base_phrase(parse, index))
    return tuple(sorted(found))


def related_phrases(parse: Parse, span: Span) -> tuple[Span, ...]:
    """The noun phrases, verbs and adjectives outside a span that have a dependency relation with it (section 3.2).

    Prepositions and "be" say nothing themselves, so relations pass through them: "it is loud" gives "loud".
    At most MAX_RELATED, in text order.
    """
    head = parse.head(span)
    if head is None:
        return ()
    inside = parse.indices(span)
    seen, frontier, related = set(inside), list(inside), []
    while frontier:
        index = frontier.pop()
        for other in {parse.tokens[index].head, *parse.children[index]} - seen:
            seen.add(other)
            token = parse.tokens[other]
            if token.pos in ("ADP", "AUX"):
                frontier.append(other)
            elif token.pos in (*_NOUNS, "VERB", "ADJ"):
                related.append(other)
                if token.pos == "ADJ":
                    frontier.append(other)  # "loud and long"
    phrases = []
    for index in sorted(related, key=lambda index: (abs(index - head), index))[:MAX_RELATED]:
        word = Span(parse.tokens[index].start, parse.tokens[index].end)
        phrase = _base_phrase(parse, index) if parse.tokens[index].pos in _NOUNS else word
        phrases.append(word if phrase.overlaps(span) else phrase)
    return tuple(sorted(phrases))


def _base_phrase(parse: Parse, head: int) -> Span:
    """A noun with the modifiers before it."""
    first = head
    while before := [c for c in parse.children[first] if c < first and parse.tokens[c].dep in _BEFORE_HEAD]:
        first = before[0]
    return Span(parse.tokens[first].start, parse.tokens[head].end)
