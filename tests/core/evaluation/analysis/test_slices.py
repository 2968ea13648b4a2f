from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from core.documents import Document, Pair, Span
from core.evaluation.analysis.results import Example, Results, within
from core.evaluation.analysis.scored import Scored, answers_to
from core.evaluation.analysis.slice_scores import SliceScore, fisher_less, weak_slices
from core.evaluation.analysis.summary import to_record
from core.evaluation.resampling import holm
from core.text.parsing import parse_document
from tests.core.evaluation.analysis.marked import THREAD_KEY, THREAD_RESPONSE, marked, results, words


def inside(examples, *names):
    return [" ← ".join(words(example)) for example in within(examples, names)]


@pytest.mark.parametrize(
    ("name", "gold", "predicted", "correct", "linked"),
    [
        ("all", 10, 11, 8, 6),
        ("pronoun", 5, 5, 5, 3),
        ("pronoun_1st", 2, 2, 2, 1),
        ("pronoun_2nd", 1, 1, 1, 0),
        ("pronoun_3rd", 2, 2, 2, 2),
        ("username", 2, 4, 2, 2),
        ("username_tweet_initial", 1, 3, 1, 1),
        ("hashtag", 2, 0, 0, 0),
        ("tag:holds_hashtag", 1, 1, 1, 1),
        ("kind:object", 3, 3, 3, 3),
        ("turn:within", 1, 2, 1, 1),
        ("turn:across", 5, 5, 4, 3),
        ("speaker:other", 4, 5, 4, 3),
        ("distance:first", 4, 4, 3, 2),
        ("form:verb", 0, 1, 0, 0),
    ],
)
def test_mention_slices_equal_a_count_of_the_marked_thread(name, gold, predicted, correct, linked):
    found = to_record(results(THREAD_KEY, THREAD_RESPONSE, parse=parse_document(THREAD_KEY)))["slices"][name]
    assert found == {"gold": gold, "predicted": predicted, "correct": correct, "linked": linked}


@pytest.mark.parametrize(
    ("key", "response", "linked"),
    [
        ("aabb", "xxyy", "1234"),
        ("aabb", "xyxy", ""),
        ("aaabb", "xxxxx", "123"),
        ("aaaaa", "xxyyy", "345"),
        ("aab", "xyz", "3"),
        ("aab", "xxx", "12"),
    ],
)
def test_an_entity_is_matched_with_one_chain_that_shares_two_mentions_with_it(key, response, linked):
    sides = (marked(" ".join(f"[{entity}|{n}]" for n, entity in enumerate(side, 1))) for side in (key, response))
    assert "".join(words(mention)[0] for mention in results(*sides).mentions if mention.outcome == "linked") == linked


@pytest.mark.parametrize(
    ("post", "side"),
    [
        ("The police in [a|#Leeds] came", "inside"),
        ("We drove to [a|#Leeds] #trip", "inside"),
        ("[a|#Leeds] police came", "inside"),
        ("We love [a|#Leeds]!", "inside"),
        ("What a wet day [a|#Leeds] https://example.com/x", "outside"),
        ("We drove to #York [a|#Leeds]", "outside"),
        ("[a|#Leeds]: the police came", "outside"),
    ],
)
def test_a_hashtag_is_inside_or_outside_the_syntax(post, side):
    thread = marked(f"ann: {post}", "bob: Good for you")
    assert inside(results(thread, thread, parse=parse_document(thread)).mentions, f"tag:{side}") == ["#Leeds"]


