"""`compare` and `experiments` with folds and seeds."""

import json

from core.formats.writing import write_documents
from tests.core.models.samples import of_genres, reviews, threads, write_small_encoder
from tests.corefdesk.test_train import invoke


def small(tmp_path):
    encoder = write_small_encoder(tmp_path / "encoder")
    return "--output", tmp_path / "runs", "--encoder", encoder, "--epochs=0", "--set=frozen_epochs=1", "--set=width=16"


def test_compare_tests_every_review_and_its_predictions_score_as_it_says(tmp_path):
    write_documents(reviews(), tmp_path / "reviews.jsonl")
    arguments = "compare", tmp_path / "reviews.jsonl", *small(tmp_path), "--variant=rules", "--folds=2", "--seeds=2"
    printed = " ".join(invoke(*arguments).stdout.split())
    assert "On 20 documents, each tested in one of 2 folds; the mean of 2 seeds" in printed
    run = tmp_path / "runs" / "paper"
    scores = json.loads(invoke("score", tmp_path / "reviews.jsonl", run / "predictions.jsonl", "--json").stdout)
    assert scores["pairs"]["f1"] == json.loads((run / "manifest.json").read_text())["metrics"]["test"]["pooled"]["f1"]
    assert "Training" not in invoke(*arguments, "--json").stderr


def test_experiments_test_every_thread_and_no_document_of_another_domain(tmp_path):
    write_documents(threads(6, 1, 1), tmp_path / "threads.jsonl")
    write_documents(of_genres(reviews(train=4, dev=0, test=1), "tc", "nw"), tmp_path / "others.jsonl")
    data = tmp_path / "others.jsonl", "--in-domain", tmp_path / "threads.jsonl"
    assert "Spoken and written genres" in invoke("experiments", *data, *small(tmp_path), "--folds=2").stdout
    for name, trained in {"A": 4, "B": 4, "C": 8}.items():
        metrics = json.loads((tmp_path / "runs" / name / "manifest.json").read_text())["metrics"]
        assert sorted(document["id"] for document in metrics["test"]["documents"]) == [f"t{n}" for n in range(8)]
        assert metrics["train"]["documents"] == trained
