import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, precision_score, recall_score

from core.documents import Document, Pair, Span
from core.evaluation.analysis import thresholds
from core.evaluation.analysis.comparison import score_table
from core.evaluation.analysis.probes import follow_pair
from core.evaluation.analysis.results import Results, on_common_ground
from core.evaluation.analysis.scored import Scored, numbered_like
from core.evaluation.analysis.summary import changes
from core.evaluation.tables import Cell, Table
from tests.core.evaluation.analysis.marked import marked, results, words


def run_of(*documents):
    """Each document is a list of (gold, probability)."""
    found = []
    for name, pairs in enumerate(documents):
        gold = tuple(Pair(Span(0, 1), Span(n + 1, n + 2), label) for n, (label, _) in enumerate(pairs))
        answers = tuple(
            replace(pair, label=int(p >= 0.5), probability=p) for pair, (_, p) in zip(gold, pairs, strict=True)
        )
        found.append(Scored(Document(str(name), "x" * 99, pairs=gold), answers))
    return Results("Run", tuple(found))


@pytest.mark.parametrize(("better_in", "p"), [(0, 1), (2, 2 / 4), (6, 2 / 64), (30, 1 / 2001)])
def test_the_paired_test_counts_the_ways_to_swap_documents(better_in, p):
    first = run_of([(1, 0.9)], *[[(1, 0.1)]] * better_in)
    second = run_of(*[[(1, 0.9)]] * (better_in + 1))
    *_, gap, found = score_table([first, second]).rows[0]
    assert (gap.value, found.value) == pytest.approx((1 - 2 / (2 + better_in), p))


def test_runs_are_compared_on_what_both_answered_against_the_first_ones_gold():
    first = run_of([(1, 0.1), (0, 0.1), (1, 0.2), (1, 0.9), (1, 0.1)], [(1, 0.1)])
    second = run_of([(0, 0.9), (0, 0.9), (1, 0.3), (1, 0.9)])
    (table,) = changes(*on_common_ground([first, second]), {})
    assert [cell.value for cell in table.rows[0]] == ["All pairs", 1, 1, 1]
    assert table.rows[0][1].examples[0].note == "first run: false negative; second run: true positive"


def test_dropping_a_spurious_mention_is_a_fix_and_adding_one_breaks():
    key = marked("[a|lamp] [a|it] [a|this] cord lid")
    first, second = marked("[a|lamp] [a|it] this [a|cord] lid"), marked("[a|lamp] [a|it] [a|this] cord [a|lid]")
    (table,) = changes(results(key, first), results(key, second), {})
    assert [list(map(words, cell.examples)) for cell in table.rows[0][1:]] == [[["this"], ["cord"]], [["lid"]], []]


def test_a_chain_takes_the_number_of_the_gold_chain_that_it_shares_most_with():
    assert numbered_like(["ab", "cde", "f"], ["x", "ae", "cd"]) == ["ae", "cd", (), "x"]


def test_thresholds_and_the_brier_score_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities = random.random(60).round(2)
    gold = (random.random(60) < probabilities).astype(int)
    run = run_of(*np.array(list(zip(gold.tolist(), probabilities.tolist(), strict=True)), object).reshape(6, 10, 2))
    for threshold, precision, recall in thresholds.precision_recall(run)[::15]:
        said = probabilities >= threshold
        assert (precision, recall) == pytest.approx((precision_score(gold, said), recall_score(gold, said)))
        assert [cell.value for cell in thresholds.threshold_table([run], threshold).rows[1][2:4]] == [precision, recall]
    assert f"Brier score {brier_score_loss(gold, probabilities):.3f}" in thresholds.calibration_table(run).note


def test_calibration_bins_and_confident_errors():
    run = run_of([(0, 0.0), (1, 0.08), (1, 1.0), (0, 0.9), (1, 0.95), (0, 0.6)])
    assert [(own.title, own.share.value) for own in thresholds.calibration(run)] == [
        ("0.0 to 0.1", 0.5),
        ("0.6 to 0.7", 0),
        ("0.9 to 1.0", 2 / 3),
    ]
    assert [pair.probability for pair in thresholds.confident_errors(run, 0.9)] == [0.08, 0.9]
    assert thresholds.own_threshold(run) == 0.6


TABLE = Table("A_b", ["Slice", "F1"], [[Cell("=50% & #x"), Cell(2 / 3, 0.5, 0.75)], [Cell("[1]"), Cell(None)]])


def test_csv_keeps_numbers_whole_and_text_from_being_a_formula():
    assert list(csv.reader(io.StringIO(TABLE.to_csv().decode("utf-8-sig")))) == [
        ["Slice", "F1", "F1 low", "F1 high"],
        ["'=50% & #x", str(2 / 3), "0.5", "0.75"],
        ["[1]", "", "", ""],
    ]


def test_latex_escapes_what_users_typed():
    lines = TABLE.to_latex().splitlines()
    assert lines[5:7] == [r"=50\% \& \#x & 0.667 (0.50 to 0.75) \\", r"{[}1] & undefined \\"]
    assert r"\caption{A\_b.}" in lines


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("🔋 Wow. I got the fan. Sadly it hums.", ["the fan", "it"]),
        ("I got the big fan. Sadly they hums.", ["the big fan", "they"]),
        ("I got the lamp. Sadly it hums!", ["the lamp", "it"]),
        ("I got the fan.", None),
        ("Great!", None),
    ],
)
def test_a_pair_is_followed_through_an_edit(after, expected):
    pair = follow_pair("I got the fan. Sadly it hums.", after, (Span(6, 13), Span(21, 23)))
    assert (pair and [span.of(after) for span in pair]) == expected
