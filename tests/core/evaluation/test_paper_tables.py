import pytest

from core.errors import InputError
from core.evaluation.papers.review_tables import review_record, review_tables
from core.evaluation.papers.twitter_tables import genre_table, twitter_records, twitter_tables
from core.models.pairs.variants import VARIANTS

PERFECT, HALF = {"tp": 2, "fp": 0, "fn": 0, "tn": 2}, {"tp": 1, "fp": 1, "fn": 1, "tn": 1}


def pair_test(a, b):
    domains = {"a": a, "b": b}
    return {"documents": [{"id": f"{d}{n}", "domain": d, **c} for d in domains for n, c in enumerate(domains[d])]}


def chain_run(*recalled):
    missed = [[0, 1, 0, 1]] * 3
    documents = [{"id": n, "all": [[r, 4, r, 4]] * 3, "without_participants": missed} for n, r in enumerate(recalled)]
    return {"test": {"documents": documents}}


def test_review_tables_average_over_domains_and_pair_each_row_with_the_papers_model():
    paper = {"test": pair_test([PERFECT] * 20, [HALF] * 5)}
    c2f = {"test": pair_test([HALF, HALF, HALF, PERFECT] * 5, [HALF] * 5)}
    runs = {"paper": paper, "c2f": c2f, "no-omcs": paper}
    baselines, ablations = (
        review_record(t, VARIANTS) for t in review_tables(runs | {"rules": {"test": None}}, VARIANTS)
    )
    names = ("variant", "by_domain", "f1", "difference", "resolved")
    assert [tuple(row[name] for name in names) for row in baselines["rows"]] == [
        ("c2f", {"a": 0.625, "b": 0.5}, 0.5625, -0.1875, True),
        ("paper", {"a": 1.0, "b": 0.5}, 0.75, None, False),
    ]
    assert [ablations["rows"][1][name] for name in ("difference", "difference_interval")] == [0, None]
    with pytest.raises(InputError, match="different labels"):
        review_tables(runs | {"default": {"test": pair_test([PERFECT | {"tp": 3}] * 20, [HALF] * 5)}}, VARIANTS)


def test_seeds_are_averaged_and_their_spread_widens_the_interval():
    good, poor = pair_test([PERFECT] * 20, []), pair_test([HALF] * 20, [])
    table, _ = review_tables({"paper": {"test": good, "seeds": [good, poor], "folds": 5}}, VARIANTS)
    assert str(table.rows[0][-2]) == "75.0 (50.0 to 100.0)"
    assert "20 documents, each tested in one of 5 folds; the mean of 2 seeds" in table.note


def test_the_twitter_table_sums_counts_and_pairs_its_differences_with_a():
    runs = {("A", True): chain_run(0, 2), ("C", True): chain_run(3, 3), ("C", False): chain_run(2, 2)}
    a, c = (row for row in twitter_records(twitter_tables(runs)) if row["metric"] == "Average")
    assert (a["gain"], "without_verbs" in a, c["gain"]) == (None, False, {"value": 0.5, "low": None, "high": None})
    assert [c[name]["f1"]["value"] for name in ("all", "without_participants", "without_verbs")] == [0.75, 0, 0.5]


def test_spoken_is_set_against_written_document_by_document():
    (row,) = genre_table({("D", True): chain_run(*[2, 4] * 10), ("E", True): chain_run(*[1, 2] * 10)}).rows
    assert row[0].value == "Spoken against written (D − E)"
    assert 0.25 < row[1].low < row[1].value == 0.375 < row[1].high < 0.5
