from itertools import groupby

import pytest
from hypothesis import given

from core.models.chains.quotations import NONE, find_quotes
from core.models.chains.speakers import find_voices
from tests.core.parsed import review, thread, untidy_texts


def utterances(parsed):
    """Each one's words, and who says it."""
    parse = parsed[1]
    quotes = find_quotes(parse, find_voices(*parsed).turn)
    quoted = [index for index, number in enumerate(quotes.number) if number != NONE and parse.word(index).isalpha()]
    groups = (list(group) for _, group in groupby(quoted, quotes.number.__getitem__))
    return [
        (" ".join(map(parse.word, words)), None if (teller := quotes.teller[words[0]]) == NONE else parse.word(teller))
        for words in groups
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I am cold," said Ann. "You are not," Bob replied.', [("I am cold", "Ann"), ("You are not", "Bob")]),
        ("The clerk said, “I have none.” We left.", [("I have none", "clerk")]),
        (
            '"I am cold," she said, "and I am tired." "So am I!"',
            [("I am cold and I am tired", "she"), ("So am I", None)],
        ),
        ('The 15" screen beats the 13" one.', []),
        ("“I came. “I saw.”", [("I came", None), ("I saw", None)]),
    ],
)
def test_utterances_and_their_tellers(text, expected):
    assert utterances(review(text)) == expected


def test_a_quotation_does_not_cross_a_turn():
    assert utterances(thread(("ann", 'It says "sold out'), ("bob", 'mine is 15" wide'))) == []


@given(untidy_texts)
def test_utterances_are_numbered_in_text_order(text):
    parsed = review(f'"It {text}" he said. {text}')
    numbers = [n for n in find_quotes(parsed[1], find_voices(*parsed).turn).number if n != NONE]
    assert numbers == sorted(numbers)
    assert numbers[0] == 0
