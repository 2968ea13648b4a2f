"""Finding mentions in a parse, and the phrases that are syntactically related to one."""

import re
from collections.abc import Iterator

from core.documents import Document, Span
from core.proposals.nesting import NestedSpans
from core.text.lexicon import DEMONSTRATIVES, is_hashtag, is_username, pronoun_person
from core.text.mention_traits import ORDINALS
from core.text.parses import Parse
from core.text.words import fold, word_set

MAX_RELATED = 8

_YOU_ALL = re.compile(r"\by['’]all\b", re.IGNORECASE)
_NOUNS = ("NOUN", "PROPN")
_MODIFIER_ROLES = word_set("compound amod nmod nummod")
_ARGUMENT_ROLES = word_set("nsubj nsubjpass dobj pobj dative attr appos conj")
_CLAUSE_ROLES = word_set("ROOT ccomp advcl conj relcl dep")
_BEFORE_HEAD = _MODIFIER_ROLES | word_set("det predet poss quantmod")
_AFTER_HEAD = word_set("prep relcl acl nummod")
# Beyond this many tokens after the head, an attachment is more often the parser's mistake than a restriction.
_LONGEST_TAIL = 8
_BREAKS = (",", ":", ".", "-LRB-")
_QUANTITIES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")
# Nouns of measure, time and manner, and of set phrases, which hardly ever start a chain.
_NON_REFERRING = word_set(
    "addition bit course couple day dollar end example fact hour instance kind lot luck matter minute moment month "
    "morning night plenty reason sake second sort star thank time today tomorrow ton tonight way week "
    "while year yesterday lol omg pls plz"
)


def propose_mentions(document: Document, parse: Parse) -> tuple[Span, ...]:
    """Noun phrases, pronouns, names, hashtags and usernames, in text order. Phrases may nest, and never cross.

    A noun phrase has its determiner and restrictive modifiers. Predicates ("it is a bargain"), measures and an
    expletive "it" are left out.
    """
    heads = {index for index in range(len(parse.tokens)) if _heads_mention(parse, index)}
    recurring = {fold(parse.word(index)) for index in heads}
    spans = {parse.view.source(match.span()) for match in _YOU_ALL.finditer(parse.view.text)}
    for index, token in enumerate(parse.tokens):
        word = parse.word(index)
        if is_hashtag(word) or is_username(word) or _is_referring_pronoun(parse, index):
            spans.add(Span(token.start, token.end))
        elif index in heads:
            spans.update(_noun_phrases(parse, index))
        elif token.dep in _MODIFIER_ROLES and (token.pos in _NOUNS or word == "one"):
            spans.update(_modifier_as_mention(document, parse, index, word == "one" or fold(word) in recurring))
    # Arcs that cross in the parse can give phrases that do; the later one goes.
    return tuple(NestedSpans(sorted(spans, key=lambda span: (span.start, -span.end))).in_text_order)


