import json
from dataclasses import replace

import pytest
from hypothesis import given

from core.documents import Document
from core.errors import InputError
from core.formats.reading import read_documents
from core.models.loading import load_model
from core.opinions import exported_tables
from core.opinions.finding_opinions import read_opinions
from core.opinions.findings import WHOLE, opinion_from_record
from core.opinions.indexed import index_in_memory
from core.text.parsing import parse_documents
from tests.core.parsed import review, untidy_texts


def findings_of(*texts, domain="kettle", model=None, **options):
    documents = [Document(f"r{n}", text, domain) if isinstance(text, str) else text for n, text in enumerate(texts)]
    return read_opinions(model or load_model(), zip(documents, parse_documents(documents), strict=True), **options)


def said(text):
    return [(opinion.attribute, opinion.words, opinion.polarity) for opinion in findings_of(text).opinions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The lid is flimsy.", [("lid", "flimsy", -1)]),
        ("It has a sturdy handle.", [("handle", "sturdy", 1)]),
        ("The battery life is excellent.", [("battery life", "excellent", 1)]),
        ("The handle, which is comfortable, is black.", [("handle", "comfortable", 1)]),
        ("The filter is a great feature.", [("filter", "great", 1)]),
        ("I am happy with the handle.", [("handle", "happy", 1)]),
        ("I was disappointed with the lid.", [("lid", "disappointed", -1)]),
        ("I had problems with the switch.", [("switch", "problems", -1)]),
        ("The switch is junk.", [("switch", "junk", -1)]),
        ("The switch works well.", [("switch", "well", 1)]),
        # Verbs
        ("I love the handle.", [("handle", "love", 1)]),
        ("The lid broke after a week.", [("lid", "broke", -1)]),
        ("The switch stopped working.", [("switch", "stopped working", -1)]),
        ("The lid won't open.", [("lid", "not open", -1)]),
        ("Do not buy this kettle.", [(WHOLE, "not buy", -1)]),
        ("You cannot beat the price.", [("price", "not beat", 1)]),
        ("The filter wears out quickly.", [("filter", "wears quickly", -1)]),
        ("The lid feels cheap.", [("lid", "cheap", -1)]),
        ("The battery doesn't last long.", [("battery", "not long", -1)]),
        ("Don't waste your money.", [(WHOLE, "waste money", -1)]),
        # Negation
        ("The lid is not good.", [("lid", "not good", -1)]),
        ("The lid isn’t bad.", [("lid", "not bad", 1)]),
        ("I don't like the handle.", [("handle", "not like", -1)]),
        ("I don't think the handle is comfortable.", [("handle", "not comfortable", -1)]),
        ("I had no problems with the switch.", [("switch", "no problems", 1)]),
        ("The lid has never failed.", [("lid", "never failed", 1)]),
        ("The lid is not only sturdy but also beautiful.", [("lid", "sturdy", 1), ("lid", "beautiful", 1)]),
        ("I cannot recommend this kettle enough.", [(WHOLE, "not recommend enough", 1)]),
        ("Not in good condition", [("condition", "not good", -1)]),
        ("The lid is not of good quality.", [("quality", "not good", -1)]),
        ("It did not arrive in good condition.", [("condition", "not good", -1)]),
        ("It arrived in good condition.", [("condition", "good", 1)]),
        ("Not a very good lid at all", [("lid", "not good", -1)]),
        ("Not a bad lid for the money.", [("lid", "not bad", 1)]),
        # Conjunction
        ("The lid and the handle are great.", [("lid", "great", 1), ("handle", "great", 1)]),
        ("The lid is beautiful but flimsy.", [("lid", "beautiful", 1), ("lid", "flimsy", -1)]),
        ("The lid is not sturdy or reliable.", [("lid", "not sturdy", -1), ("lid", "not reliable", -1)]),
        ("The lid is not good, but the handle is great.", [("lid", "not good", -1), ("handle", "great", 1)]),
        # Degree and comparison
        ("The lid is better than the handle.", [("lid", "better", 1), ("handle", "better than", -1)]),
        ("The new lid is less reliable.", [("lid", "less reliable", -1)]),
        ("The lid could be better.", [("lid", "could better", -1)]),
        ("The lid could not be better.", [("lid", "could not better", 1)]),
        ("The cord is short.", [("cord", "short", 0)]),
        ("The cord is too short.", [("cord", "too short", -1)]),
        ("The cord is long enough.", [("cord", "long enough", 1)]),
        ("The price is high and the quality is high.", [("price", "high", -1), ("quality", "high", 1)]),
        # Attributes that only the opinion word names
        ("This kettle is expensive.", [("price", "expensive", -1)]),
        ("This kettle is easy to clean.", [("cleaning", "easy", 1)]),
        # No opinion
        ("Is the lid good?", []),
        ("If the lid breaks, call them.", []),
        ("I wish the lid were sturdy.", []),
        ("I wanted a reliable kettle.", []),
        ("A bigger lid would be nice.", []),
        ("My sister is wonderful.", []),
        ("I copied it to the hard drive.", []),
        ("", []),
    ],
)
def test_an_opinion_has_its_attribute_words_and_polarity(text, expected):
    assert said(text) == expected


def test_only_an_opinion_that_needs_a_chain_is_marked():
    text = "I tried the handle. It is uncomfortable. The lid is good. Great!"
    linked, stated, assumed = findings_of(text).opinions
    assert (linked.attribute, linked.basis) == ("handle", "coreference")
    assert [span.of(text) for span in (linked.target, linked.antecedent, *linked.cue, linked.sentence)] == [
        *("It", "the handle", "uncomfortable", "It is uncomfortable.")
    ]
    assert (stated.basis, assumed.basis, assumed.attribute) == ("stated", "assumed", WHOLE)


