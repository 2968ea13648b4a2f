import gzip
from pathlib import Path

import pytest
from sqlalchemy import text

from annotations import knowledge, surveys
from annotations.analysis.results import results_of
from annotations.campaigns.adaptations import list_attempts
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.progress import project_progress
from annotations.documents import exports, imports, releases
from annotations.erasing import erase_documents, erase_person
from annotations.labelling import adjudication
from annotations.people import members
from annotations.people.accounts import add_account, list_accounts
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.runs import resolve_requests
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training, stream_gold
from annotations.storage.tables.projects import ProjectRow
from core.errors import InputError, NotAllowedError
from core.formats.io.options import ReadOptions
from core.models.pairs.config import PairConfig
from tests.annotations.derived import assert_summaries_are_true
from tests.projects import (
    add_documents,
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

SECRET = "Zq7 sold me a lamp"


def holders(workspace, words):
    """The files of the artefacts and of the database's tables in which the words can be read."""
    files = [path for path in workspace.home.rglob("*") if path.is_file()]
    if not workspace.is_sqlite:
        with workspace.reading() as session:
            session.exec(text("CHECKPOINT"))
            place = text("SELECT current_setting('data_directory') || '/' || pg_relation_filepath(:name)")
            files += [Path(session.scalar(place, {"name": name})) for name in ProjectRow.metadata.tables]
    read = {path: path.read_bytes() for path in files}
    return [
        path
        for path, raw in read.items()
        if words.encode() in (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw)
    ]


def test_no_file_holds_a_deleted_documents_text_and_the_rest_still_works(workspace):
    admin = new_project(workspace)
    records = [
        with_pairs("Qx9 held", f"{SECRET}. It is noisy.", ("a lamp", "It", 1), split="test"),
        with_pairs("mined", f"{SECRET} today. It is ugly.", ("a lamp", "It")),
        with_pairs("kept", "A fan came. It is quiet.", ("A fan", "It", 1), split="test"),
    ]
    bad_row = {"id": "bad", "text": "Hi", "turns": SECRET}
    imports.start_import(
        admin, [upload_of("Qx9_held.jsonl", [*records, bad_row])], ReadOptions(skip_bad_rows=True), None, True
    )
    assert SECRET in finish_jobs(admin, "import").message
    label_next(admin, "unsure", note=SECRET)
    start_training(admin, ["general"], [PairConfig(variant="rules")])
    imports.start_run_import(admin, [upload_of("theirs.jsonl", records)], "Theirs")
    knowledge.start_mining(admin)
    surveys.start_on_documents(admin, None, None)
    resolve_requests.start_resolving(admin, records[:1], None)
    with pytest.raises(InputError, match="job under way"):
        erase_documents(admin, ["mined"])
    finish_jobs(admin, "train")
    releases.create_release(admin, "First", "")
    imports.stage(admin, [upload_of("left behind.jsonl", records)])
    exports.prepare_download(admin, "native", exports.Contents())
    assert {"snapshots", "runs", "sources", "opinions", "exports", "uploads"} <= {
        part for path in holders(workspace, SECRET) for part in path.parts
    }
    assert len(results_of(admin, list_runs(admin), "test", True)[0].documents) == 2

    with pytest.raises(InputError, match="no document 'other'"):
        erase_documents(admin, ["mined", "other"])
    assert erase_documents(admin, ["Qx9 held", "mined"]) == 2
    assert holders(workspace, SECRET) == holders(workspace, "Qx9") == holders(workspace, "zq7") == []
    assert len([path for path in holders(workspace, "A fan came") if path.suffix == ".gz"]) == 2
    assert (project_progress(admin).documents, [d.id for d in stream_gold(admin)]) == (1, ["kept"])
    assert len(results_of(admin, list_runs(admin), "test", True)[0].documents) == 1
    assert_summaries_are_true(admin)


def test_a_deleted_document_leaves_nothing_in_suggestions_or_in_a_model_adapted_to_it(workspace):
    texts = [f"{SECRET if n < 3 else 'Ann sold me a lamp'} on day {n}. It hums." for n in range(6)]
    names = [f"{'Qx9' if n < 3 else 'kept'} {n}" for n in range(6)]
    admin = new_project(workspace, assisted=True)
    change_campaign(admin, overlap=0, blind_share=0)
    add_documents(admin, [{"id": n, "text": text, "split": "train"} for n, text in zip(names, texts, strict=True)])
    finish_jobs(admin, "suggest")
    task = take(admin, mode="document")
    for _ in range(5):
        accepted = chains_for(task, *(chain["mentions"] for chain in task["suggestions"]["chains"]))
        task = send(admin, accepted, want="now", mode="document")["task"]
    assert "Version 1 now suggests" in finish_jobs(admin, "adapt").message

    erase_documents(admin, names[:3])
    assert holders(workspace, SECRET) == holders(workspace, "Qx9") == holders(workspace, "zq7") == []
    assert [attempt.is_in_use for attempt in list_attempts(admin)] == [True]


def test_a_deleted_persons_name_and_notes_are_gone_and_their_documents_return_to_the_queue(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    leaver, ann = colleague(admin, "Zq7 Leaver"), colleague(admin, "ann")
    label_next(leaver, "no", note=SECRET), label_next(ann, "yes"), label_next(ann, "unsure")
    adjudication.decide_pair(leaver, case := adjudication.cases(admin)[1], *case.gold.pairs, 1, SECRET)
    imports.start_import(
        admin, [upload_of("Zq7_Leaver labels.jsonl", one_pair_documents(2))], ReadOptions(), None, True
    )
    finish_jobs(admin, "import")
    releases.create_release(admin, "With zq7 leaver", "Labelled by Zq7 Leaver.")
    start_training(leaver, ["general"], [PairConfig(variant="rules")])
    finish_jobs(admin, "train")
    exports.prepare_download(admin, "native", exports.Contents(judgements=True))
    assert_summaries_are_true(admin)
    assert take(admin)["name"] == "d1"

    erase_person(admin.person, "zq7 leaver")
    assert holders(workspace, "Zq7") == holders(workspace, "zq7 leaver") == []
    assert [(d.id, d.pairs[0].label) for d in stream_gold(admin)] == [("d0", 1)]
    assert label_next(admin, "yes") and take(admin)["name"] == "d0"
    assert len(list_runs(admin)) == 1
    assert_summaries_are_true(admin)


def test_only_admins_delete_and_the_last_one_stays(command, tmp_path, monkeypatch):
    admin = new_project(workspace := open_workspace(tmp_path), one_pair_documents(2))
    add_account(admin.person, "owner", "a long password", admin=True)
    judge, lead = (
        Member(identify(workspace, members.accept_as_newcomer(workspace, token, name, "a long password"), False), 1)
        for name, token in (("judge", members.invite(admin, "adjudicator")), ("lead", members.invite(admin, "admin")))
    )
    with pytest.raises(NotAllowedError):
        erase_documents(judge, ["d0"])
    with pytest.raises(NotAllowedError):
        erase_person(lead.person, "judge")
    for name, message in (("owner", "only admin"), ("admin", "yourself"), ("nobody", "Nobody is named")):
        with pytest.raises(InputError, match=message):
            erase_person(admin.person, name)

    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path))
    assert "--yes" in command.error("delete", "documents", "d0")
    assert "What stays" in command.ok("delete", "documents", "d0", "--yes").stderr
    command.ok("delete", "person", "judge", "--yes")
    assert project_progress(admin).documents == 1
    assert [account.name for account in list_accounts(admin.person)] == ["admin", "lead", "owner"]
    with pytest.raises(NotAllowedError):
        take(judge)
