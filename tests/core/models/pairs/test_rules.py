from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.documents import Chain, Pair, Span
from core.knowledge.lookup import build_knowledge
from core.models.rules.resolver import predict
from core.proposals.candidates import propose_pairs
from tests.core.parsed import review, span, thread, untidy_texts


def ask(parsed, mention, anaphor, after="", knowledge=None):
    document, parse = parsed
    pair = Pair(span(document, mention), span(document, anaphor, after or mention))
    return predict(document, parse, [pair], knowledge)[0]


@pytest.mark.parametrize(
    ("text", "anaphor", "right", "wrong"),
    [
        ("This kettle came with filters. It boils fast.", "It", "This kettle", "filters"),
        ("The filters came with a kettle. They clog.", "They", "The filters", "a kettle"),
        ("My wife chose this kettle. She loves tea.", "She", "My wife", "this kettle"),
        ("The lid hit the spout. Now the lid is bent.", "the lid", "The lid", "the spout"),
        ("I love this kettle. It has a lid. It is quick. Buy it.", "it", "this kettle", "a lid"),
    ],
)
def test_agreement_salience_and_head_words_decide(text, anaphor, right, wrong):
    assert [ask(review(text), mention, anaphor).label for mention in (right, wrong)] == [1, 0]


def test_one_speakers_i_is_the_others_you():
    parsed = thread(("ann", "I broke the lid."), ("bo", "@ann Did you glue it? I would."))
    assert (ask(parsed, "I", "you").label, ask(parsed, "I", "I").label) == (1, 0)
    assert ask(parsed, "I", "I").explanation.reasons[0] == "They stand for different participants."


def test_a_kind_of_link_raises_the_probability():
    knowledge = build_knowledge(*zip(review("The Kestrel is a samovar."), strict=True))
    parsed = review("I bought a Kestrel for the office. The samovar is heavy.")
    plain, informed = (ask(parsed, "a Kestrel", "The samovar", knowledge=k) for k in (None, knowledge))
    assert informed.probability > plain.probability


def test_a_mention_far_back_is_still_weighed():
    parsed = review("I bought a kettle. " + "Shops sell cups. " * 200 + "The kettle leaks.")
    assert ask(parsed, "a kettle", "The kettle").label == 1


def test_labels_and_the_other_pairs_asked_change_nothing():
    document, parse = review("This kettle came with a filter. It boils fast, and the filter keeps it clean.")
    pairs = propose_pairs(document, parse)
    misled = replace(document, chains=(Chain(tuple(pair.anaphor for pair in pairs)),))
    assert [predict(misled, parse, [replace(pair, label=1)])[0] for pair in pairs] == predict(document, parse, pairs)


@given(untidy_texts, st.lists(st.tuples(*[st.integers(0, 30)] * 4), max_size=4))
def test_any_pair_gets_a_probability_and_a_reason(text, offsets):
    document, parse = review(text.ljust(40))
    pairs = [
        *propose_pairs(document, parse),
        *(Pair(Span(a, a + 1 + b % 9), Span(c, c + 1 + d % 9)) for a, b, c, d in offsets),
    ]
    predictions = predict(document, parse, pairs)
    assert [(found.mention, found.anaphor) for found in predictions] == [pair.spans for pair in pairs]
    assert all(0 < found.probability < 1 and found.explanation.reasons for found in predictions)
