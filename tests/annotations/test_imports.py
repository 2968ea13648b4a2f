import csv
import errno
import io
import json

import pytest

from annotations.campaigns.progress import project_progress
from annotations.documents.differences import apply_offer, list_offers
from annotations.documents.exports import Contents, export_project, prepare_download, scratch_folder
from annotations.documents.imports import list_corpora, preview_upload, start_import
from annotations.documents.listing import Filters, find_documents
from annotations.erasing import erase_documents
from annotations.labelling import adjudication
from annotations.runs.training_requests import stream_gold
from annotations.storage.workspace import StorageError
from annotations.worker.importing import import_files
from core.errors import CancelledError, InputError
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
    open_workspace,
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
    assert (progress.documents, progress.for_labelling, progress.domains) == (2, 2, ["kettle"])
    assert not list((workspace.home / "artefacts").glob("*/uploads/*"))


def test_a_bad_row_stops_the_import_unless_it_may_be_skipped(workspace):
    admin, records = (
        new_project(workspace),
        [*one_pair_documents(2), {"text": "Hi", "chains": [{"mentions": [[0, 9]]}]}],
    )
    stopped = run_import(admin, "mine.jsonl", records)
    assert (stopped.state, project_progress(admin).documents) == ("failed", 0)
    assert stopped.message.startswith("mine.jsonl, line 3")
    assert "Skipped 1 bad row." in run_import(admin, "mine.jsonl", records, skip_bad_rows=True).message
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


def test_known_documents_that_differ_are_shown_and_change_only_when_applied(workspace, tmp_path):
    admin = new_project(workspace)
    run_import(admin, "a.csv", "id,text,stars\n1,A fan came. It hums.,4\n2,A lamp came. It glows.,5\n3,Fine.,3\n")
    later = [
        {"id": "1", "text": "A fan came. It hums.", "chains": [{"mentions": [[0, 5], [12, 14]]}], "split": "test"},
        {"id": "2", "text": "A lamp came. It glows.", "domain": "lamp", "stars": "2"},
        {"id": "3", "text": "Fine."},
    ]
    job = run_import(admin, "b.jsonl", later)
    assert job.message.startswith(
        "The file differs from the project on 2 known documents: labels, split, domain, column"
    )
    (offer,) = list_offers(admin)
    assert {("1", "labels", "No labels", "A fan · It"), ("2", "column stars", "5", "2")} <= set(offer.examples)
    assert not list(stream_gold(admin))

    apply_offer(admin, offer.job_id)
    with pytest.raises(InputError, match="already been applied"):
        apply_offer(admin, offer.job_id)
    assert finish_jobs(admin, "import").message == "Updated 2 documents."
    fan, lamp, fine = exported(admin, tmp_path / "all.jsonl", unlabelled=True)
    assert (fan.split, fan.extra, fan.chains[0].mentions) == ("test", {"stars": "4"}, ((0, 5), (12, 14)))
    assert (lamp.domain, lamp.extra, fine.extra) == ("lamp", {"stars": "2"}, {"stars": "3"})
    assert [pair.label for pair in next(stream_gold(admin)).pairs] == [1]
    assert len(find_documents(admin, Filters(column="stars", value="2", domain="lamp"))) == 1
    assert "already had 3 documents" in run_import(admin, "b.jsonl", later).message
    assert (list_offers(admin), list((workspace.home / "artefacts").glob("*/uploads/*"))) == ([], [])


def test_a_projects_own_export_differs_in_nothing(workspace, tmp_path):
    admin = new_project(workspace, one_pair_documents(2))
    label_next(colleague(admin, "ann"), "yes")
    send(admin, chains_for(take(admin), [[0, 6], [16, 18]]))
    for judgements in (False, True):
        export_project(admin, tmp_path / "out.jsonl", None, Contents(judgements, unlabelled=True))
        message = run_import(admin, "out.jsonl", (tmp_path / "out.jsonl").read_bytes()).message
        assert message.startswith("The project already had 2 documents")


def test_each_file_is_read_with_its_own_columns(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    files = [
        upload_of("a.csv", "id,text,title\n1,Body one.,Title one\n"),
        upload_of("b.csv", "id,text,verdict\n1,Body two.,Verdict two\n"),
    ]
    start_import(admin, files, ReadOptions(), None, True, [{"text": "title"}, {"text": "verdict"}])
    assert finish_jobs(admin, "import").state == "done"
    assert [d.text for d in exported(admin, tmp_path / "out.jsonl", unlabelled=True)] == ["Title one", "Verdict two"]


def test_a_file_imported_as_typed_is_still_known_once_decoded(tmp_path):
    admin, table = new_project(open_workspace(tmp_path)), "text\nIt isn&#39;t bad.<br />It hums.\n"
    run_import(admin, "a.csv", table)
    assert run_import(admin, "a.csv", table, decode_markup=True).message.startswith(
        "The project already had 1 document"
    )


def test_no_empty_file_is_offered(tmp_path):
    admin = new_project(open_workspace(tmp_path), one_pair_documents(1))
    with pytest.raises(InputError, match="None of these documents has labels yet"):
        prepare_download(admin, "native", Contents())
    assert prepare_download(admin, "native", Contents(unlabelled=True)).name == "labels.jsonl"


def test_an_upload_that_fills_the_disk_is_removed_at_once(tmp_path):
    class Endless(io.BytesIO):
        name = "big.csv"

        def read(self, size=-1):
            if not (content := super().read(size)):
                raise OSError(errno.ENOSPC, "No space left on device")
            return content

    admin = new_project(open_workspace(tmp_path))
    for upload in (
        lambda file: start_import(admin, [file], ReadOptions(), None, True),
        lambda file: preview_upload(admin, file, ReadOptions()),
    ):
        with pytest.raises(StorageError, match="no room for this file"):
            upload(Endless(b"text\nA fan."))
        assert not list(tmp_path.rglob("big.csv"))


@pytest.mark.parametrize("moment", [0.5, 1])
def test_a_deletion_during_a_commands_import_ends_it_with_a_reason(workspace, tmp_path, moment):
    admin, path = new_project(workspace, [{"id": "old", "text": "Old."}]), tmp_path / "many.jsonl"
    path.write_text("\n".join(map(json.dumps, one_pair_documents(40))))

    def delete_meanwhile(_step, fraction):
        if fraction == moment:
            erase_documents(admin, ["old"])

    with pytest.raises(InputError, match="Someone deleted data from the project meanwhile"):
        import_files(admin, [path], ReadOptions(), "many", True, delete_meanwhile)
    assert project_progress(admin).documents == 0


def test_what_a_killed_export_left_goes_with_a_deletion(tmp_path):
    admin = new_project(open_workspace(tmp_path), one_pair_documents(2))
    export_project(admin, path := scratch_folder(admin) / "labels.jsonl", None, Contents(unlabelled=True))
    erase_documents(admin, ["d0"])
    assert not path.exists()
