"""Opinion words in a parse, and the words that they are said of."""

from collections.abc import Iterator
from typing import NamedTuple

from core.opinions.clauses import children, conjuncts, is_claimed, lemma, modal, negators, objects_of, subject
from core.text.lexicon import pronoun_person
from core.text.parses import Parse
from core.text.sentiment import (
    BESIDE_VERBS,
    IMPLIED_ATTRIBUTES,
    MEASURES,
    SET_PHRASES,
    VERB_ATTRIBUTES,
    measure_polarity,
    polarity,
)
from core.text.words import word_set

# These judge their object. The other verbs of opinion judge their subject: "it leaks", "it impressed me".
_STANCES = word_set("admire adore appreciate avoid dislike enjoy hate like love prefer recommend regret")
_BEHAVIOURS = word_set(
    "amaze annoy break crack crash delight die disappoint drain excel fail freeze frustrate impress irritate lack "
    "lag leak malfunction overheat rattle rock satisfy stink suck"
)
# Said of a product, these are praise in themselves and blame when denied.
_FUNCTIONS = word_set("work function")
_ABILITIES = word_set(
    "charge connect fit focus hold last load open play read recognize respond start support sync turn"
)
# These judge their object only when denied: "do not buy it", "you cannot beat the price".
_DENIED_STANCES = {"buy": -1, "purchase": -1, "beat": 1}
# "Quickly" is praise, but not in "wears out quickly".
_HASTE = word_set("easily fast quick quickly")
_WEARING = word_set("burn dent discharge drop eat heat scratch slip tear wear")
# Alone in a sentence, these get almost any tag.
_EXCLAMATIONS = word_set(
    "amazing awesome awful bad cool excellent fantastic good great horrible nice outstanding perfect terrible wonderful"
)
_TARGET_PREPOSITIONS = ("with", "about", "by", "in", "of", "on")

_Verdict = tuple[set[int], int]


class Cue(NamedTuple):
    """Token indices. `target` is None when the sentence leaves it out, as in "Works great".

    `implied` is the attribute that the words name if the target is a whole product. A `rival` follows "than".
    `predicate` is what the sentence says the target is, as in "it is a fine kettle". `term` is the phrase that ends
    in the target, if the reader knows it.
    """

    words: tuple[int, ...]
    polarity: int
    target: int | None
    implied: str | None = None
    rival: bool = False
    predicate: int | None = None
    term: range | None = None
    confidence: float = 1.0


def find_cues(parse: Parse) -> Iterator[Cue]:
    for index in range(len(parse.tokens)):
        targets = _TARGETS.get(_part_of_speech(parse, index))
        if wasted := _what_is_wasted(parse, index):
            yield Cue((index, *wasted), -1, None)
        elif targets and _may_judge(parse, index) and is_claimed(parse, index):
            for first in targets(parse, index):
                for target in [None] if first is None else conjuncts(parse, first):
                    yield from _cues(parse, index, target)


def _what_is_wasted(parse: Parse, index: int) -> list[int]:
    """Both "a waste of money" and "do not waste your money" blame the product."""
    following = range(index + 1, min(index + 3, len(parse.tokens))) if lemma(parse, index) == "waste" else ()
    return [other for other in following if lemma(parse, other) in ("money", "time")]


def _part_of_speech(parse: Parse, index: int) -> str:
    """The tagger takes many a capitalised adjective for a name, and a participle may be an adjective."""
    token = parse.tokens[index]
    if token.dep == "ROOT" and token.pos in ("INTJ", "PROPN", "NOUN", "X") and lemma(parse, index) in _EXCLAMATIONS:
        return "ADJ"
    if token.pos == "PROPN" and token.dep in ("amod", "compound", "acomp"):
        return "ADJ" if polarity(token.lemma, "VERB") and not token.entity else token.pos
    if token.pos == "ADV" and lemma(parse, index) in MEASURES and lemma(parse, token.head) in ("be", "enough"):
        return "ADJ"
    is_felt = token.tag == "VBN" and children(parse, index, "auxpass") and is_person(parse, subject(parse, index))
    return "ADJ" if is_felt or (token.tag in ("VBN", "VBG") and token.dep in ("amod", "acomp")) else token.pos


def _may_judge(parse: Parse, index: int) -> bool:
    word = lemma(parse, index)
    if index + 1 < len(parse.tokens) and (word, lemma(parse, index + 1)) in SET_PHRASES:
        return False
    return bool(prior_polarity(parse, index)) or word in MEASURES or word in _ABILITIES or word in _DENIED_STANCES


def prior_polarity(parse: Parse, index: int) -> int:
    word, pos = lemma(parse, index), _part_of_speech(parse, index)
    if pos != "VERB":
        return polarity(word, pos) or polarity(parse.word(index), pos) * (pos == "ADJ")
    if word in _FUNCTIONS:  # In "works well" the adverb is the opinion.
        manner = children(parse, index, "advmod", "acomp", "oprd", "dobj")
        return int(not any(polarity(lemma(parse, other), "ADJ") for other in manner))
    return polarity(word, "ADJ") if word in _STANCES or word in _BEHAVIOURS else 0


