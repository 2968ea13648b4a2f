"""A text with its third-person pronouns replaced by the noun phrases that they refer to."""

import re
from collections.abc import Iterator

from core.documents import Document
from core.opinions.antecedents import find_antecedents
from core.opinions.clauses import children, lemma
from core.text.lexicon import pronoun_person
from core.text.mention_traits import Form, Traits, describe
from core.text.parses import Parse
from core.text.sentiment import polarity
from core.text.words import is_name_word, word_set

_SINGULAR = word_set("it its he him his she her hers")
_PLURAL = word_set("they them their theirs")
_POSSESSIVE = word_set("its his hers their theirs")
_INDEFINITE = word_set("a an another some any no each every one")
_CONTRACTION = re.compile(r"['’](s|re|ve|ll|d)\b", re.IGNORECASE)
_FULL_FORMS = {"s": "is", "re": "are", "ve": "have", "ll": "will", "d": "would"}
# After "its", these show that the writer meant "it's".
_NEVER_POSSESSED = word_set("a almost also an because been just like my not now so still that the too")


def replace_pronouns(document: Document, parse: Parse) -> str:
    """Follows `document.chains`. A pronoun stays where no noun phrase of the same number can take its place."""
    phrases: dict[int, str] = {}
    pieces, done = [], 0
    for index, (span, antecedent) in sorted(find_antecedents(document, parse).items()):
        pronoun = span.of(parse.text)
        if not _is_replaceable(parse, index, pronoun.lower(), antecedent) or span.start < done:
            continue
        ending, end = _ending(parse, index)
        same_speaker = _speaker(document, antecedent) == _speaker(document, describe(document, parse, span))
        phrase = _phrase(parse, antecedent, phrases, same_speaker, short=ending == "'s")
        phrases[index] = phrase + (ending[0] if ending == "'s" and antecedent.plural and phrase[-1] in "sS" else ending)
        pieces += [parse.text[done : span.start], _cased_like(pronoun, phrases[index])]
        done = end
    return "".join(pieces) + parse.text[done:]


def _is_replaceable(parse: Parse, index: int, pronoun: str, antecedent: Traits) -> bool:
    following = parse.word(index + 1).lower() if index + 1 < len(parse.tokens) else ""
    if pronoun in _PLURAL:
        return antecedent.plural and following not in ("all", "both")
    return pronoun in _SINGULAR and not antecedent.plural


def _speaker(document: Document, mention: Traits) -> str | int | None:
    return (document.turns[mention.turn].speaker or mention.turn) if document.turns else None


def _ending(parse: Parse, index: int) -> tuple[str, int]:
    """What follows the noun phrase, and where the replaced text ends. "Its" and "it's" are often mixed up."""
    token, word = parse.tokens[index], parse.word(index).lower()
    following = range(index + 1, min(index + 5, len(parse.tokens)))
    if contraction := _CONTRACTION.match(parse.view.text, parse.places[index].end):
        end = parse.view.source(contraction.span()).end
        short, verb = contraction[1].lower(), parse.tokens[index + 1] if following else token
        if short == "s" and (verb.tag == "POS" or token.dep == "poss"):
            return "'s", end
        head = parse.tokens[verb.head]
        is_perfect = verb.dep == "aux" and (head.tag in ("VBN", "VBD") or head.lemma in ("be", "get"))
        is_perfect |= len(following) > 1 and parse.word(index + 2).lower() in ("been", "got")
        full = {"s": "has", "d": "had"}.get(short) if is_perfect and head.tag != "VB" else None
        return f" {full or _FULL_FORMS[short]}", end
    if word == "its" and following and _means_it_is(parse, index):
        return " has" if parse.word(index + 1).lower() == "been" else " is", token.end
    return "'s" * (word in _POSSESSIVE or token.tag == "PRP$"), token.end


def _means_it_is(parse: Parse, index: int) -> bool:
    if parse.word(index + 1).lower() in _NEVER_POSSESSED:
        return True
    for token in parse.tokens[index + 1 : index + 6]:
        if token.pos not in ("ADV", "ADJ") and token.tag not in ("HYPH", "VBN", ",", "CC"):
            follows_predicate = token != parse.tokens[index + 1]
            return follows_predicate and token.pos in ("PUNCT", "ADP", "PART", "SCONJ", "PRON")
    return index + 6 > len(parse.tokens)


def _phrase(parse: Parse, antecedent: Traits, replaced: dict[int, str], same_speaker: bool, short: bool) -> str:
    """The antecedent as one would mention it again: definite, and without its clauses or its praise."""
    kept = list(_kept_words(parse, antecedent, short))
    first = parse.word(kept[0]).lower()
    theirs = not same_speaker and pronoun_person(first) in (1, 2)
    needs_article = len(kept) > 1 and (first in _INDEFINITE or theirs)
    kept = kept[needs_article:]
    words = [replaced.get(index) or _uncapitalised(parse, index, index == kept[0]) for index in kept]
    gaps = [" " * (index > kept[0] and parse.tokens[index - 1].end < parse.tokens[index].start) for index in kept]
    is_determined = bool(children(parse, antecedent.head, "det", "poss")) or first == "the" or kept[0] in replaced
    needs_article |= antecedent.form is Form.INDEFINITE and not is_determined
    return "the " * needs_article + "".join(gap + word for gap, word in zip(gaps, words, strict=True))


def _kept_words(parse: Parse, antecedent: Traits, short: bool) -> Iterator[int]:
    inside, head = parse.indices(antecedent.span), antecedent.head
    tails = [c for c in children(parse, head, "prep", "relcl", "acl") if c > head and c in inside]
    cut = [c for c in tails if short or lemma(parse, c) != "of"]
    last = min((_leftmost(parse, c, head) for c in cut), default=inside.stop)
    praise = [c for c in children(parse, head, "amod") if polarity(lemma(parse, c), "ADJ") and not antecedent.proper]
    dropped = {word for c in praise for word in (c, *parse.children[c])}
    articles = [index for index in range(inside.start, head) if lemma(parse, index) in ("a", "an", "the")]
    for index in range(max(articles, default=inside.start), last):
        token = parse.tokens[index]
        is_loose = (dropped and token.tag == ",") or (token.tag == "POS" and index == last - 1)
        if index == head or not (index in dropped or is_loose or parse.word(index).lower() == "itself"):
            yield index


def _leftmost(parse: Parse, index: int, floor: int) -> int:
    while parse.children[index] and floor < parse.children[index][0] < index:
        index = parse.children[index][0]
    return index


def _uncapitalised(parse: Parse, index: int, is_first: bool) -> str:
    word, token = parse.word(index), parse.tokens[index]
    if token.tag in ("DT", "PRP$"):
        return word.lower()
    return word.lower() if is_first and word.istitle() and not is_name_word(parse, index) else word


def _cased_like(pronoun: str, phrase: str) -> str:
    if pronoun.isupper():
        return phrase.upper()
    is_styled = not phrase.split()[0].islower()  # "iPod"
    return phrase[0].upper() + phrase[1:] if pronoun[0].isupper() and not is_styled else phrase
