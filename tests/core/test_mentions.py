from itertools import combinations

import pytest
from hypothesis import given

from core.documents import Span
from core.proposals.mentions import MAX_RELATED, propose_mentions, related_phrases
from core.text.mention_traits import Form, describe
from tests.core.parsed import review, span, thread, untidy_texts


def proposed(parsed):
    return [mention.of(parsed[0].text) for mention in propose_mentions(*parsed)]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("I got a Kestrel. Its lid rattles.", ["I", "a Kestrel", "Its", "Its lid"]),
        ("The size of the handle is wrong.", ["The size of the handle", "the handle"]),
        ("The kettle that I bought is loud.", ["The kettle that I bought", "I"]),
        ("The kettle's lid broke.", ["The kettle's", "The kettle's lid"]),
        ("The lid and the spout broke.", ["The lid", "The lid and the spout", "the spout"]),
        ("It is a great kettle.", ["It"]),
        ("It seems that the red one broke after two weeks.", ["the red one"]),
        ("🔋🔋 The  red fan died.", ["The  red fan"]),
        ("Great!", []),
        ("", []),
    ],
)
def test_mentions_are_whole_referring_phrases(text, mentions):
    assert proposed(review(text)) == mentions


def test_hashtags_and_usernames_keep_their_sign():
    assert {"@ann", "#TeaTime", "y'all"} <= set(proposed(thread(("bo", "Thank @ann for #TeaTime, y'all."))))


@pytest.mark.parametrize(
    ("words", "form"),
    [
        ("it", Form.PRONOUN),
        ("my kettle", Form.DEFINITE),
        ("Ann's mug", Form.DEFINITE),
        ("the red one", Form.ORDINAL),
        ("a jug", Form.INDEFINITE),
        ("Paris", Form.NAME),
        ("#tea", Form.HASHTAG),
        ("@bo", Form.USERNAME),
    ],
)
def test_any_span_has_a_form(words, form):
    document, parse = review("I put it by my kettle, Ann's mug, the red one and a jug from Paris. Ask @bo about #tea.")
    assert describe(document, parse, span(document, words)).form is form


@pytest.mark.parametrize(
    ("words", "related"),
    [("a red kettle", ["bought"]), ("its", ["whistle"]), ("it is", ["loud", "shrill"]), ("the shelf", ["sits"])],
)
def test_related_phrases_are_a_dependency_away(words, related):
    document, parse = review(
        "I bought a red kettle. I like its whistle. Now it is loud and shrill. It sits on the shelf."
    )
    found = span(document, words)
    found = Span(found.start, found.start + 2) if words == "it is" else found
    assert [phrase.of(document.text) for phrase in related_phrases(parse, found)] == related


@given(untidy_texts)
def test_mentions_are_trimmed_and_never_cross(text):
    document, parse = review(text)
    mentions = propose_mentions(document, parse)
    assert list(mentions) == sorted(set(mentions))
    assert all(mention.of(text) == mention.of(text).strip() != "" for mention in mentions)
    assert all(a.contains(b) or b.contains(a) for a, b in combinations(mentions, 2) if a.overlaps(b))
    for mention in mentions:
        related = related_phrases(parse, mention)
        assert len(related) <= MAX_RELATED
        assert not any(phrase.overlaps(mention) for phrase in related)
