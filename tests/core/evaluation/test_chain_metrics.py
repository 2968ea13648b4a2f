import json
from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from core.evaluation.metrics.chain_matching import best_matching
from core.evaluation.metrics.chain_metrics import TITLES, ChainCounts, count_chains
from core.evaluation.metrics.chain_scoring import score_documents
from core.formats.reading import read_documents

partitions = st.dictionaries(st.integers(0, 14), st.integers(0, 5)).map(
    lambda chain_of: [{m for m in chain_of if chain_of[m] == chain} for chain in set(chain_of.values())]
)


def test_all_reference_cases_give_the_reference_counts(data):
    folder = data / "conll-scorer-cases"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    assert len(cases) == 36
    for case in cases:
        counts = score_documents(*(read_documents(folder / case[side]) for side in ("key", "response"))).chains
        for metric, expected in case["reference_scorer_counts"].items():
            assert astuple(getattr(counts, metric)) == pytest.approx(expected, abs=1e-4), (case["id"], metric)
        for metric, expected in case["expected"].items():
            scores = [value or 0 for value in counts.to_record()[metric].values()]
            assert scores == pytest.approx(expected, abs=1e-4), (case["id"], metric)


def test_singletons_count_unless_dropped():
    key, response = [["lamp", "it"], ["cord"]], [["lamp", "it"]]
    kept, dropped = count_chains(key, response), count_chains(key, response, singletons=False)
    assert (kept.muc.f1, kept.bcub.f1, kept.ceafe.f1) == pytest.approx((1, 0.8, 2 / 3))
    assert (dropped.muc.f1, dropped.bcub.f1, dropped.ceafe.f1, dropped.conll) == (1, 1, 1, 1)


def test_a_repeated_mention_counts_once():
    key = [["a", "b"], ["c", "d"]]
    assert count_chains(key, [["a", "b", "a"], ["c", "d", "b"]]) == count_chains(key, key)


def test_lea_by_hand():
    # Key chains of 4 and 2. The response finds 3 of the first's 6 links, and 3 of its own 3 and 0 of 3 are right.
    lea = count_chains(["abcd", "ef"], ["abc", "dex"]).lea
    assert (lea.recall, lea.precision) == pytest.approx((4 * 0.5 / 6, 3 / 6))


def test_what_cannot_be_computed_is_none():
    assert all(set(ChainCounts().to_record()[name].values()) == {None} for name in TITLES)
    only_singletons = count_chains(["a", "b"], ["a", "b"])
    assert (only_singletons.muc.f1, only_singletons.bcub.f1, only_singletons.conll) == (None, 1, None)


def test_finding_nothing_scores_zero():
    counts = count_chains(["ab"], [])
    assert (counts.muc.recall, counts.muc.precision, counts.muc.f1, counts.conll) == (0, None, 0, 0)


@given(partitions, partitions, partitions, partitions)
def test_counts_add_as_if_documents_were_one(key, response, other_key, other_response):
    shifted = [[{mention + 100 for mention in chain} for chain in side] for side in (other_key, other_response)]
    added = count_chains(key, response) + count_chains(other_key, other_response)
    joined = count_chains(key + shifted[0], response + shifted[1])
    for metric in ("muc", "bcub", "ceafe", "ceafm", "lea", "mentions", "links"):
        assert astuple(getattr(added, metric)) == pytest.approx(astuple(getattr(joined, metric)))


@given(partitions, partitions)
def test_blanc_and_lea_equal_counting_every_link(key, response):
    def links(chains):
        return {frozenset(pair) for chain in chains for pair in combinations(chain, 2)}

    def non_links(chains):
        return links([set().union(*chains)]) - links(chains)

    counts = count_chains(key, response)
    for half, pairs in ((counts.links, links), (counts.non_links, non_links)):
        shared = len(pairs(key) & pairs(response))
        assert astuple(half) == (shared, len(pairs(key)), shared, len(pairs(response)))
    found = [len(links([c]) & links(response)) / len(links([c])) if len(c) > 1 else c in response for c in key]
    assert counts.lea.recalled == pytest.approx(sum(len(c) * share for c, share in zip(key, found, strict=True)))


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0.2, 0.5, 1]), st.booleans())
def test_the_matching_is_as_good_as_scipys(seed, size, density, whole):
    random = np.random.default_rng(seed)
    shape = (size, random.integers(1, 13))
    matrix = (random.integers(1, 4, shape) if whole else random.random(shape)) * (random.random(shape) < density)
    weights = {(int(row), int(column)): matrix[row, column] for row, column in zip(*matrix.nonzero(), strict=True)}
    assert best_matching(weights) == pytest.approx(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
