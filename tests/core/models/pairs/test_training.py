import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from safetensors.torch import load_file
from sklearn.ensemble import GradientBoostingClassifier

from core.documents import Turn
from core.errors import CancelledError, InputError
from core.evaluation.papers.review_tables import review_record, review_tables
from core.knowledge.lookup import Knowledge
from core.models.pairs import objective
from core.models.pairs.boosted_trees import tree_arrays, tree_scores
from core.models.pairs.config import PRESETS
from core.models.pairs.datasets import NO_DEV
from core.models.pairs.resolver import load_resolver
from core.models.pairs.training import train
from core.models.pairs.variants import VARIANTS
from core.models.runs import read_manifest
from tests.core.models.samples import MINILM


def weights(folder):
    files = (folder / "model-1" / "weights.safetensors", folder / "model-1" / "encoder" / "model.safetensors")
    return {name: hash(tensor.numpy().tobytes()) for file in files for name, tensor in load_file(file).items()}


def stop_at(step):
    def stop(now):
        if now.epoch and now.step == step:
            raise CancelledError

    return stop


def test_the_quick_preset_learns_and_reports_each_domain(corpus, knowledge, tmp_path):
    config, seen = PRESETS["quick"].config, []
    metrics = train(*corpus, config, tmp_path, knowledge, seen.append)
    assert metrics["test"]["f1"] > 0.9
    assert {name: (own["pairs"], own["positive"]) for name, own in metrics["test"]["domains"].items()} == {
        "kettle": (30, 6),
        "lamp": (30, 6),
    }
    assert [now.epoch for now in seen if now.dev_f1 is not None] == [row["epoch"] for row in metrics["history"]]
    assert len(metrics["history"]) == config.frozen_epochs + config.epochs
    manifest = read_manifest(tmp_path)
    assert (manifest["config"]["encoder"], manifest["metrics"]) == (MINILM, json.loads(json.dumps(metrics)))
    assert manifest["knowledge"] == {"version": knowledge.version, "sources": ["domain", "general", "affect"]}
    assert {"torch", "transformers", "spacy"} <= set(manifest["libraries"])


def test_test_labels_change_nothing_that_is_learnt_and_the_seed_does(corpus, knowledge, config, run, tmp_path):
    documents = [
        replace(d, chains=None, pairs=tuple(replace(p, label=1 - p.label) for p in d.pairs)) if d.split == "test" else d
        for d in corpus[0]
    ]
    metrics = train(documents, corpus[1], config, tmp_path / "flipped", knowledge)
    assert weights(tmp_path / "flipped") == weights(run("default")[0])
    assert metrics["models"] == run("default")[1]["models"]
    train(*corpus, replace(config, seed=1), tmp_path / "seed", knowledge)
    assert weights(tmp_path / "seed") != weights(run("default")[0])


def test_a_cancelled_run_resumes_to_the_same_weights(corpus, knowledge, config, run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CancelledError):
        train(*corpus, config, tmp_path, knowledge, stop_at(15))
    with pytest.raises(InputError, match="did not finish"):
        load_resolver(tmp_path)
    with pytest.raises(InputError, match="other settings"):
        train(*corpus, replace(config, seed=1), tmp_path, knowledge)
    with pytest.raises(InputError, match="other data and knowledge"):
        train(corpus[0][1:], corpus[1][1:], config, tmp_path, Knowledge())
    seen = []
    metrics = train(*corpus, config, tmp_path, knowledge, seen.append)
    assert {now.epoch for now in seen} == {None, 2}
    assert weights(tmp_path) == weights(run("default")[0])
    assert metrics["history"] == run("default")[1]["history"]
    assert train(*corpus, config, tmp_path, knowledge, stop_at(1)) == metrics
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not list(tmp_path.rglob("checkpoint*"))


def test_a_folder_is_held_by_one_training_and_is_free_if_that_saved_nothing(corpus, knowledge, config, tmp_path):
    def train_again(_):
        train(*corpus, config, tmp_path, knowledge)

    with pytest.raises(InputError, match="Another training"):
        train(*corpus, config, tmp_path, knowledge, train_again)
    assert train(*corpus, replace(config, variant="rules"), tmp_path, knowledge)["test"]


@pytest.mark.parametrize("name", ["manifest.json", "knowledge.json", "model-1"])
def test_other_files_are_never_overwritten(corpus, knowledge, config, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="is not a run"):
        train(*corpus, config, tmp_path, knowledge)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize("variant", ["default", "review-cr", "c2f"])
