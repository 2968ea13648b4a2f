import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from core.documents import Pair
from core.evaluation.metrics.pair_metrics import PairCounts, count_by_heads, count_pairs
from tests.core.parsed import review, span

labels = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=2, max_size=12)


@given(labels)
def test_added_counts_score_as_scikit_learn_does(rows):
    counts = count_pairs(*zip(*rows[:1], strict=True)) + count_pairs(*zip(*rows[1:], strict=True))
    expected = precision_recall_fscore_support(*zip(*rows, strict=True), average="binary", zero_division=math.nan)
    found = [math.nan if score is None else score for score in (counts.precision, counts.recall, counts.f1)]
    assert found == pytest.approx(expected[:3], nan_ok=True)
    assert counts.n == len(rows)


def test_a_pair_without_gold_is_left_out():
    assert count_pairs([None, 1], [1, None]) == PairCounts(fn=1)


def test_raw_text_is_scored_by_head_words():
    document, parse = review("The red kettle has a lid and a spout. I love it.")
    it = span(document, "it")
    gold = [Pair(span(document, "The red kettle"), it, 1), Pair(span(document, "a lid"), it, 0)]
    predicted = [Pair(span(document, "kettle"), it, 1), Pair(span(document, "a spout"), it, 1)]
    assert count_by_heads(parse, gold, predicted) == PairCounts(tp=1, tn=1)
    assert count_by_heads(parse, gold, []) == PairCounts(fn=1, tn=1)