def _cues(parse: Parse, index: int, target: int | None) -> Iterator[Cue]:
    if is_person(parse, target):
        return
    judged = _judge(parse, index, target)
    if judged is None:
        return
    words, value = tuple(sorted(judged[0])), judged[1]
    implied = implied_attribute(parse, index)
    yield Cue(words, value, target, implied, predicate=predicate_noun(parse, index))
    for rival in _compared_with(parse, index):
        if value and not is_person(parse, rival):
            yield Cue((*words, parse.tokens[rival].head), -value, rival, implied, rival=True)


def implied_attribute(parse: Parse, index: int) -> str | None:
    token = parse.tokens[index]
    verbs = [verb for verb in _infinitives(parse, index) if verb == index + 2]
    if token.dep in ("acomp", "advmod") and token.head < index:
        verbs.append(token.head)
    named = (VERB_ATTRIBUTES.get(lemma(parse, verb)) for verb in verbs if token.pos != "VERB")
    return next(filter(None, named), None) or IMPLIED_ATTRIBUTES.get(lemma(parse, index))


def predicate_noun(parse: Parse, index: int) -> int | None:
    while parse.tokens[index].dep in ("amod", "compound", "conj"):
        index = parse.tokens[index].head
    return index if parse.tokens[index].dep == "attr" else None


def _judge(parse: Parse, index: int, target: int | None) -> _Verdict | None:
    """The opinion words and their polarity, or None if in this sentence they are no opinion."""
    word, token, mood = lemma(parse, index), parse.tokens[index], modal(parse, index)
    denials = negators(parse, index)
    if token.dep == "xcomp" and lemma(parse, token.head) in ("stop", "quit"):
        denials.append(token.head)
    denied, degree = len(denials) % 2 == 1, _degree(parse, index)
    words = {index, *denials, *degree, *(c for c in parse.children[index] if lemma(parse, c) == "more")}
    if any((lemma(parse, other), word) in BESIDE_VERBS for other in parse.children[index]):
        return None
    if word in _ABILITIES or word in _DENIED_STANCES:
        is_advice = mood is not None or subject(parse, index) is None
        counts = denied and _part_of_speech(parse, index) == "VERB" and (word in _ABILITIES or is_advice)
        return (words, _DENIED_STANCES.get(word, -1)) if counts else None
    if word in _FUNCTIONS and not denied and (mood or token.dep not in ("ROOT", "conj")):
        return None
    value = _value(parse, index, target, denied)
    if word in _HASTE and token.dep == "advmod" and lemma(parse, token.head) in _WEARING:
        words, value = {*words, token.head}, -1
    if not value and token.dep == "amod":  # "The long cord" only says which one.
        return None
    if mood in ("could", "should") and token.tag in ("JJR", "RBR"):
        # "Could be better" blames, and "could not be better" praises.
        words.update(other for other in range(max(index - 4, 0), index) if parse.tokens[other].tag == "MD")
        return words, value if denied else -value
    if word in _STANCES and any(lemma(parse, other) == "enough" for other in parse.children[index]):
        return words, value  # "I cannot recommend it enough"
    if mood in ("would", "could", "should", "might", "may") and not denied and word not in ("recommend", "avoid"):
        return None
    return words, -value if denied else value


def _degree(parse: Parse, index: int) -> list[int]:
    """The parser has "enough" now below its adjective and now above."""
    below = [other for other in children(parse, index, "advmod") if lemma(parse, other) in ("too", "enough")]
    return below or [index + 1] * (parse.tokens[index].head == index + 1 and lemma(parse, index + 1) == "enough")


def _value(parse: Parse, index: int, target: int | None, denied: bool) -> int:
    """The polarity before any denial. "Too" blames whatever follows, but "not too good" is only "not good"."""
    prior, degree = prior_polarity(parse, index), _degree(parse, index)
    if degree and _part_of_speech(parse, index) != "VERB":
        return (prior if denied and prior else -1) if lemma(parse, degree[0]) == "too" else 1
    if (lemma(parse, index), lemma(parse, parse.tokens[index].head)) in BESIDE_VERBS:
        return BESIDE_VERBS[lemma(parse, index), lemma(parse, parse.tokens[index].head)]
    if lemma(parse, index) in MEASURES:
        return measure_polarity(lemma(parse, index), "" if target is None else lemma(parse, target))
    return prior


def _compared_with(parse: Parse, index: int) -> list[int]:
    token = parse.tokens[index]
    return objects_of(parse, index, "than") or (objects_of(parse, token.head, "than") if token.dep == "amod" else [])


def is_person(parse: Parse, index: int | None) -> bool:
    """The writer or the reader. "Mine" is a product."""
    word = "" if index is None else parse.word(index).lower()
    return (pronoun_person(word) in (1, 2) and word not in ("mine", "ours")) or word in ("he", "she", "him", "her")


