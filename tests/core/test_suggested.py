from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Chain, Document, Span
from core.predictions import Antecedent, MentionChoice, Resolved
from core.proposals.corrections import count_corrections
from core.proposals.from_model import model_mentions, model_pairs
from core.proposals.nesting import NestedSpans
from core.proposals.suggested import suggested_chains, suggested_links
from core.text.parsing import parse_documents

TEXT = "The phone came with a case. The case is thin, and it bends. I love the display."
PHONE, A_CASE, THE_CASE, IT, DISPLAY = (
    Span(TEXT.index(words), TEXT.index(words) + len(words))
    for words in ("The phone", "a case", "The case", "it bends", "the display")
)
IT = Span(IT.start, IT.start + 2)


def choice(span, *antecedents):
    return MentionChoice(span, 1.0, tuple(Antecedent(other, 1.0, chance) for other, chance in antecedents))


RESOLVED = Resolved(
    chains=(Chain((A_CASE, THE_CASE, IT), "object"),),
    choices=(
        choice(PHONE),
        choice(A_CASE),
        choice(THE_CASE, (A_CASE, 0.99)),
        choice(IT, (THE_CASE, 0.6), (PHONE, 0.3), (A_CASE, 0.1)),
        choice(DISPLAY, (PHONE, 1e-6)),
    ),
    singletons=(Chain((PHONE,), "object"),),
)


def test_a_mention_hangs_on_its_likeliest_antecedent_and_is_doubtful_when_another_entity_competes():
    links = {link.span: link for link in suggested_links(RESOLVED)}
    assert {span: link.antecedent for span, link in links.items()} == {
        PHONE: None,
        A_CASE: None,
        THE_CASE: A_CASE,
        IT: THE_CASE,
    }
    assert [span for span, link in links.items() if link.is_doubtful] == [IT]
    assert links[IT].confidence == pytest.approx(0.7)
    assert [span for span, _ in links[IT].alternatives] == [THE_CASE, PHONE, A_CASE]


def test_doubt_also_covers_a_mentions_words_its_kind_and_a_span_that_was_nearly_taken():
    def doubted(**chances):
        return [link.span for link in suggested_links(RESOLVED._replace(**chances)) if link.is_doubtful]

    assert doubted(mention_chances=((PHONE, 0.99), (THE_CASE, 0.6), (DISPLAY, 0.05))) == [THE_CASE, IT]
    assert doubted(mention_chances=((DISPLAY, 0.4),), kind_chances=((PHONE, 0.55),)) == [PHONE, IT, DISPLAY]
    document = Document("d", TEXT)
    nearly = RESOLVED._replace(mention_chances=((Span(DISPLAY.start + 4, DISPLAY.end), 0.4), (DISPLAY, 0.2)))
    assert model_mentions(document, *parse_documents([document]), nearly)[-1].of(TEXT) == "display"


def test_chains_without_scores_are_suggested_without_doubt_and_without_crossing():
    resolved = Resolved(chains=(Chain((A_CASE, IT)), Chain((Span(15, 22), THE_CASE, IT))))
    assert suggested_chains(resolved) == [Chain((A_CASE, IT))]
    assert [(link.antecedent, link.confidence) for link in suggested_links(resolved)] == [(None, None), (A_CASE, None)]


def test_pairs_are_those_with_a_chance_also_by_way_of_another_mention():
    document = Document("d", TEXT)
    (parse,) = parse_documents([document])
    pairs = [pair.spans for pair in model_pairs(document, parse, RESOLVED)]
    assert pairs == [(A_CASE, THE_CASE), (PHONE, IT), (A_CASE, IT), (THE_CASE, IT)]
    mentions = [span.of(TEXT) for span in model_mentions(document, parse, RESOLVED)]
    assert mentions == ["The phone", "a case", "The case", "it", "I", "the display"]


@pytest.mark.parametrize(
    ("corrected", "expected"),
    [
        ([(A_CASE, THE_CASE, IT), (PHONE,)], (0, 4)),
        ([(A_CASE, THE_CASE), (PHONE, IT)], (1, 4)),
        ([(A_CASE, THE_CASE, IT), (DISPLAY,)], (2, 4)),
        ([(PHONE, A_CASE, THE_CASE, IT)], (1, 4)),
        ([], (4, 0)),
    ],
)
def test_each_mention_added_removed_or_moved_is_one_correction(corrected, expected):
    assert count_corrections(suggested_chains(RESOLVED), [Chain(spans, "other") for spans in corrected]) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 6)).map(lambda at: Span(at[0], sum(at))), max_size=12))
def test_spans_are_left_out_only_for_crossing(spans):
    def cross(first, second):
        return first.overlaps(second) and not first.contains(second) and not second.contains(first)

    kept = NestedSpans(spans).in_text_order
    assert len(kept) == len(set(kept))
    assert not any(cross(*two) for two in combinations(kept, 2))
    assert all(span in kept or any(cross(span, other) for other in kept) for span in spans)
