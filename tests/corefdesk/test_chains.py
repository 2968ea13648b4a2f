"""The commands around the chain resolver."""

import json
from dataclasses import replace

import pytest

import corefdesk
from annotations.runs.shared_models import models_on_offer
from core.documents import Document
from core.errors import InputError
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.resources import RESOURCES
from tests.core.corpora.test_representative import corpus
from tests.core.evaluation.analysis.marked import marked
from tests.core.models.samples import of_genres, reviews, threads, write_small_encoder
from tests.corefdesk.test_train import invoke
from tests.projects import new_project, open_workspace


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chains")
    write_small_encoder(folder / "encoder")
    write_documents(threads(), folder / "threads.jsonl")
    write_documents(of_genres(reviews(train=6, dev=0, test=1), "tc", "nw"), folder / "others.jsonl")
    return folder


def small(folder, epochs):
    settings = (f"frozen_epochs={epochs}", "width=32", "head_learning_rate=3e-3")
    return "--preset", "quick", "--encoder", folder / "encoder", *(f"--set={setting}" for setting in settings)


def as_json(*arguments):
    return json.loads(invoke(*arguments, "--json").stdout)


def test_train_predict_and_score_agree_and_the_api_loads_the_run(folder, tmp_path):
    metrics = as_json("train", "chains", folder / "threads.jsonl", "--output", tmp_path / "run", *small(folder, 8))
    write_documents([one for one in threads() if one.split == "test"], tmp_path / "key.conll")
    invoke("predict", tmp_path / "run", tmp_path / "key.conll", "--output", tmp_path / "response.conll")
    scores = as_json("score", tmp_path / "key.conll", tmp_path / "response.conll", "--singletons", "drop")
    assert scores["conll"] == pytest.approx(metrics["test"]["conll"], abs=0.05)
    (chain,) = corefdesk.load(tmp_path / "run").resolve("I got a lamp on day 50 and it looks good.").chains
    assert [mention.text for mention in chain] == ["a lamp", "it"]


def test_a_mix_takes_genres_up_to_a_cap_and_keeps_dev_and_test(folder, tmp_path):
    files = folder / "threads.jsonl", folder / "others.jsonl"
    sizes = as_json(
        "mix", *files, "--genres", "others.jsonl=tc", "--cap", "others.jsonl=80", "--output", tmp_path / "mix.jsonl"
    )
    assert [part["documents"] for part in sizes["parts"]] == [12, 2]
    assert len(list(read_documents(tmp_path / "mix.jsonl"))) == 18 + 2 + 1
    with pytest.raises(InputError, match="It has: nw, tc"):
        invoke("mix", *files, "--genres", "others.jsonl=bc")


def test_a_side_table_need_name_only_one_corpus_of_a_mix(folder, tmp_path):
    (tmp_path / "splits.csv").write_text("id,genre\nr0,vlog\n")
    write_documents(reviews(train=2, dev=0, test=0), tmp_path / "plain.jsonl")
    files = folder / "threads.jsonl", tmp_path / "plain.jsonl"
    sizes = as_json("mix", *files, "--splits", tmp_path / "splits.csv", "--genres", "plain.jsonl=vlog")
    assert [part["documents"] for part in sizes["parts"]] == [12, 1]


def test_experiments_print_both_tables_and_are_not_repeated(folder, tmp_path):
    data = folder / "others.jsonl", "--in-domain", folder / "threads.jsonl"
    arguments = "experiments", *data, "--output", tmp_path, *small(folder, 1)
    assert "Retrained without verb mentions" in invoke(*arguments).stdout
    again = invoke(*arguments, "--json")
    assert "Training" not in again.stderr
    rows = [row for row in json.loads(again.stdout)["results"] if row["metric"] == "Average"]
    assert [(row["experiment"], "without_verbs" in row) for row in rows] == [(name, name != "B") for name in "ABCDE"]


def test_the_starter_model_is_fetched_trained_and_offered_to_projects(folder, tmp_path, monkeypatch, server):
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path))
    monkeypatch.setitem(RESOURCES, "ontogum", replace(RESOURCES["ontogum"], address=server.mirror[1]))
    server.files["splits.md"] = b"## train\n"
    for document in reviews(train=2, dev=0, test=0):
        name = f"GUM_news_{document.id}"
        write_documents([Document(name, document.text, chains=document.chains)], tmp_path / "one.conllu")
        server.files[f"coref/ontogum/conllu/{name}.conllu"] = (tmp_path / "one.conllu").read_bytes()
        server.files["splits.md"] += f"* {name}\n".encode()
    assert "CC BY 4.0" in invoke("starter", *small(folder, 1)).stderr
    assert [model.name for model in models_on_offer(new_project(open_workspace(tmp_path)))] == ["Starter model"]
    assert not list(tmp_path.glob("starter-*"))


def test_choose_test_writes_a_split_that_passes_its_own_check(tmp_path):
    write_documents([replace(one, split="train") for one in corpus()], tmp_path / "in.jsonl")
    chosen = as_json("choose-test", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl")
    assert as_json("choose-test", tmp_path / "out.jsonl", "--check") == chosen
    assert (chosen["warnings"], chosen["coverage"]["hashtag"]) == ([], {"test": 5, "corpus": 5})


def test_align_leaves_a_doubtful_change_until_it_is_accepted_and_never_touches_its_input(tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    write_documents([marked("[a|The winner] is [a|Tom]. [a|He] lives in [l|Leeds].")], source)
    doubtful, sure = as_json("align", source)["changes"]
    assert (doubtful["made"], sure["made"]) == (False, True)
    invoke("align", source, "--accept", doubtful["id"], "--output", output)
    assert next(read_documents(output)).chains == marked("[a|The winner] is Tom. [a|He] lives in Leeds.").chains
    with pytest.raises(InputError, match="only way back"):
        invoke("align", source, "--output", source)
