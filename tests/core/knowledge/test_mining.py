import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.formats.reading import read_documents
from core.knowledge.mining import MinedDomain, mine_domains
from core.knowledge.ranking import Cutoff, RankedPhrase
from core.text.parsing import parse_documents
from core.text.words import fold
from tests.core.parsed import review, untidy_texts

REVIEWS = (
    "The lid rattles. The lid is loose. I love this kettle.",
    "The lids rattled. The handle is good.",
    "The lid is good. This kettle is good.",
    "My Kestrel kettle is good. It heats cold water.",
)


def mine(*texts):
    return mine_domains(*zip(*map(review, texts), strict=True))["kettle"]


def rows(mined, mention):
    return {row.phrase: row for row in mined.rank(mention)}


def kinds(mined, mention):
    return {row.phrase for row in mined.rank(mention) if row.kind_of}


def test_scores_follow_the_three_equations():
    found = rows(mine(*REVIEWS), "lid")
    assert found.keys() == {"rattle", "loose", "good"}
    assert found["rattle"][2:6] == pytest.approx((2, 1.0, math.log(4 / 2), math.log(2)))
    assert found["loose"][2:6] == pytest.approx((1, 0.5, math.log(4 / 1), 0.5 * math.log(4)))
    assert found["good"][2:6] == pytest.approx((1, 0.5, math.log(4 / 3), 0.5 * math.log(4 / 3)))


def test_a_document_holds_a_word_whatever_its_part_of_speech():
    mined = mine("I like the lid.", "It looks like a jug.", "It leaks.")
    assert rows(mined, "lid")["like"].idf == pytest.approx(math.log(3 / 2))


def test_phrases_include_modified_nouns_and_verbs_with_particles():
    found = rows(mine("The kettle turns off with a loud click."), "kettle")
    assert {"turn off", "loud click", "loud", "click"} <= found.keys()


@pytest.mark.parametrize("typed", ["LID", "lids", "the lid's", "a loose Lid", "#lid"])
def test_a_typed_mention_may_be_inflected_or_in_any_case(typed):
    mined = mine(*REVIEWS)
    assert mined.rank(typed) == mined.rank("lid") != []


def test_a_verb_is_found_by_its_inflection():
    assert "lid" in rows(mine(*REVIEWS), "rattled")


@pytest.mark.parametrize("typed", ["", "the", "zeppelin", "🔋"])
def test_an_unknown_word_has_no_phrases(typed):
    assert mine(*REVIEWS).rank(typed) == []


@pytest.mark.parametrize(
    ("text", "word", "kind"),
    [
        ("I bought the Osprey kettle.", "Osprey", "kettle"),
        ("The K200 is a samovar.", "k200", "samovar"),
        ("Samovars such as the Osprey are heavy.", "osprey", "samovar"),
    ],
)
def test_a_kind_of_link_survives_any_cutoff(text, word, kind):
    kept, _ = Cutoff(top_k=0, min_count=9, threshold=99).split(mine(*REVIEWS, text).rank(word))
    assert [row.phrase for row in kept] == [kind]


@pytest.mark.parametrize("text", ["The Osprey is not a kettle.", "The Osprey is a bargain.", "The Osprey lid broke."])
def test_denials_opinions_and_parts_are_not_kinds(text):
    assert kinds(mine(*REVIEWS, text), "Osprey") == set()


def test_examples_name_the_document_and_quote_the_sentence():
    mined = mine(*REVIEWS)
    assert set(mined.examples(rows(mined, "lid")["rattle"])) == {
        (REVIEWS[0][:20], "The lid rattles."),
        (REVIEWS[1][:20], "The lids rattled."),
    }


def test_the_commonest_nouns_are_suggested():
    assert mine(*REVIEWS).frequent_words(2) == [("lid", 4), ("kettle", 3)]