def related_phrases(parse: Parse, span: Span) -> tuple[Span, ...]:
    """The noun phrases, verbs and adjectives outside a span that have a dependency relation with it (section 3.2).

    Prepositions and "be" say nothing themselves, so relations pass through them: "it is loud" gives "loud".
    At most MAX_RELATED, the nearest, in text order.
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
            empty = token.pos in ("ADP", "AUX") or token.lemma == "be"
            if not empty and token.pos in (*_NOUNS, "VERB", "ADJ"):
                related.append(other)
            # An adjective leads on to those joined to it ("loud and long"), and a copula not out of its clause.
            linking = empty and (index in inside or token.pos == "ADP")
            if linking or (token.pos == "ADJ" and token.head == index):
                frontier.append(other)
    phrases = set()
    for index in sorted(related, key=lambda index: (abs(index - head), index))[:MAX_RELATED]:
        word = _span(parse, index, index)
        phrase = _span(parse, _first_word(parse, index), index) if parse.tokens[index].pos in _NOUNS else word
        phrases.add(word if phrase.overlaps(span) else phrase)
    return tuple(sorted(phrases))


def _is_referring_pronoun(parse: Parse, index: int) -> bool:
    word, token = parse.word(index).lower(), parse.tokens[index]
    if word in DEMONSTRATIVES:
        return token.tag == "DT" and token.dep != "det"
    if word == "it" and token.dep == "nsubj":
        return not _is_expletive(parse, index)
    return pronoun_person(parse.word(index)) is not None


def _is_expletive(parse: Parse, index: int) -> bool:
    """As in "it seems that it broke" and "it turns out that it leaks"."""
    verb = parse.tokens[index].head
    has_clause = any(child > verb and parse.tokens[child].dep == "ccomp" for child in parse.children[verb])
    return has_clause and parse.tokens[verb].lemma in ("seem", "appear", "turn")


def _heads_mention(parse: Parse, index: int) -> bool:
    token, word = parse.tokens[index], parse.word(index).lower()
    determiner = _determiner(parse, index)
    if token.pos in _NOUNS:
        nominal = token.dep not in _MODIFIER_ROLES or determiner is not None
    else:  # "the first", "this one", "my 3310"
        headless = token.pos in ("NUM", "ADJ", "X") and (
            determiner is not None or (token.dep in _ARGUMENT_ROLES and _follows_noun(parse, index))
        )
        nominal = headless or (word in ("one", "ones") and token.dep in _ARGUMENT_ROLES)
    if not nominal or not any(map(str.isalnum, word)) or word.startswith(("http", "-")):
        return False
    if word in ORDINALS or determiner in DEMONSTRATIVES:
        return not token.entity.endswith(_QUANTITIES[:2]) and (word in ORDINALS or fold(word) not in _NON_REFERRING)
    if token.dep == "attr" and token.pos != "PROPN" and determiner != "the":
        return any(parse.tokens[child].dep == "expl" for child in parse.children[token.head])  # "there is a dent"
    if determiner == "the" and fold(word) == "time" and token.dep != "npadvmod":
        return True
    return not token.entity.endswith(_QUANTITIES) and fold(word) not in _NON_REFERRING and determiner != "no"


def _follows_noun(parse: Parse, index: int) -> bool:
    return index > 0 and parse.tokens[index - 1].head == index and parse.tokens[index - 1].pos in _NOUNS


def _modifier_as_mention(document: Document, parse: Parse, index: int, recurs: bool) -> Iterator[Span]:
    """A noun that the parse has as a modifier. `recurs` says that it heads a mention elsewhere in the text.

    In "this kettle leaks" the parser often takes the verb for the head noun. In threads a name counts as a modifier.
    """
    token = parse.tokens[index]
    before = parse.word(index - 1).lower() if index else ""
    misparsed = parse.tokens[token.head].dep in _CLAUSE_ROLES or token.dep == "nmod"
    if before in ("this", "the", "my", "that") and (before == "this") + misparsed + recurs >= 2:
        yield _span(parse, index - 1, index)
    elif recurs and token.pos == "PROPN" and document.is_thread and parse.tokens[token.head].pos != "PROPN":
        yield _span(parse, _first_word(parse, index), index)


def _determiner(parse: Parse, index: int) -> str | None:
    before = (child for child in parse.children[index] if child < index and parse.tokens[child].dep in ("det", "poss"))
    return next((parse.word(child).lower() for child in before), None)


def _noun_phrases(parse: Parse, head: int) -> Iterator[Span]:
    """The noun's own phrase, and the whole of a coordination that it opens."""
    first, last = _first_word(parse, head), _last_word(parse, head)
    if _is_mistagged_verb(parse, head):
        yield _span(parse, first, head - 1)
        return
    yield _span(parse, first, last)
    joined = [child for child in parse.children[head] if parse.tokens[child].dep == "conj" and child > last]
    if joined and parse.tokens[head].dep != "conj" and parse.word(last + 1).lower() in ("and", "&"):
        end = _last_word(parse, joined[0])
        if parse.tokens[joined[0]].pos in _NOUNS and end - last <= _LONGEST_TAIL:
            yield _span(parse, first, end)


def _is_mistagged_verb(parse: Parse, index: int) -> bool:
    """The parser often reads "my lid rattles" as one phrase, but a sentence is seldom just a definite plural."""
    token, determiner = parse.tokens[index], _determiner(parse, index)
    is_definite = determiner is not None and (determiner in ("the", "this") or pronoun_person(determiner) is not None)
    return is_definite and (token.dep, token.tag) == ("ROOT", "NNS") and _follows_noun(parse, index)


def _first_word(parse: Parse, head: int) -> int:
    first = head
    while before := [c for c in parse.children[first] if c < first and parse.tokens[c].dep in _BEFORE_HEAD]:
        first = before[0]
    if first and parse.tokens[first - 1].dep == "det" and parse.word(first - 1).lower() in ("the", "a", "an"):
        first -= 1  # An article that the parser hung on a later word.
    # The parser hangs the handles that open a reply on the first noun.
    while first < head and is_username(parse.word(first)) and parse.tokens[first].dep != "poss":
        first += 1
    return first


def _last_word(parse: Parse, head: int) -> int:
    """Modifiers after the head count while they follow on without punctuation. A possessor includes its "'s"."""
    last = head
    for child in parse.children[head]:
        token = parse.tokens[child]
        if child > head and (token.dep in _AFTER_HEAD or token.tag == "POS" or parse.word(child).lower() == "itself"):
            end = child
            while parse.children[end] and parse.children[end][-1] > end:
                end = parse.children[end][-1]
            if end - head > _LONGEST_TAIL or any(between.tag in _BREAKS for between in parse.tokens[last:end]):
                break
            last = end
    while last > head and parse.tokens[last].pos == "PUNCT":
        last -= 1
    return last


def _span(parse: Parse, first: int, last: int) -> Span:
    return Span(parse.tokens[first].start, parse.tokens[last].end)