@pytest.mark.parametrize("sentence", ["It is a great kettle.", "This product is great.", "Its lid is great."])
def test_a_sentence_that_names_its_target_does_not_count_as_coreference(sentence):
    assert [opinion.basis for opinion in findings_of(f"I bought a kettle. {sentence}").opinions] == ["stated"]


@pytest.mark.parametrize("rival", ["my old kettle", "the Philips"])
def test_the_loser_of_a_comparison_is_not_the_reviewed_product(rival):
    winner, loser = findings_of(f"This kettle is better than {rival}.").opinions
    assert (winner.product, winner.polarity, winner.rival) == ("kettle", 1, False)
    assert (loser.polarity, loser.rival, loser.attribute) == (-1, True, WHOLE)


def test_without_a_domain_each_review_names_its_own_product():
    texts = ("I bought a fan. It is great.", "This lamp is awful.", "This lamp is great.", "The cord is flimsy.")
    found = [(opinion.product, opinion.attribute) for opinion in findings_of(*texts, domain=None).opinions]
    assert found == [("fan", WHOLE), ("lamp", WHOLE), ("lamp", WHOLE), ("(product not named)", "cord")]


def test_the_owner_of_an_attribute_is_the_product():
    opinions = findings_of("I love the fan. Its cord is short.", domain=None).opinions
    assert [(opinion.product, opinion.attribute) for opinion in opinions] == [("fan", WHOLE), ("fan", "cord")]


def test_among_reviews_of_one_product_an_accessory_stays_an_attribute():
    texts = ["This lamp is great."] * 6 + ["I bought a bulb. The bulb is awful."]
    last = findings_of(*texts, domain=None).opinions[-1]
    assert (last.product, last.attribute) == ("lamp", "bulb")


def test_a_column_names_the_product():
    document = Document("r", "This lamp is great.", extra={"Product Name": "Glow  2", "Shop": "North"})
    products = [findings_of(document, product_column=name).opinions[0].product for name in (None, "shop", "")]
    assert products == ["Glow 2", "North", "lamp"]
    with pytest.raises(InputError, match="'Model'"):
        findings_of(document, product_column="Model")


def test_rows_count_polarities_and_what_needed_coreference():
    findings = findings_of(
        "The lid is good.", "The lid is good.", "Look at the lid. It is flimsy.", "I love the handle."
    )
    with index_in_memory(findings) as index:
        assert [list(exported_tables.summary_record(tally).values()) for tally in index.tallies()] == [
            ["kettle", "lid", 2, 0, 1, 1, "good (2), flimsy", 2, 1, 1, 3],
            ["kettle", "handle", 1, 0, 0, 0, "love", 1, 1, 0, 3],
        ]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("The Power Cords are flimsy.", "Power Cords"),
        ("I tried the handle. It is uncomfortable.", "handle"),
        ("This kettle is great.", "kettle"),
        ("It is a great kettle.", "kettle"),
        ("This kettle is expensive.", None),
        ("Great!", None),
    ],
)
def test_the_words_that_name_an_attribute_are_kept_as_written(text, written):
    (opinion,) = findings_of(text).opinions
    assert (opinion.naming and opinion.naming.of(text)) == written


def test_exports_hold_no_formula_and_the_rewritten_texts_read_back(tmp_path):
    document = Document("+1", "=1 star. I hate the fan. It is noisy.", "fan", extra={"product": "@Breeze"})
    findings = findings_of(document)
    with index_in_memory(findings) as index:
        exported_tables.write_summary(index, tmp_path / "summary.csv")
        exported_tables.write_opinions(index, tmp_path / "opinions.csv")
    exported_tables.write_rewritten(findings.rewritten, tmp_path / "rewritten.csv")
    assert "'@Breeze," in (tmp_path / "summary.csv").read_text()
    assert (
        "'+1,'@Breeze,noise,noisy,negative,coreference,the fan,It is noisy.,fan"
        in (tmp_path / "opinions.csv").read_text()
    )
    assert "'=1 star" in (tmp_path / "rewritten.csv").read_text()
    assert [d.text for d in read_documents(tmp_path / "rewritten.csv")] == [
        "=1 star. I hate the fan. The fan is noisy."
    ]


@given(untidy_texts, untidy_texts)
def test_any_text_gives_opinions_inside_their_sentences_that_survive_storage(before, after):
    findings = read_opinions(load_model(), [review(f"{before} not great {after}")])
    assert all(opinion.sentence.contains(span) for opinion in findings.opinions for span in opinion.cue)
    assert list(map(opinion_from_record, json.loads(json.dumps(findings.opinions)))) == findings.opinions


def test_on_real_reviews_chains_find_more_of_the_aspects_that_need_a_pronoun(data):
    from benchmarks.hu_liu import read_reviews
    from benchmarks.opinion_accuracy import count_review

    reviews = read_reviews(data / "hu-liu-reviews" / "product_reviews_1" / "Canon_G3.txt")
    documents, aspects = zip(*((d, a) for d, a in reviews if any(aspect.needs_pronoun for aspect in a)), strict=True)
    opinions = findings_of(*(replace(document, domain="camera") for document in documents)).opinions

    def found(*bases):
        kept = ([o for o in opinions if o.document == document.id and o.basis in bases] for document in documents)
        return sum(count_review(own, gold, {"camera"})[1].tp for own, gold in zip(kept, aspects, strict=True))

    assert found("stated", "coreference") > found("stated")