def test_a_run_needs_nothing_outside_its_folder_and_holds_no_pickle(variant, corpus, run, tmp_path):
    moved = shutil.copytree(run(variant)[0], tmp_path / "moved")
    manifest = read_manifest(moved)
    manifest["config"] |= {"encoder": "/gone", "vectors": "/gone"}
    (moved / "manifest.json").write_text(json.dumps(manifest))
    example = corpus[0][0], corpus[1][0], corpus[0][0].pairs
    assert load_resolver(moved).predict(*example) == load_resolver(run(variant)[0]).predict(*example)
    assert {path.suffix for path in moved.rglob("*") if path.is_file()} <= {".json", ".safetensors", ".lock"}


@pytest.mark.parametrize(
    "name", ["manifest.json", "knowledge.json", "model-1/weights.safetensors", "model-1/encoder/model.safetensors"]
)
def test_a_damaged_run_is_refused(run, tmp_path, name):
    copy = shutil.copytree(run("default")[0], tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:40])
    with pytest.raises(InputError, match="damaged"):
        load_resolver(copy)


def test_a_newer_format_is_refused(run, tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps(read_manifest(run("rules")[0]) | {"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade Corefdesk"):
        load_resolver(tmp_path)


def test_the_paper_preset_tunes_the_whole_encoder_for_each_domain(corpus, knowledge, config, tmp_path):
    paper = replace(PRESETS["paper"].config, encoder=config.encoder, epochs=1, width=32)
    metrics = train(*corpus, paper, tmp_path, knowledge)
    assert [model["domain"] for model in metrics["models"]] == ["kettle", "lamp"]
    before, after = load_file(f"{config.encoder}/model.safetensors"), weights(tmp_path)
    unchanged = [name for name, tensor in before.items() if hash(tensor.numpy().tobytes()) == after[name]]
    assert all("pooler" in name for name in unchanged)
    resolver, document, parse = load_resolver(tmp_path), corpus[0][0], corpus[1][0]
    assert resolver.predict(document, parse, document.pairs)
    with pytest.raises(InputError, match="models only for kettle, lamp"):
        resolver.predict(replace(document, domain="fan"), parse, document.pairs)


def test_a_few_threads_with_chains_alone_train_without_dev(corpus, config, tmp_path):
    threads = [
        replace(
            d,
            pairs=(),
            split=None,
            turns=(Turn(0, d.text.index("Still"), "ann"), Turn(d.text.index("Still"), len(d.text), "bob")),
        )
        for d in corpus[0][:3]
    ]
    metrics = train(threads, corpus[1][:3], replace(config, max_length=16), tmp_path, Knowledge())
    assert (metrics["notes"], metrics["threshold"], metrics["dev"], metrics["test"]) == ([NO_DEV], 0.5, None, None)


def test_states_that_do_not_fit_in_memory_are_worked_out_again(corpus, knowledge, config, run, tmp_path, monkeypatch):
    monkeypatch.setattr(objective, "_MOST_KEPT", 1)
    found, expected = train(*corpus, config, tmp_path, knowledge)["history"], run("default")[1]["history"]
    assert [row["loss"] for row in found] == pytest.approx([row["loss"] for row in expected], abs=1e-3)


def test_an_ablation_is_denied_its_source_and_says_when_there_was_none(corpus, config, run, tmp_path):
    assert run("no-omcs")[1]["knowledge"]["sources"] == ["domain", "affect"]
    assert run("knowledge-bert")[1]["knowledge"]["sources"] == ["general"]
    metrics = train(*corpus, replace(config, variant="no-senticnet", epochs=0), tmp_path, Knowledge())
    assert any("no affective vectors to leave out" in note for note in metrics["notes"])


def test_the_comparison_has_the_papers_rows(run):
    tables = review_tables({name: run(name)[1] for name in VARIANTS}, VARIANTS)
    baselines, ablations = (review_record(table, VARIANTS)["rows"] for table in tables)
    assert (len(baselines), len(ablations)) == (1 + 5 + 2, 1 + 9)
    assert all(row["f1"] == pytest.approx(run(row["variant"])[1]["test"]["f1"]) for row in baselines)


def test_stored_trees_score_as_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    model = GradientBoostingClassifier(n_estimators=20, max_depth=4, init="zero", random_state=0)
    model.fit(features, features[:, 0] * features[:, 1] > 0)
    assert tree_scores(tree_arrays(model), features) == pytest.approx(model.decision_function(features))
