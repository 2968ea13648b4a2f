import csv
import json

import pytest

from annotations.campaigns.progress import project_progress
from annotations.documents.exports import Contents, export_project
from annotations.documents.imports import list_corpora, start_import
from annotations.labelling import adjudication
from annotations.runs.training_requests import stream_gold
from annotations.worker.importing import import_files
from core.errors import CancelledError
from core.formats.io.options import ReadOptions
from core.formats.reading import read_documents
from tests.projects import (
    answer_to,
    chains_for,
    colleague,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    send,
    take,
    upload_of,
    with_pairs,
)


def run_import(admin, name, content, splits=None, for_labelling=True, **options):
    start_import(admin, [upload_of(name, content)], ReadOptions(**options), splits, for_labelling)
    return finish_jobs(admin, "import")


def exported(admin, path, **contents):
    export_project(admin, path, None, Contents(**contents))
    return list(read_documents(path))


def test_a_table_is_parsed_and_proposed_and_a_second_import_adds_nothing(workspace):
    admin, table = new_project(workspace), "Stars;Review\r\n5;I got a Kestrel. Its lid rattles.\r\n1;Great!\r\n"
    assert run_import(admin, "a.csv", table, domain="kettle").message.startswith("Imported 2 documents")
    task = take(admin)
    assert ((6, 15), (17, 20)) in [(pair["mention"], pair["anaphor"]) for pair in task["pairs"]]
    assert "already had 2 documents just as the file has" in run_import(admin, "copy.csv", table).message
    progress = project_progress(admin)
    assert (progress.documents, progress.for_labelling, progress.domains) == (2, 1, ["kettle"])
    assert not list((workspace.home / "artefacts").glob("*/uploads/*"))


def test_a_bad_row_stops_the_import_unless_it_may_be_skipped(workspace):
    admin, records = (
        new_project(workspace),
        [*one_pair_documents(2), {"text": "Hi", "chains": [{"mentions": [[0, 9]]}]}],
    )
    stopped = run_import(admin, "mine.jsonl", records)
    assert (stopped.state, project_progress(admin).documents) == ("failed", 0)
    assert stopped.message.startswith("mine.jsonl, line 3")
    assert "Skipped 1 bad rows" in run_import(admin, "mine.jsonl", records, skip_bad_rows=True).message
    (corpus,) = list_corpora(admin)
    assert (corpus.documents, corpus.notes[0][:26]) == (2, "Skipped mine.jsonl, line 3")


def test_a_known_id_with_another_text_is_an_error(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    assert (
        "already has the id 'd0', with another text"
        in run_import(admin, "b.jsonl", [{"id": "d0", "text": "No"}]).message
    )


def test_no_part_of_a_corpus_shows_before_its_import_has_ended(workspace, tmp_path):
    admin, path, seen = new_project(workspace), tmp_path / "many.jsonl", []
    path.write_text("\n".join(map(json.dumps, one_pair_documents(50))))

    def watch_then_stop(_step, fraction):
        seen.append((project_progress(admin).documents, take(admin), list_corpora(admin)))
        if fraction == 1:
            raise CancelledError

    with pytest.raises(CancelledError):
        import_files(admin, [path], ReadOptions(), "many", True, watch_then_stop)
    assert all(state == (0, None, []) for state in seen)
    assert import_files(admin, [path], ReadOptions(), "many", True, lambda *_: None).added == 50


def test_splits_come_from_the_side_table_and_repeats_follow_them(workspace):
    admin = new_project(workspace)
    records = [with_pairs(name, "A fan came. It hums.", ("A fan", "It", 1)) for name in ("given", "repeat")]
    run_import(admin, "a.jsonl", records[1:])
    assert next(stream_gold(admin)).split == "train"
    job = run_import(admin, "b.jsonl", records[:1], upload_of("splits.csv", "id,split\ngiven,test"))
    assert "repeat a text already in the project, all kept: 1" in job.message
    assert [document.split for document in stream_gold(admin)] == ["test", "test"]


def test_documents_for_knowledge_only_are_not_queued(workspace):
    admin = new_project(workspace)
    run_import(admin, "a.jsonl", one_pair_documents(1), for_labelling=False)
    assert (project_progress(admin).documents, take(admin)) == (1, None)


def test_a_corpus_leaves_as_it_came_and_its_chains_give_pair_labels(workspace, tmp_path):
    record = {
        "id": "7",
        "text": "=🔋 A fan came.\r\nIt hums.",
        "split": "dev",
        "stars": 4,
        "chains": [{"mentions": [[3, 8], [16, 18]]}],
    }
    admin = new_project(workspace, [record])
    export_project(admin, tmp_path / "out.jsonl", None, Contents())
    assert json.loads((tmp_path / "out.jsonl").read_text()).items() >= record.items()
    (document,) = exported(admin, tmp_path / "out.csv")
    assert (document.text, [(pair.anaphor.of(document.text), pair.label) for pair in document.pairs]) == (
        record["text"],
        [("It", 1)],
    )
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["text"].startswith("'=")


def test_a_campaign_survives_export_and_import(workspace, tmp_path):
    admin = new_project(workspace, one_pair_documents(3))
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    label_next(ann, "yes", note="Plain."), label_next(ann, "yes"), label_next(ben, "no")
    send(ben, chains_for(take(ben), [[0, 6], [16, 18]]))
    disputed = adjudication.cases(admin)[0]
    adjudication.decide_pair(admin, disputed, disputed.gold.open_pairs[0], 0, "It is the post.")
    first = exported(admin, tmp_path / "first.jsonl", judgements=True, unlabelled=True)
    assert [pair.label for document in first for pair in document.pairs] == [0, 1, None]
    assert not any(document.judgements for document in exported(admin, tmp_path / "gold.jsonl"))

    copy = new_project(workspace, first, "Copy")
    assert exported(copy, tmp_path / "second.jsonl", judgements=True, unlabelled=True) == first
    assert take(colleague(copy, "ann"))["name"] == "d2"
    second = send(colleague(copy, "ann"), want="previous")["task"]
    send(colleague(copy, "ann"), answer_to(second, 0, "no"))
    assert [case.needs_decision for case in adjudication.cases(copy)] == [False, True]
