import numpy as np
import pytest
from scipy import stats

from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.significance import difference, intervals

ROWS = np.random.default_rng(1).integers(0, 9, size=(60, 3))
DOCUMENTS = [PairCounts(*map(int, row)) for row in ROWS]


def test_an_interval_agrees_with_scipys_bootstrap():
    def f1(tp, fp, fn, axis):
        return 2 * tp.sum(axis) / (2 * tp + fp + fn).sum(axis)

    expected = stats.bootstrap(tuple(ROWS.T), f1, paired=True, method="percentile", rng=0).confidence_interval
    assert intervals({"all": DOCUMENTS})["f1"] == pytest.approx((f1(*ROWS.T, axis=0), *expected), abs=0.006)


def test_domains_weigh_the_same_whatever_their_size():
    scores = intervals({"big": [PairCounts(tp=9)] * 9, "small": [PairCounts(tp=1, fp=3)] * 2})
    assert (scores["precision"], scores["recall"]) == ((0.625,) * 3, (1.0,) * 3)


def test_a_seed_repeats():
    assert intervals({"a": DOCUMENTS}) == intervals({"a": DOCUMENTS}) != intervals({"a": DOCUMENTS}, seed=1)


@pytest.mark.parametrize("by_domain", [{}, {"a": []}, {"a": [PairCounts(tn=3)] * 2}])
def test_an_undefined_score_has_no_interval(by_domain):
    assert intervals(by_domain)["f1"] == (None, None, None)
    assert difference(by_domain, by_domain) == (None, None, None, None)


def test_one_document_gives_a_score_and_no_interval():
    assert intervals({"a": [PairCounts(tp=1, fp=1)]})["precision"] == (0.5, None, None)


def test_pairing_resolves_a_small_steady_gain():
    better = {"a": [counts + PairCounts(tp=index % 4 == 0) for index, counts in enumerate(DOCUMENTS)]}
    gain = difference(better, {"a": DOCUMENTS})
    assert intervals(better)["f1"].low < intervals({"a": DOCUMENTS})["f1"].value
    assert gain.resolved
    assert 0 < gain.low < gain.value < gain.high
    assert gain.p < 0.01


def test_a_system_does_not_differ_from_itself():
    same = difference({"a": DOCUMENTS}, {"a": DOCUMENTS})
    assert same == (0, 0, 0, 1)
    assert not same.resolved


def test_a_paired_test_needs_the_same_documents():
    with pytest.raises(ValueError, match="same documents"):
        difference({"a": DOCUMENTS}, {"a": DOCUMENTS[1:]})
