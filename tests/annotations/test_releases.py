import json
import zipfile

import pytest

from annotations.campaigns.campaign import change_campaign
from annotations.documents.data_card import data_card, prepare_release
from annotations.documents.editing import set_split
from annotations.documents.exports import download_path
from annotations.documents.listing import Filters, find_documents
from annotations.documents.release_changes import changed_names, changes_between
from annotations.documents.releases import (
    create_release,
    delete_release,
    list_releases,
    release_documents,
    release_make,
)
from annotations.erasing import erase_documents, erase_person
from core.corpora.counts import corpus_tables, count_corpus
from core.errors import InputError
from core.formats.reading import read_documents
from tests.projects import add_documents, colleague, label_next, new_project, one_pair_documents, with_pairs

FAN = with_pairs(
    "fan",
    "A fan came. Its cord is short. It hums.",
    ("A fan", "Its", 1),
    ("Its cord", "It hums", 0),
    domain="fan",
    split="test",
    chains=[{"kind": "object", "mentions": [[0, 5], [12, 15]]}, {"kind": "attribute", "mentions": [[12, 20]]}],
)


@pytest.fixture
def admin(workspace):
    admin = new_project(workspace, [record | {"split": "train", "domain": "lamp"} for record in one_pair_documents(3)])
    add_documents(admin, [FAN], "fans | *2020*")
    label_next(colleague(admin, "annabel"), "yes"), label_next(colleague(admin, "annabel"), "no")
    return admin


def test_a_release_stays_as_it_was_and_the_next_lists_what_changed(admin):
    first = create_release(admin, "1.0")
    frozen = list(release_documents(admin, first))
    ben = colleague(admin, "ben")
    label_next(ben, "yes"), label_next(ben, "yes"), label_next(ben, "yes")
    set_split(admin, find_documents(admin, Filters("fan")), "dev")
    second = create_release(admin, "1.1")
    assert list(release_documents(admin, first)) == frozen
    compared = changes_between(admin, first, second)
    named = changed_names(admin, compared.changes)
    assert [(named[key], kind, parts) for key, kind, parts in compared.changes] == [
        ("fan", "Changed", ("split, from test to dev",)),
        ("d1", "Dropped", ()),
        ("d2", "Added", ()),
    ]
    assert compared.unchanged == 1
    with pytest.raises(InputError, match="already a release named"):
        create_release(admin, " 1.1 ")
    delete_release(admin, second)
    assert create_release(admin, "1.1") > second


def test_the_data_card_has_the_papers_tables_and_the_download_gives_the_same_counts(admin):
    change_campaign(admin, review_guidelines="Mark *every* pronoun.")
    label_next(colleague(admin, "ben"), "yes")
    release = create_release(admin, "1.0", "CC-BY <b>4.0</b>")
    change_campaign(admin, review_guidelines="Later words.")
    card = data_card(admin, release)
    for line in (
        "| Domain | Documents | Entities | Train positive | Train negative | Test positive | Test negative |",
        "| fan | 1 | 2 | 0 | 0 | 1 | 1 |",
        "| lamp | 2 | 1 | 1 | 1 | 0 | 0 |",
        "| Split: test | 1 | 12 | 2 | 3 |",
        r"| fans \| \*2020\* | 1 | 33% |",
        "| Labelled here, without a model's help | 2 | 67% |",
        "| Imported with labels | 1 | 33% |",
        r"CC-BY \<b\>4.0\</b\>",
        "> Mark *every* pronoun.",
    ):
        assert line in card.splitlines()
    assert "1 pair" in card and "annabel" not in card
    path = download_path(admin, prepare_release(admin, release, "native").token)
    with zipfile.ZipFile(path) as archive:
        assert (archive.namelist(), archive.read("README.md").decode()) == (
            ["README.md", "train.jsonl", "test.jsonl"],
            card,
        )
    assert corpus_tables(count_corpus(read_documents(path))) == corpus_tables(release_make(admin, release).counts)


def test_a_release_loses_a_deleted_document_and_keeps_no_name(admin):
    release = create_release(admin, "1.0")
    erase_documents(admin, ["fan"])
    erase_person(admin.person, "annabel")
    assert [(r.documents, r.deleted) for r in list_releases(admin)] == [(2, 1)]
    assert [document.id for document in release_documents(admin, release)] == ["d0", "d1"]
    assert "| All | 2 | 1 | 1 | 1 |" in data_card(admin, release)
    assert "annabel" not in json.dumps(release_make(admin, release).facts)
    erase_documents(admin, ["d0", "d1"])
    with pytest.raises(InputError, match="has been deleted"):
        prepare_release(admin, release, "native")


def test_without_gold_there_is_no_release(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    with pytest.raises(InputError, match="nothing to release"):
        create_release(admin, "1.0")
    assert list_releases(admin) == []
