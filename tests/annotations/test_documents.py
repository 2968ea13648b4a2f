"""Finding documents, and changing those found."""

import pytest
from sqlmodel import select

from annotations.backups import restore
from annotations.campaigns.aside import set_aside
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.checks import choose_checks
from annotations.campaigns.rounds import start_round
from annotations.campaigns.suggestions import score_documents
from annotations.documents import own_work
from annotations.documents.dossier import read_dossier
from annotations.documents.editing import set_domain, set_split
from annotations.documents.imports import list_corpora, rename_corpus
from annotations.documents.listing import Filters, column_values, describe_documents, filter_choices, find_documents
from annotations.documents.removing import remove_corpus, remove_documents
from annotations.documents.search import index_documents
from annotations.documents.splits import adopt_test_set, earlier_splits, move_documents
from annotations.documents.stored import stored_documents
from annotations.people import members, sign_in
from annotations.people.accounts import add_account, operator
from annotations.people.rights import Member
from annotations.projects import list_projects
from annotations.storage.tables.documents import DocumentRow, FieldRow, SearchTextRow
from core.errors import InputError, NotAllowedError
from core.formats.native import from_record
from tests.conftest import ROOT
from tests.projects import (
    add_documents,
    colleague,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    take,
    with_pairs,
)

PASSWORD = "a long enough one"
TEXTS = {
    "kettle": "The Kestrel’s lid isn&#39;t tight. It costs $20, 100% too much.",
    "cafe": "A CAFÉ kettle with a #BlueLid 🔋. Its base_plate is loose.",
    "fan": "With this fan I sleep. The lid of the box was torn.",
}


def names(member, sort="imported", **filters):
    return [document.name for document in describe_documents(member, find_documents(member, Filters(**filters), sort))]


def annotator(admin, name):
    token = members.accept_as_newcomer(admin.workspace, members.invite(admin, "annotator"), name, PASSWORD)
    return Member(sign_in.identify(admin.workspace, token, is_local=False), admin.project_id)


def test_a_search_finds_the_same_on_both_databases(workspace):
    admin = new_project(workspace, [{"id": name, "text": text} for name, text in TEXTS.items()])
    new_project(workspace, [{"id": "other", "text": "A lid."}], "Other")
    expected = {
        "lid": ["kettle", "fan"],
        "LID torn": ["fan"],
        "it": ["kettle", "cafe"],
        '"it"': ["kettle"],
        "“the lid”": ["fan"],
        '"lid the"': [],
        "kestrel's isn't": ["kettle"],
        "café": ["cafe"],
        "#blue": ["cafe"],
        "🔋": ["cafe"],
        "$20": ["kettle"],
        "%": ["kettle"],
        "_": [],
        "kettle": ["kettle", "cafe"],
        "fan OR lid": [],
        "\0 \ud83d": [],
        '" ': list(TEXTS),
    }
    assert {query: names(admin, query=query) for query in expected} == expected


def test_each_filter_and_sort(workspace):
    admin = new_project(
        workspace, [record | {"stars": n % 2, "domain": "lamp"} for n, record in enumerate(one_pair_documents(4))]
    )
    add_documents(
        admin, [with_pairs("a-fan", "A fan came. It hums.", ("A fan", "It", 1), split="test", stars=1)], "fans"
    )
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    label_next(ann, "yes"), label_next(ann, "yes"), label_next(ben, "yes"), label_next(ben, "no")
    spam = take(ann)["id"]
    with ann.writing("annotator") as session:
        set_aside(session, ann, spam, "spam")
    start_round(admin, "Pilot", ["ann"], 0, 2, document_ids=find_documents(admin, Filters("d3")))
    choices = filter_choices(admin)
    assert (list(choices.corpora.values()), choices.domains) == (["fans", "test"], ["general", "lamp"])
    assert (choices.annotators, choices.columns, column_values(admin, "stars")) == (
        ["ann", "ben"],
        ["stars"],
        {"1": 3, "0": 2},
    )
    assert names(admin, corpus=next(iter(choices.corpora))) == names(admin, domain="general", split="test") == ["a-fan"]
    assert (names(admin, state="held-back"), names(admin, state="unlabelled")) == (["d1"], ["d2", "d3"])
    assert names(admin, state="queued") == ["d2", "d3"]
    assert names(admin, annotator="ann") == ["d0", "d1"]
    assert (names(admin, flag="any"), names(admin, flag="spam"), names(admin, flag="unclear")) == (["d2"], ["d2"], [])
    assert names(admin, round=1) == ["d3"]
    assert names(admin, column="stars", value="1", domain="lamp") == ["d1", "d3"]
    assert (names(admin, "id")[0], names(admin, "newest")[:2], names(admin, "disagreement")[0]) == (
        "a-fan",
        ["a-fan", "d3"],
        "d1",
    )
    score_documents(admin, find_documents(admin, Filters("d3")))
    assert finish_jobs(admin, "score").state == "done"
    assert names(admin, "doubt")[0] == "d3"

    dossier = read_dossier(admin, "d1")
    assert [(event.who, event.what) for event in dossier.history] == [
        ("ben", "Labelled part of it"),
        ("ann", "Labelled part of it"),
        ("", "Imported in test"),
    ]
    assert [state.label for state in dossier.gold.pairs.values()] == [None]
    assert read_dossier(admin, "nowhere") is None


