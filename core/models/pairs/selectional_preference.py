"""Plurality, animacy and selectional preference: the linguistic knowledge of the Knowledge + BERT baseline."""

import numpy as np

from core.documents import Span
from core.knowledge.lookup import Knowledge
from core.models.pairs.datasets import Example
from core.models.pairs.passages import head_word
from core.models.pairs.word_pair_cues import FORMS, Integers, describe_words

FACTS = ("singular", "plural", "inanimate", "animate", "verb unattested", "verb attested")
_ANIMATE = tuple(map(FORMS.index, ("first", "second", "he", "she", "username")))


def selection_facts(example: Example, knowledge: Knowledge) -> Integers:
    """[pairs, mention and anaphor, 3], into FACTS.

    A verb is attested for a span when the span's general knowledge holds the verb that governs the other span.
    """
    document, parse, pairs = example
    heads = {span: head_word(parse, span) for pair in pairs for span in pair.spans}
    words = describe_words(document, parse, list(heads.values()))
    plural, form = dict(zip(heads, words.plural, strict=True)), dict(zip(heads, words.form, strict=True))

    def facts(span: Span, other: Span) -> list[int]:
        animate = form[span] in _ANIMATE or parse.tokens[heads[span]].entity.endswith("PERSON")
        verb = parse.tokens[parse.tokens[heads[other]].head].lemma.lower()
        attested = any(phrase.words[phrase.head] == verb for phrase in knowledge.phrases(document.domain, parse, span))
        return [plural[span], 2 + animate, 4 + attested]

    return np.array([[facts(*pair.spans), facts(pair.anaphor, pair.mention)] for pair in pairs], dtype=np.int64)
