from collections import Counter
from dataclasses import replace

from hypothesis import given

from core.documents import Chain, Pair
from core.evaluation.metrics.pair_metrics import PairCounts, count_by_heads
from core.formats.reading import read_documents
from core.proposals.candidates import MAX_PER_ANAPHOR, labelled_pairs, propose_pairs
from core.text.lexicon import is_hashtag, is_username, pronoun_person
from core.text.parsing import parse_documents
from tests.core.parsed import review, span, texts, thread, untidy_texts

TEXT = "I got a Kestrel. The lid rattles, but it boils fast."
POSTS = (
    ("ann", "I told @Brewco about #LidGate."),
    ("Brewco", "@ann We hear you. The team at Brewco is sorry about #LidGate."),
)


def proposed(parsed):
    return texts(parsed[0], propose_pairs(*parsed))


def test_a_review_pairs_pronouns_and_definite_phrases_with_earlier_noun_phrases():
    assert proposed(review(TEXT)) == [("a Kestrel", "The lid"), ("a Kestrel", "it"), ("The lid", "it")]


def test_an_ordinal_is_an_anaphor_and_a_name_or_an_indefinite_is_not():
    found = proposed(review("I ordered a kettle. Amazon sent a toaster. The second one works."))
    assert {anaphor for _, anaphor in found} == {"The second one"}


def test_a_thread_also_pairs_speakers_names_hashtags_and_usernames():
    wanted = {("I", "you"), ("@Brewco", "We"), ("@Brewco", "Brewco"), ("#LidGate", "#LidGate"), ("@ann", "you")}
    assert wanted <= set(proposed(thread(*POSTS)))


def test_the_product_is_still_a_candidate_after_many_other_phrases():
    filler = "Shops sell cups, plates, forks, bowls, trays, jars, pans, pots, towels, spoons, racks and mats. "
    assert ("this kettle", "It") in proposed(review(f"I love this kettle. {filler}It never leaks."))


def test_pairs_per_anaphor_are_bounded():
    pairs = propose_pairs(*review("The kettle has a lid and it leaks. " * 60))
    assert max(Counter(pair.anaphor for pair in pairs).values()) <= MAX_PER_ANAPHOR


@given(untidy_texts, untidy_texts)
def test_pairs_are_distinct_ordered_and_unlabelled(first, second):
    for parsed in (review(first), thread(("ann", first), (None, second))):
        pairs = propose_pairs(*parsed)
        order = [(pair.anaphor, pair.mention) for pair in pairs]
        assert order == sorted(set(order))
        assert all(pair.mention.end <= pair.anaphor.start and pair.label is None for pair in pairs)


def test_chains_give_positives_and_negatives_among_labelled_mentions():
    document, parse = review(TEXT)
    chains = (Chain((span(document, "a Kestrel"), span(document, "it"))), Chain((span(document, "The lid"),)))
    pairs = labelled_pairs(replace(document, chains=chains), parse)
    assert dict(zip(texts(document, pairs), (pair.label for pair in pairs), strict=True)) == {
        ("a Kestrel", "The lid"): 0,
        ("a Kestrel", "it"): 1,
        ("The lid", "it"): 0,
    }


def test_own_labels_win_and_an_unjudged_pair_is_not_a_negative():
    document, parse = review(TEXT)
    kestrel, lid, it = (span(document, words) for words in ("a Kestrel", "The lid", "it"))
    judged, unjudged = Pair(lid, it, 1), Pair(kestrel, it)
    assert labelled_pairs(replace(document, pairs=(unjudged, judged), chains=(Chain((kestrel, it)),)), parse) == (
        judged,
    )
    assert labelled_pairs(replace(document, pairs=(unjudged,)), parse) == ()


def held_out(path, split):
    documents = [document for document in read_documents(path) if document.split == split]
    return zip(documents, parse_documents(documents), strict=True)


def test_nine_in_ten_positive_pairs_are_proposed(data):
    counts = PairCounts()
    for domain in ("alarm", "camera", "cellphone", "laptop"):
        for document, parse in held_out(data / "reviews" / f"{domain}.jsonl", "test"):
            everything = [replace(pair, label=1) for pair in propose_pairs(document, parse)]
            counts += count_by_heads(parse, document.pairs, everything)
    assert counts.recall >= 0.9


def test_the_chains_of_news_threads_fill_every_slice(data):
    parsed = held_out(data / "threads" / "news.jsonl", "test")
    found = [
        text for d, parse in parsed for text in texts(d, (pair for pair in labelled_pairs(d, parse) if pair.label))
    ]
    assert {pronoun_person(anaphor) for _, anaphor in found} >= {1, 2, 3}
    assert all(any(matches(side) for pair in found for side in pair) for matches in (is_hashtag, is_username))
