"""The contract that every variant keeps."""

import json
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Document, Pair, Span
from core.labels.links import predicted_chains
from core.models.pairs.resolver import load_resolver
from core.models.pairs.variants import VARIANTS
from core.models.predicting import predict_documents
from core.predictions import Explanation
from core.text.parsing import parse_document
from tests.core.parsed import review, span, thread, untidy_texts

# One of each way of reading a text; the ablations only switch parts of "paper" off.
KINDS = [name for name, variant in VARIANTS.items() if variant.table != 4]


@pytest.fixture(scope="module")
def resolver(run):
    return cache(lambda variant: load_resolver(run(variant)[0], "cpu"))


def probabilities(predictions):
    return [prediction.probability for prediction in predictions]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_pairs_given_are_scored_in_order_without_a_look_at_labels(variant, resolver, corpus):
    document, parse = corpus[0][-1], corpus[1][-1]
    pairs = [*document.pairs[::-1], document.pairs[0], Pair(document.pairs[0].anaphor, document.pairs[0].mention)]
    found = resolver(variant).predict(document, parse, pairs, explain=True)
    assert [(one.mention, one.anaphor) for one in found] == [pair.spans for pair in pairs]
    assert all(0 <= one.probability <= 1 and one.label in (0, 1) for one in found)
    assert all(Explanation.from_record(json.loads(json.dumps(one.explanation.to_record()))) for one in found)
    if VARIANTS[variant].parts:
        assert tuple(found[0].explanation.parts) == VARIANTS[variant].parts
    bare = replace(document, chains=None, pairs=())
    blind = resolver(variant).predict(bare, parse, [Pair(*pair.spans, label=1) for pair in pairs])
    assert blind == [replace(one, explanation=None) for one in found]
    assert resolver(variant).predict(document, parse, []) == []


@pytest.mark.parametrize("variant", KINDS)
@settings(max_examples=20)
@given(text=untidy_texts.filter(bool), data=st.data())
def test_any_two_spans_of_any_text_get_a_probability(variant, resolver, text, data):
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(lambda at: Span(*sorted(at)))
    pairs = data.draw(st.lists(st.builds(Pair, spans, spans), min_size=1, max_size=4))
    found = resolver(variant).predict(*review(text), pairs, explain=True)
    assert len(found) == len(pairs)
    assert all(0 <= one.probability <= 1 for one in found)


@pytest.mark.parametrize("variant", KINDS)
@pytest.mark.parametrize("text", ["   ", "\u200b\u200b\u200b"])
def test_a_text_without_words_is_no_error(variant, resolver, text):
    (found,) = resolver(variant).predict(*review(text), [Pair(Span(0, 1), Span(2, 3))], explain=True)
    assert 0 <= found.probability <= 1


def test_the_explanation_adds_up_and_points_at_the_right_words(resolver, run):
    document, parse = review("I bought a kettle \u200b and it looks good.")
    pair = Pair(span(document, "a kettle"), span(document, "it"))
    (found,) = resolver("default").predict(document, parse, [pair], explain=True)
    why, line = found.explanation, run("default")[1]["models"][0]["calibration"]
    odds = found.probability / (1 - found.probability)
    assert odds == pytest.approx(2.718281828 ** (line["slope"] * sum(why.parts.values()) + line["bias"]), rel=1e-4)
    assert [document.text[word.start : word.end] for word in why.mention_words] == ["a", "kettle"]
    assert [(word.start, word.end) for word in why.anaphor_words] == [pair.anaphor]
    assert ("boil water", "general") in [phrase[:2] for phrase in why.knowledge]
    for weights in (why.mention_words, why.anaphor_words, why.mention_context, why.anaphor_context, why.knowledge):
        assert sum(item.weight for item in weights) == pytest.approx(1, abs=1e-3)


def test_both_ends_of_a_long_document_are_read(resolver):
    def predict(thing, verb):
        document, parse = review(f"I bought a {thing}. {'We went out for a walk. ' * 200}It {verb}.")
        pair = Pair(span(document, f"a {thing}"), span(document, "It"))
        return resolver("default").predict(document, parse, [pair], explain=True)[0]

    found = predict("kettle", "leaks")
    assert len({found.probability, predict("dog", "leaks").probability, predict("kettle", "barks").probability}) == 3
    assert [word[:2] for word in found.explanation.anaphor_words] == [found.anaphor]
    assert len(found.explanation.mention_context) <= 30


def test_a_pair_scores_the_same_alone_among_others_and_in_a_stream(resolver, corpus):
    document, parse = review(" ".join(document.text for document in corpus[0][:5]))
    pairs = [Pair(parse.chunks[1], chunk) for chunk in parse.chunks[::3]]
    alone = [resolver("default").predict(document, parse, [pair])[0] for pair in pairs]
    stream = [(corpus[0][0], corpus[1][0], []), *[(document, parse, pairs)] * 4]
    empty, *together = resolver("default").predict_many(iter(stream))
    assert empty == []
    assert [probabilities(own) for own in together] == [pytest.approx(probabilities(alone), abs=1e-4)] * 4


def test_the_default_model_knows_who_is_speaking(resolver):
    def predict(second_speaker):
        document, parse = thread(("ann", "I lost the lid."), (second_speaker, "I found it."))
        pair = Pair(span(document, "I"), span(document, "I", after="lid"))
        return resolver("default").predict(document, parse, [pair])[0].probability

    assert predict("ann") != predict("bob")


def test_labelling_keeps_given_pairs_proposes_others_and_drops_the_gold(resolver, corpus):
    given = replace(corpus[0][0], pairs=(replace(corpus[0][0].pairs[0], extra={"note": "x"}),))
    raw = Document("raw", "I got a kettle. It leaks.")
    predicted = predict_documents(resolver("default"), [given, raw, Document("short", "Great!")], explain=True)
    first, second, third = (document for document, _ in predicted)
    assert first.chains == predicted_chains(first.pairs)
    assert [(pair.spans, set(pair.extra)) for pair in first.pairs] == [(given.pairs[0].spans, {"note", "explanation"})]
    (expected,) = resolver("default").predict(raw, parse_document(raw), [Pair(Span(6, 14), Span(16, 18))])
    assert [pair.probability for pair in second.pairs] == [pytest.approx(expected.probability, abs=1e-4)]
    assert third.pairs == ()
