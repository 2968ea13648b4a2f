"""The string and opinion features of the Review CR baseline (Ding and Liu, 2010)."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Span
from core.knowledge.lookup import Knowledge
from core.models.pairs.datasets import Example
from core.models.pairs.passages import head_word
from core.proposals.mentions import related_phrases
from core.text.parses import Parse
from core.text.sentiment import polarity
from core.text.words import fold

OPINION_FEATURES = (
    *("same string", "shared words", "nested", "mention length", "anaphor length"),
    *("sentiment consistency", "mention is compared", "mention follows than", "preferred side agrees"),
    *("mined association", "kind-of link", "shared opinion word"),
)


class _Side(NamedTuple):
    text: str
    words: set[str]
    head: str
    polarity: int
    compared: bool
    follows_than: bool
    opinion_words: set[str]
    mined: set[str]
    kinds: set[str]


def opinion_features(example: Example, knowledge: Knowledge) -> NDArray[np.float32]:
    """[pairs, OPINION_FEATURES]"""
    side = cache(lambda span: _describe(example, knowledge, span))
    rows = []
    for pair in example.pairs:
        m, a = side(pair.mention), side(pair.anaphor)
        # After "A is better than B", praise is for A and blame for B.
        preferred = m.compared * m.polarity * (-1 if m.follows_than else 1)
        rows.append(
            (
                m.text == a.text,
                len(m.words & a.words) / max(len(m.words | a.words), 1),
                pair.mention.overlaps(pair.anaphor),
                np.log1p(len(m.words)),
                np.log1p(len(a.words)),
                m.polarity * a.polarity,
                m.compared,
                m.follows_than,
                preferred * a.polarity,
                len(m.mined & a.opinion_words),
                a.head in m.kinds or m.head in a.kinds,
                bool(m.opinion_words & a.opinion_words),
            )
        )
    return np.array(rows, dtype=np.float32)


def _describe(example: Example, knowledge: Knowledge, span: Span) -> _Side:
    parse = example.parse
    head = head_word(parse, span)
    sentence = next(sentence for sentence in parse.sentences if head in sentence)
    than = [index for index in sentence if parse.word(index).lower() == "than"]
    phrases = knowledge.phrases(example.document.domain, parse, span)
    return _Side(
        text=span.of(parse.text).lower(),
        words={_lemma(parse, index) for index in parse.indices(span) if parse.tokens[index].pos != "DET"},
        head=_lemma(parse, head),
        polarity=int(np.sign(sum(_polarity(parse, index) for index in sentence))),
        compared=bool(than) or any(parse.tokens[index].tag in ("JJR", "RBR") for index in sentence),
        follows_than=bool(than) and than[0] < head,
        opinion_words={_lemma(parse, head_word(parse, phrase)) for phrase in related_phrases(parse, span)},
        mined={fold(phrase.words[phrase.head]) for phrase in phrases},
        kinds={fold(phrase.words[phrase.head]) for phrase in phrases if phrase.source == "kind-of"},
    )


def _lemma(parse: Parse, index: int) -> str:
    return fold(parse.tokens[index].lemma)


def _polarity(parse: Parse, index: int) -> int:
    token = parse.tokens[index]
    negated = any(parse.tokens[other].dep == "neg" for other in (*parse.children[index], *parse.children[token.head]))
    return polarity(token.lemma.lower(), token.pos) * (-1 if negated else 1)
