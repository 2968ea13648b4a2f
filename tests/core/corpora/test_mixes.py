import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpora.mixes import (
    Entry,
    Part,
    experiment_entries,
    experiment_sizes,
    genres_in_group,
    mix_sizes,
    plan_experiments,
)
from core.errors import InputError


def entries(corpus, genre, split, *tokens):
    return [Entry(f"{genre} {split} {n}", corpus, genre, None, split, size, 1, 3) for n, size in enumerate(tokens)]


ENTRIES = [
    *entries("tweets", "tweet", "train", 50, 50),
    *entries("tweets", "tweet", "test", 10),
    *entries("onto", "tc", "train", 100, 100, 100),
    *entries("onto", "nw", "train", *[100] * 6),
    *entries("onto", "nw", "test", 70),
]


def test_table_3_counts_training_documents_only():
    sizes = mix_sizes(ENTRIES, [Part(("tweets",)), Part(("onto",), ("nw",), 350)])
    assert sizes == [("tweets", 2, 100, 2, 6, 0.25), ("onto (nw)", 3, 300, 3, 9, 0.75), ("All", 5, 400, 5, 15, 1)]


@given(st.lists(st.integers(1, 50), max_size=12), st.integers(1, 200))
def test_a_cap_is_kept_and_nothing_more_would_fit_whatever_the_order(tokens, cap):
    every, part = entries("c", "g", "train", *tokens), Part(("c",), (), cap)
    room = cap - sum(entry.tokens for entry in part.choose(every))
    assert room >= 0
    assert all(entry.tokens > room for entry in set(every) - set(part.choose(every)))
    assert set(part.choose(every[::-1])) == set(part.choose(every))


def test_d_and_e_have_as_many_tokens_and_all_five_share_the_in_domain_test():
    kinds = (genres_in_group(ENTRIES, group) for group in ("spoken", "written"))
    plan = plan_experiments(ENTRIES, Part(("tweets",)), Part(("onto",)), *kinds)
    sizes = experiment_sizes(ENTRIES, plan)
    assert [(size.tokens, size.share) for size in sizes] == [(900, 0), (100, 1), (1000, 0.1), (400, 0.25), (400, 0.25)]
    for name in "ABCDE":
        assert [e.name for e in experiment_entries(ENTRIES, plan, name) if e.split == "test"] == ["tweet test 0"]


def test_experiments_without_spoken_genres_name_those_that_there_are():
    with pytest.raises(InputError, match="Name some of these: nw, tc"):
        plan_experiments(ENTRIES, Part(("tweets",)), Part(("onto",)), [], ["nw"])
