from dataclasses import replace

import pytest

from core.documents import Pair
from core.models.pairs.resolver import load_resolver, open_models
from tests.core.parsed import review, span


@pytest.mark.parametrize("variant", ["default", "knowledge-bert"])
def test_switching_phrases_off_equals_a_run_that_never_knew_them(variant, run, config):
    folder, (document, parse) = run(variant)[0], review("I got a kettle. It leaks.", "unseen")
    pair = Pair(span(document, "a kettle"), span(document, "It"))
    resolver = load_resolver(folder, "cpu")
    found = resolver.probe(document, parse, pair, frozenset())
    assert found.prediction.probability == pytest.approx(resolver.predict(document, parse, [pair])[0].probability)

    effects = {effect.phrase: effect.switched for effect in found.effects}
    assert set(effects) == {"boil water", "kitchen"}
    general = {word: [row for row in rows if row[0] != "kitchen"] for word, rows in resolver.knowledge.general.items()}
    ignorant = open_models(
        folder, replace(config, variant=variant), [None], replace(resolver.knowledge, general=general), "cpu"
    )
    expected = ignorant.predict(document, parse, [pair])[0].probability
    without = resolver.probe(document, parse, pair, {"kitchen"}).prediction
    assert [effects["kitchen"], without.probability] == pytest.approx([expected, expected], abs=1e-6)
    assert "kitchen" not in [weight.phrase for weight in without.explanation.knowledge]


@pytest.mark.parametrize("variant", ["review-cr", "c2f", "rules"])
def test_every_other_kind_of_model_answers_a_probe_as_it_predicts(variant, run):
    resolver, (document, parse) = load_resolver(run(variant)[0], "cpu"), review("I got a kettle. It leaks.")
    pair = Pair(span(document, "a kettle"), span(document, "It"))
    found = resolver.probe(document, parse, pair, frozenset()).prediction
    assert found.probability == pytest.approx(resolver.predict(document, parse, [pair])[0].probability)
