"""Plurality, animacy and selectional preference: the linguistic knowledge of the Knowledge + BERT baseline."""

from functools import cache

import numpy as np

from core.documents import Span
from core.knowledge.lookup import Knowledge
from core.models.pairs.cues import FORMS, Integers, describe_words
from core.models.pairs.datasets import Example
from core.models.pairs.passages import head_word

FACTS = ("singular", "plural", "inanimate", "animate", "verb unattested", "verb attested")
_ANIMATE = tuple(map(FORMS.index, ("first", "second", "he", "she", "username")))


def selection_facts(example: Example, knowledge: Knowledge) -> Integers:
    """[pairs, mention and anaphor, 3], into FACTS.

    A verb is attested for a span when the span's general knowledge holds the verb that governs the other span.
    """
    document, parse, pairs = example

    @cache
    def describe(span: Span) -> tuple[int, int, str, set[str]]:
        head = head_word(parse, span)
        word, token = describe_words(document, parse, [head]), parse.tokens[head]
        animate = word.form[0] in _ANIMATE or token.entity.endswith("PERSON")
        known = {phrase.words[phrase.head] for phrase in knowledge.phrases(document.domain, parse, span)}
        return word.plural[0], animate, parse.tokens[token.head].lemma.lower(), known

    def facts(span: Span, other: Span) -> list[int]:
        plural, animate, _, known = describe(span)
        return [plural, 2 + animate, 4 + (describe(other)[2] in known)]

    return np.array([[facts(*pair.spans), facts(pair.anaphor, pair.mention)] for pair in pairs], dtype=np.int64)
