from dataclasses import replace

import pytest

from core.documents import Chain, Document, Pair, Span
from core.errors import InputError
from core.formats.span_transfer import align_documents, align_response

KEY = Document(
    "a",
    "The fan.\r\nIt's loud",
    chains=(),
    tokens=tuple(map(Span._make, [(0, 3), (4, 7), (7, 8), (10, 12), (12, 14), (15, 19)])),
)
MASKED = Document(
    "a",
    "_ _ _ _ _ _",
    chains=(Chain((Span(0, 3), Span(6, 7))),),
    tokens=tuple(Span(at, at + 1) for at in range(0, 12, 2)),
)
SPACED = Document("a", "The fan . It 's loud", pairs=(Pair(Span(0, 7), Span(10, 12), 1, 0.9),), tokens=None)


def test_masked_words_align_by_position():
    aligned = align_response(KEY, MASKED)
    assert (aligned.text, aligned.chains) == (KEY.text, (Chain((Span(0, 7), Span(10, 12))),))


def test_without_tokens_only_the_spacing_may_differ():
    aligned = align_response(replace(KEY, text="The  fan.It's loud", tokens=None), SPACED)
    assert (aligned.pairs, aligned.chains) == ((Pair(Span(0, 8), Span(9, 11), 1, 0.9),), None)
    with pytest.raises(InputError, match="a has 'loud' in the key where the response has 'soft'"):
        align_response(KEY, replace(SPACED, text="The fan . It 's soft"))


def test_the_error_names_every_kind_of_mismatch():
    responses = [replace(MASKED, tokens=MASKED.tokens[:-1]), replace(MASKED, id="stray")]
    with pytest.raises(
        InputError, match=r"Not in the response: b\. Not in the key: stray\. .*a has 6 tokens in the key and 5"
    ):
        align_documents([KEY, replace(KEY, id="b")], responses)


def test_responses_may_be_allowed_to_cover_a_part_and_to_name_part_zero():
    aligned = align_documents([KEY, replace(KEY, id="b")], [replace(MASKED, id="a_0")], complete=False)
    assert [(key.id, response.id) for key, response in aligned] == [("a", "a")]
