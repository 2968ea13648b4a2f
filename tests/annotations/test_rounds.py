import time

import pytest

from annotations.campaigns import aside, assigning, rounds
from annotations.campaigns.campaign import change_campaign, read_campaign
from annotations.campaigns.checks import choose_checks, possible_checks
from annotations.campaigns.guidelines import as_html, guideline_versions
from annotations.campaigns.progress import own_place, project_progress
from annotations.labelling import tasks
from annotations.people import members
from annotations.people.accounts import UNNAMED, add_account, operator
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.projects import create_project
from core.errors import InputError
from tests.annotations.test_queue import label_all
from tests.projects import (
    colleague,
    label_next,
    new_project,
    one_pair_documents,
    send,
    take,
    with_pairs,
)


def set_aside(member, task, reason=None, note=""):
    operation = {"id": "aside", "document": task["id"], "aside": "flag" if reason else "skip"}
    assert not send(member, operation | {"reason": reason, "note": note})["refused"]


def test_a_round_goes_to_its_people_only_and_they_get_nothing_else(workspace):
    admin = new_project(workspace, one_pair_documents(10))
    change_campaign(admin, overlap=0)
    ann, ben, cat = (colleague(admin, name) for name in ("ann", "ben", "cat"))
    rounds.start_round(admin, "Pilot", ["ann", "ben"], 0.5, 2, size=4)
    assert label_all(cat) == [f"d{n}" for n in range(4, 10)]
    assert label_all(ann) == ["d0", "d1", "d2", "d3"]
    assert tasks.news(ben, [])["progress"] == {"done": 0, "left": 2}
    assert len(label_all(ben)) == 2
    (pilot,) = rounds.list_rounds(admin)
    assert (pilot.people, pilot.documents, pilot.wanted, pilot.done) == (["ann", "ben"], 4, 6, 6)
    assert project_progress(admin).passes_done == project_progress(admin).passes_wanted == 12


def test_closing_a_round_returns_what_nobody_finished(workspace):
    admin = new_project(workspace, one_pair_documents(3))
    change_campaign(admin, overlap=0)
    ann, _, cat = (colleague(admin, name) for name in ("ann", "ben", "cat"))
    pilot = rounds.start_round(admin, "Pilot", ["ann", "ben"], 1, 2, size=3)
    first = label_next(ann, "yes")
    assert take(cat) is None
    with pytest.raises(InputError, match="already in the round “Pilot”"):
        rounds.start_round(admin, "Second", ["cat"], 0, 2, document_ids=[first["id"]])
    assert rounds.close_round(admin, pilot) == 2
    assert label_all(cat) == ["d1", "d2"]
    assert rounds.list_rounds(admin)[0].documents == 1


