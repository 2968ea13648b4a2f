import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from core.documents import Document
from core.errors import CorefdeskError
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from corefdesk._cli.main import app
from tests.core.models.samples import reviews, write_small_encoder

SHORT = ("--preset", "quick", "--epochs", "1", "--set", "frozen_epochs=1")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    write_small_encoder(folder / "encoder")
    write_documents(reviews(), folder / "reviews.jsonl")
    write_documents([Document("u", "The Kestrel is a kettle.", domain="kettle")], folder / "unlabelled.jsonl.gz")
    (folder / "omcs.tsv").write_text("UsedFor\tkettle\tboil water\nIsA\tlamp\tlight\n")
    (folder / "affect.tsv").write_text("good\t0.9\t0.2\nflimsy\t-0.7\t0.1\n")
    return folder


def invoke(*arguments):
    """In this process, which spares each test the import of torch."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_train_then_predict(command, folder, tmp_path):
    files = folder / "reviews.jsonl", folder / "unlabelled.jsonl.gz"
    sources = "--general", folder / "omcs.tsv", "--affect", folder / "affect.tsv", "--encoder", folder / "encoder"
    metrics = command.json("train", "pairs", *files, "--output", tmp_path / "run", *SHORT, *sources)
    assert metrics["knowledge"]["sources"] == ["domain", "general", "affect"]
    assert metrics["train"] == {"documents": 12, "pairs": 180, "positive": 36}

    test = [document for document in reviews() if document.split == "test"]
    write_documents([*test, Document("raw", "I got a Kestrel. It leaks.", domain="kettle")], tmp_path / "in.jsonl")
    invoke("predict", tmp_path / "run", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl", "--explain")
    *scored, raw = read_documents([tmp_path / "out.jsonl"])
    assert ["kettle", "kind-of"] in [phrase[:2] for phrase in raw.pairs[0].extra["explanation"]["knowledge"]]
    assert [[pair.spans for pair in d.pairs] for d in scored] == [[pair.spans for pair in d.pairs] for d in test]
    found = sum(pair.label for document in scored for pair in document.pairs)
    assert found == sum(row["tp"] + row["fp"] for row in metrics["test"]["documents"])


def test_folds_test_every_document_and_leave_no_model_to_load(folder, tmp_path):
    flags = "--variant", "review-cr", "--folds", 2, "--json"
    metrics = json.loads(invoke("train", "pairs", folder / "reviews.jsonl", "--output", tmp_path, *flags).stdout)
    assert len(metrics["test"]["documents"]) == 20
    with pytest.raises(CorefdeskError, match="keeps no model"):
        invoke("predict", tmp_path, folder / "reviews.jsonl", "--output", tmp_path / "out.jsonl")


def test_compare_prints_both_tables_and_does_not_repeat_finished_runs(folder, tmp_path):
    variants = "--variant", "rules", "--variant", "no-context", "--encoder", folder / "encoder"
    arguments = "compare", folder / "reviews.jsonl", "--output", tmp_path, *SHORT, *variants
    assert "Table 4" in invoke(*arguments).stdout
    again = invoke(*arguments, "--json")
    assert "Training" not in again.stderr
    rows = {name: [row["variant"] for row in table["rows"]] for name, table in json.loads(again.stdout).items()}
    assert rows == {"baselines": ["rules", "paper"], "ablations": ["paper", "no-context"]}


def test_unsplit_documents_get_splits_and_the_result_is_a_table(tmp_path):
    write_documents([replace(document, split=None) for document in reviews(train=40)], tmp_path / "in.jsonl")
    result = invoke("train", "pairs", tmp_path / "in.jsonl", "--output", tmp_path / "run", "--variant", "review-cr")
    assert {"dev", "test", "precision"} <= set(result.stdout.split())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--preset", "huge"), "default, quick"),
        (("--variant", "bert"), "variant is 'bert'. It must be 'default', 'paper'"),
        (("--set", "batch_size"), "a name and a value"),
        (("--set", "batch_size=many"), "batch_size is 'many'. It must be a valid integer"),
        (("--set", "top_k=many"), "top k is 'many'.* a valid integer"),
        (("--set", "colour=red"), "no setting 'colour'"),
        (("--min-confidence", "2"), "--general"),
        (("--encoder", "./no/such/folder"), "Could not load the encoder"),
        (("--variant", "c2f", "--set", "vectors=no-such.txt"), "no file of word vectors"),
    ],
)
def test_a_bad_flag_fails_before_anything_is_written(folder, tmp_path, flags, message):
    with pytest.raises(CorefdeskError, match=message):
        invoke("train", "pairs", folder / "reviews.jsonl", "--output", tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()


def test_too_few_labels_and_a_folder_that_is_no_run_get_a_message(command, folder, tmp_path):
    assert "Too few labels" in command.error("train", "pairs", folder / "unlabelled.jsonl.gz", "--output", tmp_path)
    assert "is not a run" in command.error(
        "predict", tmp_path, folder / "reviews.jsonl", "--output", tmp_path / "o.jsonl"
    )
