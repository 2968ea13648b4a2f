from dataclasses import replace
from functools import cache

import pytest

from core.knowledge.affect import Affect
from core.knowledge.general import GeneralKnowledge, Triple
from core.knowledge.lookup import build_knowledge
from core.models.pairs.config import PRESETS
from core.models.pairs.training import train
from core.text.parsing import parse_documents
from tests.core.models.samples import reviews, write_glove


@pytest.fixture(scope="session")
def corpus():
    documents = reviews()
    return documents, list(parse_documents(documents))


@pytest.fixture(scope="session")
def knowledge(corpus):
    triples = (
        Triple("kettle", "UsedFor", "boil water"),
        Triple("kettle", "AtLocation", "kitchen"),
        Triple("lamp", "CapableOf", "light a room"),
    )
    return build_knowledge(*corpus, GeneralKnowledge(triples), Affect({"flimsy": [-0.8, 0.1], "good": [0.9, 0.3]}))


@pytest.fixture(scope="session")
def config(small_encoder, tmp_path_factory):
    vectors = write_glove(tmp_path_factory.mktemp("glove") / "glove.txt")
    small = {"frozen_epochs": 1, "epochs": 1, "tuned_layers": 1, "phrase_layers": 1, "width": 32, "max_length": 64}
    return replace(PRESETS["quick"].config, encoder=small_encoder, vectors=vectors, device="cpu", **small)


@pytest.fixture(scope="session")
def run(corpus, knowledge, config, tmp_path_factory):
    """The folder and metrics of a variant, trained once."""

    @cache
    def trained(variant):
        folder = tmp_path_factory.mktemp(variant)
        return folder, train(*corpus, replace(config, variant=variant), folder, knowledge)

    return trained