def test_pairs_fall_in_slices_by_their_anaphor_and_slices_combine():
    key = marked("I got [o|a kettle]. [o|It] has [t|a lid]. We waited. [t|The lid] broke and [o|this] is bad.")
    (kettle, it, this), (lid, the_lid) = (chain.mentions for chain in key.chains)
    gold = (
        Pair(kettle, it, 1),
        Pair(kettle, the_lid, 0),
        Pair(lid, the_lid, 1),
        Pair(the_lid, this, 0),
        Pair(lid, this),
    )
    key = replace(key, pairs=gold, domain="kettle")
    response = replace(key, chains=None, pairs=(Pair(kettle, it, 1), Pair(the_lid, this, probability=0.7)))
    run = Results("Run", (Scored(key, answers_to(key, response), None, parse_document(key), frozenset([kettle])),))

    assert [pair.outcome for pair in run.pairs] == [
        "true positive",
        "true negative",
        "false negative",
        "false positive",
    ]
    assert inside(run.pairs, "form:demonstrative") == inside(run.pairs, "distance:0") == ["The lid ← this"]
    assert inside(run.pairs, "distance:1") == ["a kettle ← It"]
    assert inside(run.pairs, "distance:2-3", "kind:attribute", "knowledge:none") == ["a lid ← The lid"]
    assert len(inside(run.pairs, "domain:kettle")) == 4
    assert not inside(run.pairs, "turn:within")
    assert [cell.value for cell in SliceScore("", within(run.pairs, ["pronoun"])).cells] == [2, 1, 0.5, 1, 2 / 3]


def scattered(outcomes_by_slice):
    """Examples over documents: each slice gives a list of outcomes for every document."""
    documents = [Scored(Document(str(n), "it")) for n in range(max(map(len, outcomes_by_slice.values())))]
    return [
        Example(scored, (Span(0, 1), Span(1, 2)), outcome, slices=frozenset({"all", f"domain:{name}"}))
        for name, own in outcomes_by_slice.items()
        for scored, outcomes in zip(documents, own, strict=False)
        for outcome in outcomes
    ]


def weak(outcomes_by_slice):
    return [str(row[0]) for row in weak_slices("", scattered(outcomes_by_slice), {}).rows]


RIGHT, WRONG = "true positive", "false negative"


def test_a_slice_that_fails_in_many_documents_is_pointed_out():
    assert weak({"good": [[RIGHT] * 4 + [WRONG]] * 20, "bad": [[WRONG] * 3 + [RIGHT]] * 20}) == ["Domain: bad"]


@pytest.mark.parametrize(
    ("documents", "bad", "start"),
    [
        (2, WRONG, "There are too few documents to tell"),
        (20, WRONG, "1 of the 2 slices tested is worse"),
        (20, RIGHT, "None of the 2 slices tested is worse"),
    ],
)
def test_the_note_on_weak_slices_says_what_could_be_tested(documents, bad, start):
    examples = scattered({"good": [[RIGHT] * 4 + [WRONG]] * documents, "bad": [[bad] * 4 + [WRONG]] * documents})
    assert weak_slices("", examples, {}).note.startswith(start)


def test_many_errors_in_one_document_are_not_a_weak_slice():
    assert not weak({"good": [[RIGHT] * 4 + [WRONG]] * 20, "bad": [[WRONG] * 60] + [[RIGHT] * 2] * 7})


def test_slices_that_differ_only_by_chance_are_seldom_pointed_out():
    random = np.random.default_rng(0)
    alarms = sum(bool(weak({n: random.choice([RIGHT, WRONG], (12, 2)) for n in range(15)})) for _ in range(20))
    assert alarms <= 2  # Uncorrected, about half of the 20 would raise one.


def test_holm_steps_down_and_never_reorders():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_perfect_score_on_three_pairs_has_a_wide_interval():
    recall = SliceScore("", scattered({"x": [[RIGHT]] * 3})).cells[3]
    assert recall[:3] == pytest.approx((1, 0.2924, 1), abs=1e-4)  # Clopper-Pearson for 3 of 3


@given(*[st.integers(0, 300)] * 4)
def test_fishers_p_is_scipys(a, b, c, d):
    assert fisher_less(a, b, c, d) == pytest.approx(fisher_exact([[a, b], [c, d]], alternative="less").pvalue)
