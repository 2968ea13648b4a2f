from collections import Counter
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Document
from core.errors import CancelledError, InputError
from core.evaluation.metrics.chain_scoring import score_documents
from core.models.chains.config import ChainConfig
from core.models.encoders.transformer import Encoder
from core.models.folds.knowledge import FoldKnowledge, outside_folds
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.folds.training import cross_validate
from core.models.pairs.config import PairConfig
from core.text.parsing import parse_documents
from tests.core.models.samples import reviews, write_small_encoder

TREES = PairConfig(variant="review-cr", device="cpu")


@pytest.fixture(scope="module")
def corpus():
    return reviews(), list(parse_documents(reviews()))


@pytest.fixture(scope="module")
def small_encoder(tmp_path_factory):
    return write_small_encoder(tmp_path_factory.mktemp("encoder"))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 20), max_size=30), st.integers(2, 5))
def test_each_conversation_is_tested_once_and_whole_whatever_the_order(conversations, count):
    documents = [Document(str(n), f"text {n}", conversation=str(c)) for n, c in enumerate([*range(5), *conversations])]
    folds = deal_folds(documents, count)
    assert Counter(d.id for fold in folds for d in fold if d.split == "test") == Counter(d.id for d in documents)
    for fold in folds:
        assert len({(d.conversation, d.split) for d in fold}) == len({d.conversation for d in fold})
        assert {"train", "test"} <= {d.split for d in fold}
    assert [fold[::-1] for fold in deal_folds(documents[::-1], count)] == folds


def test_domains_are_spread_evenly_and_documents_that_do_not_rotate_always_train():
    for fold in deal_folds(reviews(), 5):
        assert Counter(d.domain for d in fold if d.split == "test") == {"kettle": 2, "lamp": 2}
    for fold in deal_folds(reviews(), 5, lambda document: document.domain == "lamp"):
        assert {d.split for d in fold if d.domain == "kettle"} == {"train"}


def test_senseless_plans_are_refused(corpus, tmp_path):
    with pytest.raises(InputError, match="at least 2 folds"):
        FoldPlan(folds=1)
    with pytest.raises(InputError, match="there are 20"):
        deal_folds(reviews(), 21)
    with pytest.raises(InputError, match="paper's split"):
        cross_validate(*corpus, replace(TREES, split="paper"), FoldPlan(2), tmp_path)


def test_a_folds_knowledge_has_not_seen_what_it_is_tested_on(corpus):
    documents, parses = corpus
    copy, other = replace(documents[0], id="copy"), Document("other", "Another text.")
    assert outside_folds([copy, other], documents) == [False, True]
    by_domain = [replace(d, split="test" if d.domain == "lamp" else "train") for d in documents]
    assert FoldKnowledge({})(by_domain, parses).domains == ["kettle"]


def test_out_of_fold_answers_form_one_run_that_resumes(corpus, tmp_path):
    seen = []

    def run(on_progress=None, config=TREES):
        keep = lambda document, *_: seen.append((document.id, document.split))  # noqa: E731
        return cross_validate(*corpus, config, FoldPlan(3, 2), tmp_path, on_progress=on_progress, on_resolved=keep)

    def stop(now):
        if "fold 3" in now.phase:
            raise CancelledError

    with pytest.raises(CancelledError):
        run(stop)
    manifest, predicted = run()
    metrics = manifest["metrics"]
    assert sorted(seen) == sorted((document.id, document.split) for document in corpus[0])
    assert [len(test["documents"]) for test in metrics["seeds"]] == [20, 20]
    assert metrics["test"]["pooled"]["f1"] == score_documents(corpus[0], predicted).pairs.f1 > 0.8
    assert not list(tmp_path.rglob("*.safetensors"))
    with pytest.raises(InputError, match="other settings"):
        run(config=replace(TREES, seed=7))


@pytest.mark.parametrize("kind", [partial(PairConfig, variant="paper"), ChainConfig], ids=["pairs", "chains"])
def test_a_frozen_encoder_reads_each_document_once_for_all_folds(kind, corpus, small_encoder, tmp_path, monkeypatch):
    read, pad = Counter(), Encoder._padded
    monkeypatch.setattr(Encoder, "_padded", lambda self, ids: read.update(map(tuple, ids)) or pad(self, ids))
    config = kind(encoder=small_encoder, frozen_epochs=1, epochs=0, width=16, device="cpu")
    manifest, _ = cross_validate(*corpus, config, FoldPlan(3), tmp_path)
    assert len(manifest["metrics"]["test"]["documents"]) == 20
    assert [times for ids, times in read.items() if len(ids) > 20] == [1] * 20
