"""The built-in opinion head, on the built-in resolver's own pass."""

import pytest
from safetensors import safe_open

from core.documents import Document, Span
from core.models.loading import load_model
from core.opinions.findings import WHOLE
from core.opinions.learnt.triplets import WEIGHTS
from tests.core.opinions.test_extraction import findings_of

RUN_ON = (
    "my brother ordered this for me in march because our old one was in the attic and we needed something for the trip "
    "to see my aunt who lives near the coast so we packed it with the tent and the maps and drove for two days and "
    "stopped at a motel where I unpacked it and plugged it in next to the bed then in the morning we went on to her "
    "house and I sat at the kitchen table to write some letters to the bank and to the school while the others walked "
    "down to the harbour and later that week I took it to the library as well where a man showed me how to print my "
    "tickets for the ferry and after we came home I put it on my desk"
)


@pytest.fixture(scope="module")
def builtin():
    return load_model("builtin")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The battery life is superb but the screen scratches easily.", {("battery life", 1), ("screen", -1)}),
        ("The soup was bland and our waiter was rude.", {("soup", -1), ("waiter", -1)}),
        ("Not a very good camera at all", {("camera", -1)}),
        ("Not in good condition", {("condition", -1)}),
        ("Not of good quality.", {("quality", -1)}),
        ("The speaker isn&#39;t good.", {("speaker", -1)}),
        ("The lid is great.the cord is terrible.", {("lid", 1), ("cord", -1)}),
        ("This phone is excellent.", {(WHOLE, 1)}),
        ("I love it.", {(WHOLE, 1)}),
        ("Works great", {(WHOLE, 1)}),
        ("Terrible!", {(WHOLE, -1)}),
        ("I bought it on Monday for my sister.", set()),
        ("The box contains a charger and a cable.", set()),
        ("I charged the battery last night.", set()),
        ("Is the screen good?", set()),
        ("If the lid breaks, call them.", set()),
        ("My sister is wonderful.", set()),
        ("", set()),
    ],
)
def test_it_finds_opinions_on_attributes_and_on_the_product_and_none_in_plain_facts(builtin, text, expected):
    findings = findings_of(text, domain="phone", model=builtin)
    assert {(opinion.attribute, opinion.polarity) for opinion in findings.opinions} == expected


def test_an_opinion_on_a_pronoun_goes_to_its_antecedent(builtin):
    text = "I tried the handle. It is uncomfortable."
    findings = findings_of(text, model=builtin)
    (opinion,) = findings.opinions
    assert findings.is_learnt
    assert (opinion.attribute, opinion.basis, opinion.polarity) == ("handle", "coreference", -1)
    assert opinion.naming.of(text) == "handle"


def test_a_sentence_that_runs_on_is_read_to_its_end(builtin):
    text = f"{RUN_ON} and the keyboard is terrible"
    findings = findings_of(Document("r", text, "laptop", sentences=(Span(0, len(text)),)), model=builtin)
    assert ("keyboard", -1) in [(opinion.attribute, opinion.polarity) for opinion in findings.opinions]


def test_the_weights_are_small_and_hold_no_text():
    with safe_open(WEIGHTS, "pt") as weights:
        assert not weights.metadata()
    assert WEIGHTS.stat().st_size < 3_000_000
