"""The Python API, the spaCy component and `corefdesk opinions`."""

import json
import subprocess
import sys
import tomllib
from dataclasses import replace

import pandas as pd
import pytest
import spacy
from typer.testing import CliRunner

import corefdesk
from core.knowledge.lookup import Knowledge
from core.models.names import PLUGIN_GROUP
from core.models.pairs.config import PairConfig
from core.models.pairs.training import train
from core.text.parsing import parse_documents
from corefdesk._cli.main import app
from tests.core.models.plugged_in import plug_in
from tests.documented import doc_section, run_examples
from tests.projects import labelled_demo_documents

TEXT = "I bought a kettle. It leaks."


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work") / "runs" / "kettles"
    documents = [replace(document, split=None) for document in labelled_demo_documents()]
    train(documents, list(parse_documents(documents)), PairConfig(variant="review-cr"), folder, Knowledge())
    return folder


@pytest.mark.parametrize("section", ["Python", "spaCy"])
def test_the_examples_in_the_docs_work(section, run, monkeypatch):
    monkeypatch.chdir(run.parent.parent)
    run_examples("api.md", section)


def test_the_plug_in_in_the_docs_works(tmp_path):
    section = doc_section("api.md", "Your own resolver")
    code, settings = (section.split(f"```{language}\n")[1].split("```")[0] for language in ("python", "toml"))
    (tmp_path / "my_resolver.py").write_text(code)
    (entry,) = tomllib.loads(settings)["project"]["entry-points"][PLUGIN_GROUP].items()
    with plug_in(tmp_path, *entry):
        run_examples("api.md", "Your own resolver")


def test_singletons_are_left_out_unless_asked_for():
    text = "I bought a kettle. It leaks, and the lid rattles."
    without, kept = (corefdesk.load("builtin", singletons=wanted).resolve(text) for wanted in (False, True))
    assert [[mention.text for mention in chain] for chain in without.chains] == [["a kettle", "It"]]
    assert (kept.chains[0], kept.chains[1][0].text) == (without.chains[0], "the lid")
    assert [chain["kind"] for chain in kept.to_record()["chains"]] == ["object", "attribute"]


def test_every_public_name_is_documented():
    assert not [name for name in corefdesk.__all__ if name not in doc_section("api.md", "Python")]


def test_importing_and_measuring_load_no_parser_or_model():
    script = (
        "import sys, corefdesk; corefdesk.kappa('ab', 'ab'); print({'spacy', 'torch', 'sqlmodel'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_offsets_count_code_points_and_a_resolution_is_a_native_record(tmp_path):
    resolution = corefdesk.load().resolve("🔋🔋 The lamp died. It was new.")
    assert resolution.chains == ((corefdesk.Mention(3, 11, "The lamp"), corefdesk.Mention(18, 20, "It")),)
    (tmp_path / "key.jsonl").write_text(json.dumps(resolution.to_record()))
    scores = corefdesk.score(tmp_path / "key.jsonl", resolution)
    assert (scores.conll, scores.pairs.f1, scores.documents) == (1, 1, 1)


def test_the_labels_of_a_record_are_not_read():
    wrong = {"text": TEXT, "chains": [{"mentions": [[0, 1], [19, 21]]}]}
    assert corefdesk.load().resolve(wrong).chains == corefdesk.load().resolve(TEXT).chains


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: corefdesk.load("no-such-folder"), "is not a run"),
        (lambda: corefdesk.load().resolve_many(TEXT), "For one, use resolve"),
        (lambda: list(corefdesk.load().resolve_many([TEXT, float("nan")])), "Item 1 is of type float"),
        (lambda: corefdesk.load().resolve({"txt": TEXT}), 'no "text"'),
        (lambda: corefdesk.score("no-such-file", []), "no-such-file"),
        (lambda: corefdesk.kappa([1], [1, 0]), "1 labels and the other 2"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, message):
    with pytest.raises(corefdesk.CorefdeskError, match=message):
        call()


def test_singletons_count_unless_they_are_dropped():
    key = {"text": "lamp it cord", "chains": [{"mentions": [[0, 4], [5, 7]]}, {"mentions": [[8, 12]]}]}
    response = key | {"chains": key["chains"][:1]}
    assert corefdesk.score(key, response).bcub.f1 == pytest.approx(0.8)
    assert corefdesk.score(key, response, singletons=False).conll == 1


@pytest.mark.parametrize("dtype", [object, float, "Int64"])
def test_kappa_passes_over_the_gaps_of_a_data_frame(dtype):
    found = corefdesk.kappa([1, 1, 0, 0, 1, 1], pd.Series([1, 0, 0, 0, None, None], dtype=dtype))
    assert (found.kappa, found.n) == (0.5, 4)


def test_kappa_with_one_label_is_undefined_and_says_why():
    found = corefdesk.kappa("yyy", "yyy")
    assert (found.kappa, found.observed, found.n) == (None, 1, 3)
    assert "same label" in found.warnings[0]


def test_a_pipeline_with_the_component_is_saved_loaded_and_streams(run, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("corefdesk", config={"run": str(run)})
    nlp.to_disk(tmp_path)
    texts = [TEXT, "", "The lamp came. The lamp hums."]
    found = [
        [[span.text for span in chain] for chain in doc.spans.values()] for doc in spacy.load(tmp_path).pipe(texts)
    ]
    resolved = corefdesk.load(run).resolve_many(texts)
    assert found == [[[mention.text for mention in chain] for chain in one.chains] for one in resolved]
    assert any(found)


def test_the_opinions_command_prints_and_writes_the_tables(run, tmp_path):
    (tmp_path / "in.csv").write_text("Model,Review\nBreeze,I love the fan. Its cord is too short.\n")
    arguments = ["opinions", str(tmp_path / "in.csv"), "--product-column", "Model"]
    result = CliRunner().invoke(app, [*arguments, "--output", str(tmp_path / "out"), "--json"], catch_exceptions=False)
    rows = [
        (row["product"], row["attribute"], row["positive"], row["negative"])
        for row in json.loads(result.stdout)["rows"]
    ]
    assert rows == [("Breeze", "(the product itself)", 1, 0), ("Breeze", "cord", 0, 1)]
    assert "rule-based resolver" in result.stderr
    assert "The fan's cord is too short." in (tmp_path / "out" / "rewritten.csv").read_text()
    result = CliRunner().invoke(app, [*arguments, "--run", str(run)], catch_exceptions=False)
    assert "too short" in result.stdout
    assert "the run in" in result.stderr