def test_dev_and_test_are_never_mined_and_domains_stay_apart():
    parsed = [review("The lid rattles.", split=split) for split in ("train", None, "dev", "test")]
    mined = mine_domains(*zip(*parsed, review("The shade glows.", domain=None), strict=True))
    assert {name: len(domain.documents) for name, domain in mined.items()} == {"kettle": 2, "general": 1}
    assert mined["kettle"].rank("shade") == []


@given(st.lists(st.sampled_from(REVIEWS) | untidy_texts, min_size=2, max_size=3))
def test_stored_shards_add_up_to_the_whole(texts):
    first, rest = (
        MinedDomain.from_record(json.loads(json.dumps(mine(*p).to_record()))) for p in (texts[:1], texts[1:])
    )
    whole = mine(*texts)
    assert first + rest == whole
    assert (first + rest).rank("kettle lid") == whole.rank("kettle lid")


def test_a_record_of_another_version_is_refused():
    with pytest.raises(InputError, match="version 99"):
        MinedDomain.from_record(mine(*REVIEWS).to_record() | {"format_version": 99})


RANKED = [
    RankedPhrase("spout", "drip", 1, 1.0, 6.0, 6.0, False),
    RankedPhrase("lid", "hinge", 9, 1.0, 3.0, 3.0, False),
    RankedPhrase("lid", "drip", 3, 1 / 3, 6.0, 2.0, False),
    RankedPhrase("lid", "nice", 9, 1.0, 0.5, 0.5, False),
]


@pytest.mark.parametrize(
    ("cutoff", "kept", "dropped"),
    [
        (Cutoff(), ["hinge", "drip", "nice"], []),
        (Cutoff(top_k=1), ["hinge"], ["drip", "nice"]),
        (Cutoff(min_count=4), ["hinge", "nice"], ["drip"]),
        (Cutoff(threshold=2.0), ["hinge", "drip"], ["nice"]),
        (Cutoff(top_k=None, min_count=1, threshold=5.0), ["drip"], ["hinge", "nice"]),
    ],
)
def test_a_cutoff_puts_each_phrase_on_one_side(cutoff, kept, dropped):
    assert [[row.phrase for row in side] for side in cutoff.split(RANKED)] == [kept, dropped]


@pytest.mark.parametrize("values", [{"top_k": -1}, {"min_count": 0}, {"threshold": math.nan}])
def test_a_senseless_cutoff_is_refused(values):
    with pytest.raises(InputError, match="cut-off"):
        Cutoff(**values)


@pytest.mark.parametrize(
    ("word", "key"),
    [("Batteries", "battery"), ("switches", "switch"), ("lenses", "lens"), ("glass", "glass"), ("GPS", "gps")],
)
def test_plurals_fold_to_the_singular(word, key):
    assert fold(word) == fold(key) == key


@given(st.from_regex(r"[#@]?(men|lense|box|city|glass|bus|a)(s|es|'s|’){0,3}", fullmatch=True) | st.text())
def test_folding_twice_changes_nothing(word):
    assert fold(fold(word)) == fold(word)


def test_spellings_of_one_word_count_together():
    found = mine("The Mens lid fits.", "The Men lid fits.", "A man likes the lid.").rank("lid")
    assert [row.count for row in found if fold(row.phrase) == "man"] == [3]


def kept_from(data, domain, word, first=0):
    documents = list(read_documents(data / "reviews" / f"{domain}.unlabelled.jsonl.gz"))[first:]
    kept, dropped = Cutoff().split(mine_domains(documents, parse_documents(documents))[domain].rank(word))
    return {row.phrase for row in kept}, {row.phrase for row in dropped}


def test_windows_keeps_its_own_words_and_drops_general_ones(data):
    kept, dropped = kept_from(data, "laptop", "windows")
    assert {"upgrade", "xp", "microsoft"} <= kept
    assert {"like", "product", "good", "get"} <= dropped


def test_moonbeam_is_a_clock(data):
    assert "clock" in kept_from(data, "alarm", "Moonbeam", first=-300)[0]  # The last third holds the word.
