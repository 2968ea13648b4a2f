from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from core.documents import Chain, Span
from core.labels.differences import compare
from core.labels.labelling import counted_chains

LAMP, CASE, IT, ITS, ME, MY = (Span(10 * n, 10 * n + 4) for n in range(6))


def head(span):
    return span.start // 10


def about(**versions):
    chains = {name: [c if isinstance(c, Chain) else Chain(c) for c in some] for name, some in versions.items()}
    return [(difference.about, difference.spans) for difference in compare(chains, head).differences]


def test_one_disputed_it_is_one_difference():
    assert about(ann=[(LAMP, IT), (ME, MY)], ben=[(CASE, IT), (ME, MY)]) == [("link", (IT,))]
    assert about(ann=[(LAMP, IT, ITS)], ben=[(LAMP, ITS)]) == [("mention", (IT,))]


def test_a_whole_chain_that_is_missing_or_merged_is_one_difference():
    assert about(ann=[(ME, MY)], ben=[]) == [("mention", (ME, MY))]
    assert about(ann=[(LAMP, CASE, IT, ITS)], ben=[(LAMP, CASE), (IT, ITS)]) == [("link", (IT, ITS))]


def test_boundaries_and_kinds_are_differences():
    assert about(ann=[(LAMP, IT)], ben=[(Span(0, 8), IT)]) == [("boundary", (LAMP,))]
    assert about(ann=[Chain((LAMP, IT), "object")], ben=[Chain((LAMP, IT), "attribute")]) == [("kind", (LAMP,))]


def test_a_doubt_is_a_difference_even_if_nobody_linked_the_mention():
    (difference,) = compare({"ann": [], "ben": []}, unsure={"ben": [IT]}).differences
    assert (difference.about, difference.spans, difference.unsure) == ("unsure", (IT,), ("ben",))


@st.composite
def version(draw):
    members = defaultdict(list)
    for word in range(7):
        if entity := draw(st.integers(0, 3)):
            members[entity].append(Span(10 * word, 10 * word + draw(st.sampled_from([4, 4, 8]))))
    kinds = st.sampled_from([None, None, "object", "attribute"])
    return counted_chains(Chain(tuple(spans), draw(kinds)) for spans in members.values())


@given(st.dictionaries(st.sampled_from("abc"), version(), min_size=1))
def test_taking_one_side_of_every_difference_gives_that_version(versions):
    comparison = compare(versions, head)
    for name, chains in versions.items():
        assert comparison.resolved(difference.option_of(name) for difference in comparison.differences) == chains
    assert bool(comparison.differences) == (len(set(versions.values())) > 1)