def test_a_round_keeps_its_version_of_the_guidelines_until_it_is_changed(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    ann = colleague(admin, "ann")
    change_campaign(admin, review_guidelines="**Old** rule")
    pilot = rounds.start_round(admin, "Pilot", ["ann"], 0, 2, size=1)
    change_campaign(admin, review_guidelines="New rule")
    change_campaign(admin, review_guidelines="New rule")
    assert [version.version for version in guideline_versions(admin)] == [3, 2, 1]
    key, settings = take(ann)["id"], tasks.news(ann, [])["settings"]
    assert tasks.hand_out(ann, key, "pair")["guidelines"] == "<p><strong>Old</strong> rule</p>\n"
    assert "New rule" in tasks.hand_out(admin, take(admin)["id"], "pair")["guidelines"]
    rounds.change_round(admin, pilot, ["ann"], 3)
    assert tasks.news(ann, [])["settings"] != settings
    assert "New rule" in tasks.hand_out(ann, key, "pair")["guidelines"]


def test_guidelines_load_nothing_and_run_nothing():
    html = as_html("![a](http://example.org/a.png) <img src=x> <script>1</script> [b](javascript:alert(1))")
    assert not any(markup in html for markup in ("<img", "<script", 'href="javascript'))


def test_a_skipped_document_goes_to_others_and_a_flag_to_the_admin(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    change_campaign(admin, overlap=0)
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    set_aside(ann, take(ann))
    second = take(ann)
    for _ in range(2):
        set_aside(ann, second, "spam", "Buy now")
    assert take(ann) is None
    assert [(flag.document, flag.person, flag.note) for flag in aside.list_flags(admin)] == [("d1", "ann", "Buy now")]
    assert label_next(ben, "yes")["name"] == "d0"
    aside.offer_again(admin, aside.skipped_documents(admin))
    assert take(ann)["name"] == "d1"
    assert aside.dismiss_flags(admin, [second["id"]]) == 1
    assert aside.count_flags(admin) == 0


def test_an_assigned_document_comes_first_until_it_is_released(workspace):
    known = with_pairs("known", "A fan came. It hums.", ("A fan", "It", 1))
    admin = new_project(workspace, [*one_pair_documents(3), known])
    change_campaign(admin, overlap=0)
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    first = take(admin)["id"]
    assert assigning.assign(admin, [first + 2, first + 3], ["ann"]) == 2
    assert take(ann)["name"] == "d2"
    assert label_all(ben) == ["d1"]
    held = [(holding.document_id, holding.person) for holding in assigning.holdings(admin)]
    assert held == [(first, "admin"), (first + 2, "ann"), (first + 3, "ann")]
    assert assigning.release(admin, held) == 3
    assert assigning.set_queued(admin, [first + 3], True) == assigning.set_queued(admin, [first], False) == 1
    assert label_all(ben) == ["d2", "known"]


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SAWarning")
def test_label_now_starts_at_the_first_chosen_document_that_is_unfinished(workspace):
    admin = new_project(workspace, one_pair_documents(4))
    done = label_next(admin, "yes")["id"]
    assert assigning.label_now(admin, [done]) is None
    assert assigning.label_now(admin, [done, done + 3, done + 2]) == done + 3
    assert assigning.label_now(admin, [done, done + 3, done + 2]) == done + 3
    assert label_all(admin) == ["d2", "d3", "d1"]


def test_a_given_document_counts_once_as_left_whether_or_not_it_is_queued(workspace):
    known = with_pairs("known", "A fan came. It hums.", ("A fan", "It", 1))
    admin = new_project(workspace, [*one_pair_documents(3), known])

    def place():
        with admin.reading("annotator") as session:
            return own_place(session, admin)

    first = label_next(admin, "yes")["id"]
    assert place() == {"done": 1, "left": 2}
    assigning.label_now(admin, [first, first + 2])
    assert place() == {"done": 1, "left": 2}
    assigning.label_now(admin, [first + 3])
    assert place() == {"done": 1, "left": 3}
    label_all(admin)
    assert place() == {"done": 4, "left": 0}


def test_nothing_is_given_to_the_placeholder_for_a_visitor_without_a_name(workspace):
    unnamed = create_project(operator(workspace), "Kettles")
    ann = colleague(unnamed, "ann")
    assert assigning.assignable_people(unnamed) == ["ann"]
    add_account(unnamed.person, "ann", "a long enough one", admin=True)
    assert assigning.assignable_people(ann) == assigning.assignable_people(unnamed) == ["ann"]
    with pytest.raises(InputError, match="not a member"):
        assigning.assign(ann, [], [UNNAMED])


def test_an_admin_who_only_looks_holds_nothing_back(workspace, monkeypatch):
    admin = new_project(workspace, one_pair_documents(1))
    change_campaign(admin, overlap=0)
    other_admin = colleague(admin, "ben")
    take(admin)
    assert take(other_admin) is None
    later = time.time() + 121
    monkeypatch.setattr("time.time", lambda: later)
    task = take(other_admin)
    add_account(admin.person, "admin", "a long password", admin=True)
    token = members.accept_as_newcomer(workspace, members.invite(admin, "annotator"), "ann", "a long password")
    assert take(Member(identify(workspace, token, False), admin.project_id))["id"] == task["id"]
    assert take(other_admin) is None


def test_a_check_item_passes_for_one_of_the_round(workspace):
    known = with_pairs("known", "A fan came. It hums.", ("A fan", "It", 1), split="train")
    admin = new_project(workspace, [*one_pair_documents(2), known])
    choose_checks(admin, list(possible_checks(admin)))
    change_campaign(admin, check_every=2, assisted=True, blind_share=0)
    ann, _ = colleague(admin, "ann"), colleague(admin, "ben")
    rounds.start_round(admin, "Pilot", ["ann", "ben"], 1, 2)
    first, check = label_next(ann, "yes"), take(ann, mode="document")
    assert (check["name"], check["round"], check["blind"]) == ("known", first["round"], first["blind"])


def test_a_project_names_its_own_kinds(workspace):
    admin = new_project(workspace)
    assert {"person", "other"} <= set(read_campaign(admin).kinds)
    change_campaign(admin, kinds=[" brand ", "", "brand", "place"])
    assert tasks.news(admin, [7])["settings"]["kinds"] == ["brand", "place"]
    assert tasks.news(admin, [7])["gone"] == [7]
    with pytest.raises(InputError, match="from 1 to 9 kinds"):
        change_campaign(admin, kinds=[])
