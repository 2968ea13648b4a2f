import json

import pytest


@pytest.fixture
def reviews(tmp_path):
    rows = [
        {"domain": "kettle", "text": "The lid rattles. The lid is loose."},
        {"domain": "kettle", "text": "The lids rattled.", "split": "train"},
        {"domain": "kettle", "text": "It boils fast."},
        {"domain": "kettle", "text": "The lid melted.", "split": "test"},
        {"domain": "jar", "text": "The lid sticks."},
    ]
    (tmp_path / "reviews.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "reviews.jsonl"


def test_json_lists_kept_and_dropped_phrases_of_the_domain_that_uses_the_word_most(command, reviews):
    result = command.json("mine", reviews, "--word", "Lids")
    assert (result["domain"], result["documents"]) == ("kettle", 3)
    assert [(row["phrase"], round(row["score"], 3)) for row in result["kept"]] == [("rattle", 0.405)]  # ln(3/2)
    assert [row["phrase"] for row in result["dropped"]] == ["loose"]


def test_flags_choose_the_domain_and_the_cutoff(command, reviews):
    table = command.ok("mine", reviews, "--word", "lid", "--domain", "jar", "--min-count", "1").stdout
    assert "stick" in table.split("Dropped")[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--domain", "lamp"], "jar, kettle"), (["--top-k", "-1"], "top k"), (["--word", "?"], "holds no word")],
)
def test_bad_flags_say_what_to_give(command, reviews, flags, message):
    assert message in command.error("mine", reviews, "--word", "lid", *flags)
