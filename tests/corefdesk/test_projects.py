"""`corefdesk import` on known documents, and `export` of a release."""

from annotations.documents.releases import create_release
from tests.projects import new_project, open_workspace, with_pairs


def test_an_import_names_its_differences_and_a_release_keeps_the_old_gold(command, tmp_path, monkeypatch):
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path / "home"))
    fan = with_pairs("fan", "A fan came. It hums.", ("A fan", "It", 1), domain="fan", split="dev")
    create_release(new_project(open_workspace(tmp_path / "home"), [fan]), "1.0")
    (table := tmp_path / "later.csv").write_text("id,text,domain\nfan,A fan came. It hums.,cooling\n")
    assert command.json("import", table)["different"] == 1
    assert command.json("import", table, "--update")["updated"] == 1

    command.ok("export", "--output", tmp_path / "today.jsonl")
    command.ok("export", "--release", "1.0", "--output", tmp_path / "1.0.zip")
    today, released = (command.json("stats", tmp_path / name) for name in ("today.jsonl", "1.0.zip"))
    assert (list(today["domains"]), released["domain_splits"]["fan"]["dev"]["positive_pairs"]) == (["cooling"], 1)
    assert "It has '1.0'" in command.error("export", "--release", "2", "--output", tmp_path / "2.zip")
