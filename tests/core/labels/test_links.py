from hypothesis import given
from hypothesis import strategies as st

from core.documents import Chain, Document, Span
from core.labels.links import contradictions, labels_from_chains, partial_chains
from core.text.parsing import parse_document

A, B, C, D = (Span(n, n + 1) for n in range(4))
LINKS = st.tuples(*[st.sampled_from([Span(n, n + 1) for n in range(6)])] * 2).filter(lambda pair: pair[0] != pair[1])


def test_positive_pairs_join_into_chains():
    assert partial_chains([(C, D), (A, C)]) == (Chain((A, C, D)),)


def test_a_contradiction_is_the_no_and_the_shortest_path_against_it():
    assert list(contradictions({(A, B): 1, (B, C): 1, (C, D): 1, (A, C): 0})) == [((A, C), (A, B), (B, C))]


@given(st.lists(LINKS, max_size=5), st.lists(LINKS, max_size=20))
def test_labels_read_off_chains_never_contradict(links, asked):
    labels = dict(zip(asked, labels_from_chains(partial_chains(links), asked), strict=True))
    assert list(contradictions(labels)) == []


def test_a_resized_mention_is_known_by_its_head():
    parse = parse_document(Document("d", "I like the lamp on my desk. It is bright."))
    proposed, resized, it = Span(7, 15), Span(7, 26), Span(28, 30)
    assert labels_from_chains([Chain((resized, it))], [(proposed, it)], parse) == [1]
    assert labels_from_chains([Chain((resized, it))], [(proposed, it)]) == [0]
