"""All that the web process uses, which must work without torch."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from core.documents import Document
from core.errors import InputError
from core.models.pairs.config import PRESETS, PairConfig
from core.models.pairs.datasets import (
    NO_DEV,
    Example,
    check_trainable,
    choose_splits,
    implied_pairs,
    split_examples,
)
from tests.core.models.samples import marked, reviews


def test_these_modules_import_neither_torch_nor_spacy():
    modules = "pairs.config", "pairs.variants", "pairs.datasets", "progress", "manifest", "names"
    code = f"import sys, {', '.join(f'core.models.{name}' for name in modules)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "spacy", "transformers"} & set(loaded)


@pytest.mark.parametrize("preset", PRESETS.values())
def test_a_config_survives_json(preset):
    assert PairConfig.from_record(json.loads(json.dumps(preset.config.to_record()))) == preset.config


@pytest.mark.parametrize(
    "record",
    [
        *({"epochs": value} for value in (-1, 1.5, "3", None, True)),
        *({"learning_rate": value} for value in (0, float("nan"), "fast")),
        *({"variant": "bert"}, {"device": "tpu"}, {"encoder": " "}, {"seed": 2**64}, {"dropout": 1}, {"epoch": 1}),
        {"epochs": 0, "frozen_epochs": 0},
    ],
)
def test_a_bad_setting_is_named(record):
    with pytest.raises(InputError, match=next(iter(record))):
        PairConfig.from_record(record)


def test_too_few_labels_are_counted_without_dev_and_test():
    with pytest.raises(InputError, match="have 3 yes and 12 no, and at least 5 of each"):
        check_trainable(reviews(train=1))
    with pytest.raises(InputError, match="have 0 yes and 0 no"):
        check_trainable([Document("bare", "No labels.")])
    with pytest.raises(InputError, match="of domain lamp have 3 yes"):
        check_trainable(reviews(train=3), PairConfig(per_domain=True))
    assert check_trainable([], PairConfig(variant="rules")) == []


def test_a_small_dev_split_is_said_to_be_small():
    assert check_trainable(reviews(dev=10)) == []
    assert "only 6 yes and 24 no" in check_trainable(reviews(dev=2))[0]
    assert check_trainable(reviews(train=3, dev=0)) == [NO_DEV]


def test_without_dev_whole_conversations_of_train_are_held_out():
    documents = [replace(d, conversation=str(n // 2)) for n, d in enumerate(reviews(train=30, dev=0))]
    planned, (note,) = choose_splits(documents, PairConfig())
    held = [document for document in planned if document.split == "dev"]
    assert "4 of 30 training documents" in note
    assert len({document.conversation for document in held}) == 2
    assert planned[30:] == documents[30:]
    assert choose_splits(documents[::-1], PairConfig())[0] == planned[::-1]


def test_the_papers_split_deals_out_pairs_and_warns_of_the_leak(corpus):
    examples = split_examples(*corpus, "paper")
    pairs = {split: {(e.document.id, p.spans) for e in own for p in e.pairs} for split, own in examples.items()}
    assert sum(map(len, pairs.values())) == len(set().union(*pairs.values())) == 300
    assert [len(own) for own in pairs.values()] == pytest.approx([240, 30, 30], abs=15)
    assert {name for name, _ in pairs["train"]} & {name for name, _ in pairs["test"]}
    assert "in train and in test" in check_trainable(corpus[0], PairConfig(split="paper"))[0]


def test_implied_pairs_add_to_the_labelled_ones_and_leave_out_other_entities():
    document = marked(
        "r", ("A fan", "fan"), ". ", ("I", "me"), " hit ", ("it", "fan"), " and ", ("it", "fan"), " fell."
    )
    fan, first, second = document.chains[0].mentions
    labelled = [pair for pair in document.pairs if pair.spans == (fan, first)]
    found = implied_pairs(Example(document, None, labelled))
    assert [(*pair.spans, pair.label) for pair in found] == [(fan, second, 1), (first, second, 1)]
