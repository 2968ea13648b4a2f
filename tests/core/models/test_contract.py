"""What every kind of resolver promises, and that every way of asking gives the same answer."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
from typer.testing import CliRunner

import corefdesk
from core.documents import Document, Pair
from core.errors import InputError
from core.formats.native import to_record
from core.knowledge.curation import Edit
from core.knowledge.lookup import build_knowledge
from core.models.chains import training as chain_training
from core.models.chains.config import ChainConfig
from core.models.held_out import score_held_out
from core.models.loading import load_model, run_folder
from core.models.manifest import finished_run
from core.models.pairs import training as pair_training
from core.models.pairs.config import PairConfig
from core.models.runs import read_manifest
from core.text.parsing import parse_documents
from corefdesk._cli.main import app
from tests.core.models.plugged_in import plug_in
from tests.core.models.samples import reviews
from tests.core.parsed import review, span

TRAINED = ["pairs", "trees", "chains"]
KINDS = ["builtin", "rules", "same-words", *TRAINED]


@pytest.fixture(scope="module")
def parsed():
    documents = reviews()
    return list(zip(documents, parse_documents(documents), strict=True))


@pytest.fixture(scope="module")
def source(parsed, small_encoder, tmp_path_factory):
    """Gives the name or the folder of a kind."""
    corpus = list(zip(*parsed, strict=True))
    small = {"encoder": small_encoder, "epochs": 0, "width": 32, "device": "cpu", "head_learning_rate": 3e-3}

    @cache
    def made(kind):
        if kind not in TRAINED:
            return kind
        folder = tmp_path_factory.mktemp(kind)
        if kind == "chains":
            chain_training.train(*corpus, ChainConfig(frozen_epochs=12, dropout=0.1, **small), folder)
        else:
            config = PairConfig(variant="default" if kind == "pairs" else "review-cr", frozen_epochs=3, **small)
            pair_training.train(*corpus, config, folder, build_knowledge(*corpus))
        return folder

    with plug_in(tmp_path_factory.mktemp("site"), "same-words", "tests.core.models.plugged_in:same_words"):
        yield made


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def model(kind, source):
    return load_model(source(kind), "cpu")


def test_each_document_gets_chains_and_an_answer_for_each_pair_in_order(model, parsed):
    asked = [(replace(document, pairs=document.pairs[::-1] * 2), parse) for document, parse in parsed[-2:]]
    *results, short, empty = model.resolve(iter([*asked, review("Great!"), review("")]), explain=True)
    for (document, _), resolved in zip(asked, results, strict=True):
        assert [(answer.mention, answer.anaphor) for answer in resolved.answers] == [p.spans for p in document.pairs]
        assert all(0 <= answer.probability <= 1 and answer.explanation for answer in resolved.answers)
        mentions = [mention for chain in resolved.chains for mention in chain.mentions]
        assert len(set(mentions)) == len(mentions) >= 2 * len(resolved.chains) > 0
    assert (short.chains, short.answers, empty.chains, empty.answers) == ((), (), (), ())


def test_neither_labels_nor_the_pairs_asked_change_the_chains(model, parsed):
    document, parse = parsed[-1]
    flipped = replace(document, chains=(), pairs=tuple(replace(p, label=1 - p.label) for p in document.pairs))
    bare = Document(document.id, document.text, document.domain)
    first, second, third = (next(model.resolve([(one, parse)])) for one in (document, flipped, bare))
    assert first.chains == second.chains == third.chains
    assert first.answers == second.answers
    assert not any(answer.explanation for answer in first.answers)


@pytest.mark.parametrize("with_pairs", [False, True])
def test_the_command_and_the_api_give_the_same_chains(kind, source, parsed, with_pairs, tmp_path):
    record = to_record(parsed[-1][0] if with_pairs else replace(parsed[-1][0], pairs=()))
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    arguments = ["predict", source(kind), tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl"]
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    written = json.loads((tmp_path / "out.jsonl").read_text())
    expected = corefdesk.load(source(kind)).resolve(record).to_record()
    assert [chain["mentions"] for chain in written["chains"]] == [chain["mentions"] for chain in expected["chains"]]
    assert written["chains"]


def test_a_projects_phrase_reaches_the_model_and_leaves_the_loaded_one_alone(model, kind):
    document, parse = review("I bought a kettle on day 3. The lid is flimsy. Still, I like the base.", "lamp")
    pair = Pair(span(document, "a kettle"), span(document, "the base"))
    knowledge = build_knowledge([document], [parse], curation=[Edit("lamp", "kettle", "base", "add")])
    asked = [(replace(document, pairs=(pair,)), parse)]
    (before,) = next(model.resolve(asked)).answers
    knowing = model.knowing(knowledge)
    probe = knowing.probe(document, parse, pair, frozenset())
    assert ("base", "user") in [effect[:2] for effect in probe.effects]
    assert probe.prediction.probability == pytest.approx(next(knowing.resolve(asked)).answers[0].probability, abs=1e-5)
    assert next(model.resolve(asked)).answers == (before,)
    if kind in ("rules", "same-words"):
        assert (before.label, probe.prediction.label) == (0, 1)
    elif kind != "trees":  # Those read only mined associations.
        assert probe.prediction.probability != before.probability


def test_held_out_documents_are_resolved_once_and_scored_on_either_kind_of_gold(model, parsed):
    seen = []
    chains = score_held_out(model, parsed, "chains", on_resolved=lambda document, *_: seen.append(document.id))
    assert seen == [document.id for document, _ in parsed if document.split != "train"]
    assert chains["test"]["gold_mentions"] == 4 * 6
    assert score_held_out(model, parsed, "pairs")["test"]["pooled"]["pairs"] == 4 * 15


@pytest.mark.parametrize(("trained", "unit"), [("trees", "pairs"), ("chains", "mentions")])
def test_a_manifest_has_a_kind_and_the_headline_that_the_loaded_run_earns(trained, unit, source, parsed):
    manifest = finished_run(source(trained))
    scores = score_held_out(load_model(source(trained), "cpu"), parsed, manifest.kind)["test"]
    assert manifest.headline().value == pytest.approx(scores.get("conll", scores.get("f1")))
    assert manifest.headline().unit == unit
    assert manifest.to_record() == read_manifest(source(trained))


def test_a_folder_wins_over_a_name(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "builtin").symlink_to(source("trees"))
    assert finished_run(run_folder("builtin")).config["variant"] == "review-cr"
    assert type(load_model("builtin")) is type(load_model(source("trees")))
    with pytest.raises(InputError, match="has no weights"):
        run_folder("rules")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("raises", "failed on document .*: RuntimeError: The service is down"),
        ("forgets_chains", 'must return a record that has "chains"'),
        ("changes_text", "changed the text"),
        ("points_outside", "past the text"),
        ("is_missing", "cannot be loaded"),
    ],
)
def test_a_faulty_plug_in_is_named_with_its_fault(function, message, tmp_path):
    refusal = pytest.raises(corefdesk.CorefdeskError, match=f"The resolver faulty .*{message}")
    with plug_in(tmp_path, "faulty", f"tests.core.models.plugged_in:{function}"), refusal:
        corefdesk.load("faulty").resolve("It leaks.")


@pytest.mark.parametrize("name", ["rules", "builtin"])
def test_a_named_resolver_loads_and_answers_without_transformers(name):
    script = f"import sys, corefdesk; corefdesk.load({name!r}).resolve('It is.'); print('transformers' in sys.modules)"
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment).stdout == b"False\n"