def test_an_annotator_sees_only_their_own_documents_and_labels(workspace):
    admin = new_project(
        workspace, [*one_pair_documents(3), with_pairs("check", "A fan came. It hums.", ("A fan", "It", 1))]
    )
    change_campaign(admin, check_every=2)
    choose_checks(admin, find_documents(admin, Filters("check")))
    add_account(admin.person, "root", PASSWORD, admin=True)
    ann, ben = annotator(admin, "ann"), annotator(admin, "ben")
    label_next(ann, "yes"), label_next(ann, "no"), label_next(ben, "no"), take(ann)
    listed = own_work.describe_own_documents(ann, own_work.find_own_documents(ann))
    assert [(document.name, document.progress) for document in listed] == [("check", "finished"), ("d0", "finished")]
    assert own_work.find_own_documents(ben, "fan") == own_work.describe_own_documents(ben, [listed[0].id]) == []
    assert own_work.own_document(ben, "check") is None
    check = own_work.own_document(ann, "check")
    assert (check.document.pairs, [said.answer for said in check.labelling.answers.values()]) == ((), ["no"])
    for forbidden in (
        lambda: names(ann),
        lambda: read_dossier(ann, "d0"),
        lambda: filter_choices(ann),
        lambda: set_domain(ann, [], "x"),
    ):
        with pytest.raises(NotAllowedError):
            forbidden()


def test_a_new_split_takes_the_conversation_along_and_a_new_domain_reaches_the_export(workspace):
    records = [{"id": f"t{n}", "text": f"Post {n}.", "conversation": f"c{n // 2}", "split": "train"} for n in range(3)]
    admin, other = new_project(workspace, records), new_project(workspace, records, "Other")
    first, foreign = find_documents(admin, Filters("t0")), find_documents(other, Filters())
    assert (set_split(admin, first + foreign, "test"), set_domain(admin, first + foreign, " news ")) == (2, 1)
    assert (names(admin, split="test"), names(admin, domain="news"), names(other, split="test")) == (
        ["t0", "t1"],
        ["t0"],
        [],
    )
    with admin.reading("admin") as session:
        assert [item.imported.domain for item in stored_documents(session, admin.project_id)] == ["news", None, None]


def test_an_import_is_renamed_or_removed_and_its_number_is_not_used_again(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    add_documents(admin, [{"id": "gone", "text": "A zeppelin.", "colour": "mauve"}], "second")
    second = list_corpora(admin)[0].id
    rename_corpus(admin, second, "Airships")
    assert [corpus.name for corpus in list_corpora(admin)] == ["Airships", "test"]
    with pytest.raises(InputError, match="no longer in this project"):
        remove_corpus(new_project(workspace, name="Other"), second)
    assert (remove_corpus(admin, second), remove_documents(admin, find_documents(admin, Filters("d0")))) == (1, 1)
    assert (names(admin), filter_choices(admin).columns) == (["d1"], [])
    if workspace.is_sqlite:
        assert not any(b"zeppelin" in file.read_bytes() for file in workspace.home.glob("corefdesk.db*"))
    add_documents(admin, [{"id": "new", "text": "New."}], "third")
    assert list_corpora(admin)[0].id > second


def test_an_upgraded_workspace_is_searched_as_a_new_one(workspace):
    restore(workspace, ROOT / "tests" / "released" / "format-1" / "backup.zip")
    admin = Member(person := operator(workspace), list_projects(person)[0].id)

    def stored(session):
        return [sorted(map(tuple, session.connection().execute(select(table)))) for table in (SearchTextRow, FieldRow)]

    with admin.writing("admin") as session:
        migrated = stored(session)
        for row in session.exec(select(DocumentRow)).all():
            index_documents(session, row.corpus_id, {row.id: from_record(row.record)})
        assert all(migrated) and migrated == stored(session)


def test_the_splits_before_a_proposed_test_set_can_be_restored_later(workspace):
    admin = new_project(workspace, [{"id": name, "text": f"{name}.", "split": "dev"} for name in "abc"])
    adopt_test_set(admin, {"a": "test", "b": "test"})
    adopt_test_set(admin, {"a": "train", "c": "test"})
    set_split(admin, find_documents(admin, Filters('"b"')), "train")
    assert (earlier_splits(admin, ["test"]), earlier_splits(admin, ["other"])) == ({"a": "dev", "c": "dev"}, {})
    move_documents(admin, earlier_splits(admin, ["test"]))
    assert (names(admin, split="dev"), earlier_splits(admin, ["test"])) == (["a", "c"], {})
