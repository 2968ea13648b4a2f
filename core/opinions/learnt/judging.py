"""A document's cues, from the learnt head.

The head needs a word to attach an opinion to, and its corpora have few fragments. So in short sentences the rules add
the opinions that have no target ("Excellent!"), and all of theirs if the head found none.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from core.opinions.clauses import is_claimed, is_supposed, lemma, negators, subject
from core.opinions.cues import Cue, find_cues, implied_attribute, is_person, predicate_noun, prior_polarity
from core.opinions.learnt.network import cut_sentences
from core.opinions.learnt.triplets import Triplet, find_triplets, load_head
from core.text.parses import Parse
from core.text.words import fold, word_set

# The corpora label the verb of "it works well". For an analyst the opinion is on what works.
_WORKING = word_set("function perform run work")
_RELATIVES = word_set("boyfriend brother dad daughter father friend girlfriend husband kid mom mother sister son wife")
_ACTIONS = word_set("buy charge get have install open order purchase put receive take test try use")
# By polarity. The head's neutral opinions are mostly plain facts.
_LEAST_CONFIDENCE = {1: 0.35, -1: 0.35, 0: 0.85}
_RULES_CONFIDENCE = 0.6
_SHORT_SENTENCE = 10


def learnt_cues(parse: Parse, states: NDArray[np.floating]) -> list[Cue]:
    """`states` has the built-in encoder's state of each token."""
    sentences = cut_sentences(parse, states)
    return with_rules(parse, [triplet for sentence in sentences for triplet in find_triplets(load_head(), sentence)])


def with_rules(parse: Parse, triplets: Iterable[Triplet]) -> list[Cue]:
    """In the text's order."""
    sure = (triplet for triplet in triplets if triplet.confidence >= _LEAST_CONFIDENCE[triplet.polarity])
    cues = [cue for triplet in sure if (cue := _cue(parse, triplet))]
    used = {index for cue in cues for index in (*cue.words, *(cue.term or ()))}
    for cue in find_cues(parse):
        sentence = parse.sentences[parse.tokens[cue.words[0]].sentence]
        if len(sentence) <= _SHORT_SENTENCE and used.isdisjoint(cue.words if cue.target is None else sentence):
            cues.append(cue._replace(confidence=_RULES_CONFIDENCE))
    return sorted(cues, key=lambda cue: cue.words)


def _cue(parse: Parse, triplet: Triplet) -> Cue | None:
    """None for what judges no product: a question, a condition, a hope, the writer's doings or family."""
    last = triplet.target[-1]
    word = min(triplet.opinion, key=lambda index: (not prior_polarity(parse, index), -index))
    denials = [index for index in negators(parse, word) if index not in triplet.target]
    words, polarity = {*triplet.opinion, *denials}, _polarity(parse, word, denials, triplet.polarity)
    is_verb = parse.tokens[last].pos == "VERB" or parse.word(last).lower() in ("work", "works")
    is_working = is_verb and fold(lemma(parse, last)) in _WORKING
    target = subject(parse, last) if is_working else last
    if is_person(parse, target) or lemma(parse, last) in _RELATIVES or is_supposed(parse, word):
        return None
    if (polarity > 0 and not is_claimed(parse, word)) or (len(words) == 1 and _is_plain_action(parse, word)):
        return None
    return Cue(
        tuple(sorted(words | {last} if is_working else words)),
        polarity,
        target,
        implied_attribute(parse, word),
        rival=target is not None and lemma(parse, parse.tokens[target].head) == "than",
        predicate=predicate_noun(parse, word),
        term=None if is_working else triplet.target,
        confidence=triplet.confidence,
    )


def _is_plain_action(parse: Parse, word: int) -> bool:
    """ASTE labels "I tried the handle" as a neutral opinion, and the head sometimes takes it for blame."""
    is_action = parse.tokens[word].pos == "VERB" and lemma(parse, word) in _ACTIONS
    return is_action and is_person(parse, subject(parse, word))


def _polarity(parse: Parse, word: int, denials: list[int], learnt: int) -> int:
    """Denied praise is blame, but for "could not be better" and "cannot recommend it enough". "Cannot beat" praises."""
    if len(denials) != 1:
        return learnt
    if lemma(parse, word) == "beat":
        return 1
    is_idiom = parse.tokens[word].tag in ("JJR", "RBR") or parse.tokens[word].pos == "VERB"
    return -1 if learnt == prior_polarity(parse, word) == 1 and not is_idiom else learnt
