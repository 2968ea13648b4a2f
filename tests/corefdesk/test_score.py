import json

import pytest


def conll(path, marks, name="d"):
    rows = "".join(f"{number}\t_\t{mark}\n" for number, mark in enumerate(marks))
    path.write_text(f"#begin document {name}\n{rows}#end document\n")
    return path


def test_singletons_are_kept_unless_dropped(command, tmp_path):
    key = conll(tmp_path / "key.conll", ["(1)", "(2)", "(1)"])
    response = tmp_path / "response.jsonlines"
    response.write_text(
        json.dumps({"doc_key": "d_0", "sentences": [["lamp", "cord", "it"]], "clusters": [[[0, 0], [2, 2]]]})
    )
    kept = command.json("score", key, response)
    assert [kept[name]["f1"] for name in ("muc", "bcub", "ceafe", "pairs")] == pytest.approx([1, 0.8, 2 / 3, None])
    assert kept["lea"] == pytest.approx({"recall": 2 / 3, "precision": 1, "f1": 0.8})
    assert command.json("score", key, response, "--singletons", "drop")["conll"] == 1


def test_a_repeated_mention_warns_and_files_without_ids_match(command, tmp_path):
    key, response = (
        conll(tmp_path / "key.conll", ["(1)", "(1)"], ""),
        conll(tmp_path / "ours.conll", ["(1)(1)", "(1)"], ""),
    )
    result = command.ok("score", key, response)
    assert "listed twice" in result.stderr
    assert result.stdout.split()[-2:] == ["CoNLL", "1.000"]


def test_documents_that_do_not_match_are_named(command, tmp_path):
    key, response = conll(tmp_path / "key.conll", ["(1)", "(1)"]), conll(tmp_path / "response.conll", ["(1)"])
    assert "d has 2 tokens in the key and 1 in the response" in command.error("score", key, response)
