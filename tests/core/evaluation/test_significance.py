import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import coverage, gap_trial, share_trial
from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.significance import difference, intervals

ROWS = np.random.default_rng(1).integers(0, 9, size=(60, 3))
DOCUMENTS = [PairCounts(*map(int, row)) for row in ROWS]


def test_an_interval_agrees_with_scipys_bootstrap():
    def f1(tp, fp, fn, axis):
        return 2 * tp.sum(axis) / (2 * tp + fp + fn).sum(axis)

    expected = stats.bootstrap(tuple(ROWS.T), f1, paired=True, method="percentile", rng=0).confidence_interval
    for by_domain in ({"all": DOCUMENTS}, {"all": DOCUMENTS, "empty": []}):
        assert intervals(by_domain)["f1"] == pytest.approx((f1(*ROWS.T, axis=0), *expected), abs=0.006)


def test_domains_weigh_the_same_whatever_their_size():
    scores = intervals({"big": [PairCounts(tp=9)] * 9, "small": [PairCounts(tp=1, fp=3)] * 2})
    assert (scores["precision"], scores["recall"]) == ((0.625, None, None), (1.0, None, None))


def test_three_documents_that_each_have_one_of_three_right_get_a_wide_interval():
    value, low, high = intervals({"": [PairCounts(tp=1, fp=2)] * 3})["precision"]
    exact = stats.binomtest(1, 3).proportion_ci()
    assert (value, low, high) == pytest.approx((1 / 3, exact.low, exact.high))


@pytest.mark.parametrize(
    ("trial", "documents"), [(share_trial, 2), (share_trial, 3), (share_trial, 6), (share_trial, 40), (gap_trial, 30)]
)
@pytest.mark.parametrize("share", [0.33, 0.8])
def test_simulated_intervals_hold_the_truth(trial, documents, share):
    random = np.random.default_rng(0)
    trials = [trial(random, documents, share, 6, 0.2) for _ in range(300)]
    assert coverage(trials) >= 0.91
    assert all(low < high for (_, low, high), _ in trials if low is not None)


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
    assert same == (0, None, None, 1)
    assert not same.resolved


def test_a_paired_test_needs_the_same_documents():
    with pytest.raises(ValueError, match="same documents"):
        difference({"a": DOCUMENTS}, {"a": DOCUMENTS[1:]})
