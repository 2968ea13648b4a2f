"""Which of a document's nouns the project's knowledge ties together."""

from enum import IntEnum

import numpy as np

from core.knowledge.lookup import Knowledge
from core.knowledge.ties import Tie
from core.models.chains.word_features import Kind, Words


class Tied(IntEnum):
    NOT = 0
    ASSOCIATED = 1
    KIND_OF = 2
    PINNED = 3
    STATED_KIND = 4


# By the numbers of two lemmas, in both orders.
TiedWords = dict[tuple[int, int], Tied]


def tie_words(words: Words, knowledge: Knowledge | None, domain: str | None) -> TiedWords:
    if knowledge is None or not knowledge.sources:
        return {}
    is_noun = (words.kind >= Kind.USERNAME) & (words.kind <= Kind.NOUNS)
    nouns = {words.lemmas[number]: number for number in np.unique(words.written[is_noun]).tolist()}
    tied: TiedWords = {}
    for noun, number in nouns.items():
        ties = knowledge.ties(domain, noun)
        for other in (ties.keys() & nouns.keys()) - {noun}:
            level = max(_level(ties[other]), tied.get((number, nouns[other]), Tied.NOT))
            tied[number, nouns[other]] = tied[nouns[other], number] = level
    return tied


def _level(tie: Tie) -> Tied:
    if tie.by_user:
        return Tied.STATED_KIND if tie.kind_of else Tied.PINNED
    return Tied.KIND_OF if tie.kind_of else Tied.ASSOCIATED