def _adjective_targets(parse: Parse, index: int) -> list[int | None]:
    first = index
    while parse.tokens[first].dep == "conj" and parse.tokens[parse.tokens[first].head].pos == "ADJ":
        first = parse.tokens[first].head
    token = parse.tokens[first]
    if token.dep in ("amod", "compound") and parse.tokens[token.head].pos != "ADJ":
        return _described(parse, index, token.head)
    if token.dep in ("advmod", "acomp", "dobj") and lemma(parse, token.head) in (*_FUNCTIONS, *_ABILITIES):
        return _manner_targets(parse, token.head)
    if token.dep in ("pobj", "nsubj", "dobj", "amod") or (
        token.dep == "advmod" and lemma(parse, token.head) not in ("be", "enough")
    ):
        return []
    about = subject(parse, index)
    if about is not None and not is_person(parse, about):
        acted_on = [noun for verb in _infinitives(parse, index) for noun in children(parse, verb, "dobj")]
        return [*acted_on] if acted_on and lemma(parse, about) == "it" else [about]  # "It is easy to clean the lid"
    if named := objects_of(parse, index, *_TARGET_PREPOSITIONS):  # "I am happy with the lid"
        return [*named]
    is_feeling = lemma(parse, index).endswith("ed") or lemma(parse, index) in ("happy", "unhappy")
    return (
        [None]
        if (about is None or is_feeling or parse.tokens[index].tag == "VBN") and not _is_measure(parse, index)
        else []
    )


def _is_measure(parse: Parse, index: int) -> bool:
    return lemma(parse, index) in MEASURES and not children(parse, index, "advmod")


def _infinitives(parse: Parse, index: int) -> list[int]:
    return children(parse, index, "xcomp") + children(parse, parse.tokens[index].head, "xcomp")


def _described(parse: Parse, adjective: int, noun: int) -> list[int | None]:
    """In "the zoom is a great help" and "the zoom does a great job" the praise is for the zoom."""
    while parse.tokens[noun].dep == "compound":
        noun = parse.tokens[noun].head
    token = parse.tokens[noun]
    is_predicate = token.dep == "attr" and not children(parse, token.head, "expl")
    if is_predicate or (token.dep, lemma(parse, noun)) == ("dobj", "job"):
        return [subject(parse, token.head)]
    # "Get a better cable" praises no cable that the writer has.
    is_sought = parse.tokens[adjective].tag == "JJR" and lemma(parse, token.head) in ("get", "buy", "find", "for")
    return [] if is_sought else [noun]


def _adverb_targets(parse: Parse, index: int) -> list[int | None]:
    while parse.tokens[index].dep == "conj" and parse.tokens[parse.tokens[index].head].pos == "ADV":
        index = parse.tokens[index].head
    token = parse.tokens[index]
    if token.dep != "advmod" or parse.tokens[token.head].pos != "VERB" or prior_polarity(parse, token.head):
        return []
    is_filler = lemma(parse, index - 1) == "as" or (index < token.head and parse.tokens[token.head].tag != "VBN")
    return [] if is_filler else _manner_targets(parse, token.head)


def _manner_targets(parse: Parse, verb: int) -> list[int | None]:
    actor = subject(parse, verb)
    return [*children(parse, verb, "dobj")] if is_person(parse, actor) else [actor]


def _verb_targets(parse: Parse, index: int) -> list[int | None]:
    if lemma(parse, index) not in _STANCES and lemma(parse, index) not in _DENIED_STANCES:
        actor = subject(parse, index)
        return [actor] if actor is not None or parse.tokens[index].dep == "ROOT" else []
    if named := children(parse, index, "dobj", "nsubjpass"):
        return [_stance_object(parse, noun) for noun in named]
    if parse.tokens[index].dep == "relcl":
        return [parse.tokens[index].head]
    return [] if children(parse, index, "xcomp", "ccomp", "prep") else [None]


def _stance_object(parse: Parse, noun: int) -> int:
    verb = parse.tokens[noun].head
    return parse.tokens[verb].head if parse.tokens[verb].dep == "relcl" and noun < verb else noun


def _noun_targets(parse: Parse, index: int) -> list[int | None]:
    token = parse.tokens[index]
    if (
        any(prior_polarity(parse, adjective) for adjective in children(parse, index, "amod"))
        and prior_polarity(parse, index) > 0
    ):
        return []
    if named := objects_of(parse, index, "with", *["of"] * (lemma(parse, index) == "lack")) or [
        noun for noun in children(parse, index, "compound") if prior_polarity(parse, index) < 0
    ]:
        return [*named]
    if token.dep == "pobj" and lemma(parse, parse.tokens[token.head].head) == "piece":  # "a piece of junk"
        token = parse.tokens[index := parse.tokens[token.head].head]
    if token.dep == "dobj" and lemma(parse, token.head) == "have":
        owner = subject(parse, token.head)
        return [*objects_of(parse, token.head, "with")] or [None if is_person(parse, owner) else owner]
    return [subject(parse, index)] if token.dep in ("attr", "ROOT") else []


_TARGETS = {"ADJ": _adjective_targets, "ADV": _adverb_targets, "VERB": _verb_targets, "NOUN": _noun_targets}
