import json

import pytest

KETTLE = {
    "id": "r1",
    "text": "I got a Kestrel. Its lid rattles.",
    "split": "test",
    "stars": {"given": 2},
    "chains": [{"kind": "object", "mentions": [[6, 15], [17, 20]]}],
    "pairs": [{"mention": [6, 15], "anaphor": [17, 20], "label": 1}],
}


@pytest.fixture
def kettle(tmp_path):
    path = tmp_path / "kettle.jsonl"
    path.write_text(json.dumps(KETTLE))
    return path


def test_convert_keeps_a_native_document_whole(command, kettle, tmp_path):
    result = command.ok("convert", kettle, "--output", tmp_path / "new" / "out.jsonl")
    assert json.loads((tmp_path / "new" / "out.jsonl").read_text()) == KETTLE | {"format_version": 1}
    assert (result.stdout, "Left out" in result.stderr) == ("", False)


def test_convert_says_what_it_left_out_and_stats_counts_the_same(command, kettle, tmp_path):
    assert "Pairs: 1 (r1)" in command.ok("convert", kettle, "--to", "conll2012", "--output", tmp_path / "out").stderr
    for counts in (command.json("stats", kettle), command.json("stats", tmp_path / "out")):
        assert [counts[name] for name in ("documents", "tokens", "chains", "mentions")] == [1, 9, 1, 2]
    assert "split test" in command.ok("stats", kettle).stdout


def test_a_bad_row_writes_nothing_unless_it_is_skipped(command, tmp_path):
    table, output = tmp_path / "r.csv", tmp_path / "out.jsonl"
    table.write_text("n,said,shop\n1,Good,north\n2,Bad,south,extra\n")
    flags = ("--text-column", "said", "--id-column", "n", "--column", "domain=shop", "--output", output)
    assert "r.csv, line 3" in command.error("convert", table, *flags)
    assert not output.exists()
    assert "Skipped r.csv, line 3" in command.ok("convert", table, *flags, "--skip-bad-rows").stderr
    assert json.loads(output.read_text()) == {"id": "1", "text": "Good", "domain": "north", "format_version": 1}


def test_a_missing_file_is_named(command, tmp_path):
    assert "nowhere.csv" in command.error("stats", tmp_path / "nowhere.csv")


def test_convert_decodes_markup_unless_told_to_keep_it(command, tmp_path):
    (tmp_path / "a.csv").write_text("text\nTea &amp; toast<br />Cold\n")
    command.ok("convert", tmp_path / "a.csv", "--output", tmp_path / "decoded.jsonl")
    command.ok("convert", tmp_path / "a.csv", "--output", tmp_path / "typed.jsonl", "--keep-markup")
    decoded, typed = (json.loads((tmp_path / f"{name}.jsonl").read_text()) for name in ("decoded", "typed"))
    assert (decoded["text"], typed["text"], decoded["id"]) == (
        "Tea & toast\nCold",
        "Tea &amp; toast<br />Cold",
        typed["id"],
    )


def test_a_response_gets_the_keys_tokens_and_true_heads_and_is_scored_by_them(command, tmp_path):
    key, response, written = tmp_path / "key.conll", tmp_path / "response.jsonl", tmp_path / "response.conllu"
    words = ["A (0", "red -", "kettle 0)", ". -", "It (0)", "s -", "lid -"]
    key.write_text("\n".join(["#begin document (r1); part 000", *words, "#end document"]))
    response.write_text(json.dumps({"id": "r1", "text": "A red kettle. Its lid", "chains": [[[2, 12], [14, 16]]]}))
    command.ok("convert", response, "--tokens-from", key, "--output", written)
    rows = [line.split("\t") for line in written.read_text().splitlines() if line[:1].isdigit()]
    assert ([row[1] for row in rows], rows[1][9]) == ([word.split()[0] for word in words], "Entity=(e1--2")
    assert command.json("score", key, written, "--match", "head")["conll"] == 1
