from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from core.evaluation.metrics.agreement import Kappa, Rating, measure_agreement


def agreement_of(**rows):
    """Each row is one annotator's labels, a letter per item, with "." for none."""
    return measure_agreement(
        Rating(item, name, label) for name, row in rows.items() for item, label in enumerate(row) if label != "."
    )


def test_unlabelled_items_are_left_out():
    kappa = agreement_of(a="YYNNYY", b="YNNN..").pairs["a", "b"]
    assert (kappa.n, kappa.observed, kappa.kappa) == (4, 0.75, 0.5)


def test_one_label_only_is_undefined_and_says_why():
    measured = agreement_of(a="YYY", b="YYY")
    kappa = measured.pairs["a", "b"]
    assert (kappa.n, kappa.observed, kappa.kappa, kappa.interval) == (3, 1.0, None, None)
    assert "same label" in kappa.why_undefined
    assert (measured.fleiss, measured.alpha) == (None, None)


def test_nothing_shared_is_neither_one_nor_zero():
    kappa = agreement_of(a="YN..", b="..YN").pairs["a", "b"]
    assert (kappa.n, kappa.observed, kappa.kappa, kappa.why_undefined) == (0, None, None, "No shared items.")


def test_the_interval_is_as_wide_as_kappa_varies_between_samples():
    cells = {("y", "y"): 120, ("y", "n"): 50, ("n", "y"): 20, ("n", "n"): 310}
    samples = np.random.default_rng(0).multinomial(500, np.array(list(cells.values())) / 500, 4000)
    spread = np.quantile([Kappa(dict(zip(cells, sample, strict=True))).kappa for sample in samples], [0.025, 0.975])
    assert Kappa(cells).interval == pytest.approx(spread, abs=0.006)


def test_few_items_and_skewed_labels_are_warned_of():
    assert "Only 4 shared items" in agreement_of(a="YYNN", b="YNNN").warnings[0]
    (warning,) = agreement_of(a="Y" + "N" * 99, b="NY" + "N" * 98).pairs["a", "b"].warnings
    assert warning.startswith("99% of the labels")
    assert agreement_of(a="YN" * 50, b="YN" * 50).warnings == []


def test_fleiss_kappa_of_a_case_counted_by_hand():
    # Agreeing shares 1, 1/3, 1/3, 1 give 2/3 observed; half the labels are Y, so chance is 1/2.
    assert agreement_of(a="YYNN", b="YYNN", c="YNYN").fleiss == pytest.approx(1 / 3)


@given(st.lists(st.tuples(*[st.sampled_from("ABC.")] * 3), min_size=1, max_size=30))
def test_kappa_and_alpha_equal_the_libraries(items):
    rows = ["".join(row) for row in zip(*items, strict=True)]
    measured = agreement_of(a=rows[0], b=rows[1], c=rows[2])
    if measured.alpha is not None:
        numbers = [[np.nan if label == "." else ord(label) for label in row] for row in rows]
        assert measured.alpha == pytest.approx(krippendorff.alpha(numbers, level_of_measurement="nominal"))
    shared = [(a, b) for a, b, _ in items if "." not in (a, b)]
    if len({label for pair in shared for label in pair}) > 1:
        assert measured.pairs["a", "b"].kappa == pytest.approx(cohen_kappa_score(*zip(*shared, strict=True)))


def test_kappa_equals_scikit_learns_on_crowd_labels(data):
    from core.formats.reading import read_documents

    labels = {}
    for document in read_documents(data / "ezcoref" / "passages.jsonl"):
        for said in document.judgements:
            labels.setdefault(said.annotator, {})[document.id, said.mention, said.anaphor] = said.answer
    measured = measure_agreement(Rating(item, who, label) for who in labels for item, label in labels[who].items())
    compared = 0
    for first, second in combinations(sorted(labels), 2):
        if shared := labels[first].keys() & labels[second].keys():
            expected = cohen_kappa_score(*([labels[who][item] for item in shared] for who in (first, second)))
            assert measured.pairs[first, second].kappa == pytest.approx(expected, abs=1e-12)
            compared += 1
    assert len(labels) == 26
    assert compared > 100
