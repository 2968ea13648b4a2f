"""Deciding, editing gold, and what annotators and pages are told of it."""

import pytest

from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.checks import choose_checks
from annotations.labelling import adjudication
from annotations.labelling.adjudication import OutdatedError
from annotations.labelling.case_tasks import differences_task, pairs_task
from annotations.labelling.feedback import settled_differences
from annotations.labelling.held_back import held_back
from core.documents import Chain, Span
from core.errors import InputError
from tests.annotations.test_labellings import IT, LAMP, LIGHT, ME, MY, RECORD, TEXT, exported
from tests.projects import answer_to, colleague, edit_for, label_next, new_project, open_workspace, send, take


@pytest.fixture
def admin(tmp_path):
    member = new_project(open_workspace(tmp_path), [RECORD])
    change_campaign(member, annotators=3)
    return member


def the_case(admin):
    return adjudication.cases(admin, adjudication.listed_documents(admin, "all"))[0]


def finish(admin, name, *chains, kind=None):
    task = take(member := colleague(admin, name))
    edit = edit_for(task, *chains, complete=True)
    send(member, edit | {"entities": {edit["put"][0]["entity"]: {"kind": kind}}})
    return member, task


def test_what_both_marked_is_merged_whatever_else_they_differ_on(admin):
    finish(admin, "ann", [LAMP, IT, LIGHT], [ME, MY], kind="object")
    finish(admin, "ben", [LAMP, IT], [ME, MY], kind="object")
    task = differences_task(admin, the_case(admin).id)
    assert (task["agreed"], task["agreedKinds"]) == (((LAMP, 1), (IT, 1), (ME, 2), (MY, 2)), {1: "object", 2: None})
    assert [(difference["about"], difference["spans"]) for difference in task["differences"]] == [("mention", (LIGHT,))]


def test_a_kind_is_a_difference_and_hidden_names_appear_nowhere(admin):
    finish(admin, "annabel", [LAMP, IT], kind="object")
    finish(admin, "benedict", [LAMP, IT], kind="attribute")
    (difference,) = differences_task(admin, the_case(admin).id)["differences"]
    assert {o["kind"]: o["who"] for o in difference["options"]} == {"object": ["annabel"], "attribute": ["benedict"]}
    hidden = repr([read(admin, the_case(admin).id, hide_names=True) for read in (differences_task, pairs_task)])
    assert "annabel" not in hidden
    assert "benedict" not in hidden


def test_deciding_a_pair_against_a_decided_document_changes_its_chains(admin):
    adjudication.decide_chains(admin, the_case(admin), [{"mentions": [LAMP, IT, LIGHT], "kind": "object"}])
    adjudication.decide_pair(admin, the_case(admin), (LAMP, LIGHT), 0)
    (document,) = exported(admin)
    assert (document.chains, [p.label for p in document.pairs]) == ((Chain((LAMP, IT), "object"),), [1, 0, 0])
    assert (the_case(admin).needs_decision, held_back(admin)) == (False, [])


def test_deciding_a_pair_changes_imported_chains_and_keeps_their_other_fields(admin):
    chains = [{"mentions": [LAMP, IT], "wiki": "Lamp"}, {"mentions": [LIGHT]}, {"mentions": [ME]}]
    admin = new_project(admin.workspace, [RECORD | {"chains": chains}], "Imported")
    adjudication.decide_pair(admin, the_case(admin), (IT, LIGHT), 1)
    assert exported(admin)[0].chains == (Chain((LAMP, IT, LIGHT), extra={"wiki": "Lamp"}), Chain((ME,)))
    adjudication.decide_chains(admin, the_case(admin), [{"mentions": [LAMP, IT]}, {"mentions": [MY]}], "Better.")
    (document,) = exported(admin, judgements=True)
    assert document.chains == (Chain((LAMP, IT), extra={"wiki": "Lamp"}), Chain((MY,)))
    assert [decision.made.reason for decision in adjudication.history(admin)] == ["Better.", ""]


def test_a_reopened_document_offers_its_decision_and_a_settled_pair_shows_its_reason(admin):
    ann, task = finish(admin, "ann", [LAMP, IT])
    adjudication.decide_chains(admin, the_case(admin), [{"mentions": [LAMP, IT, LIGHT]}], "One thing.")
    decision = pairs_task(admin, task["id"])["pairs"][1]["decision"]
    assert (decision["by"], decision["label"], decision["reason"]) == ("admin", 1, "One thing.")
    send(ann, edit_for(task, note="A note reopens nothing."))
    assert held_back(admin) == []
    send(ann, edit_for(task, [ME, MY]))
    assert held_back(admin) == [("reopened", 1)]
    shown = differences_task(admin, task["id"])
    assert [side["title"] for side in shown["sides"]] == ["Earlier decision", "ann"]
    assert shown["differences"][0]["options"][0] == {"who": [""], "mentions": ((LIGHT, 1),), "kind": None}


@pytest.mark.parametrize(
    "decide",
    [
        lambda member, case, label: adjudication.decide_pair(member, case, (LAMP, IT), label, "So."),
        lambda member, case, label: adjudication.decide_chains(member, case, [[LAMP, IT]][:label], "So."),
    ],
)
def test_a_second_click_stores_nothing_and_a_second_adjudicator_is_told(admin, decide):
    label_next(colleague(admin, "ann"), "unsure")
    seen = the_case(admin)
    decide(admin, seen, 1)
    decide(admin, seen, 1)
    with pytest.raises(OutdatedError, match=r"admin made a decision.*Their reason: So"):
        decide(colleague(admin, "eve"), seen, 0)
    assert len(adjudication.history(admin)) == 1
    decide(colleague(admin, "eve"), the_case(admin), 0)
    assert exported(admin)[0].pairs[0].label == 0


def test_decided_mentions_may_not_cross(admin):
    with pytest.raises(InputError, match="cross"):
        adjudication.decide_chains(admin, the_case(admin), [[Span(0, 6), Span(2, 11)]])


def test_held_back_documents_are_counted_and_listed_by_reason(admin):
    ann, task = finish(admin, "ann", [LAMP, IT])
    assert held_back(admin) == []
    change_campaign(admin, needs_review=True)
    assert held_back(admin) == [("review", 1)]
    send(ann, edit_for(task, [ME], state="unsure"))
    assert held_back(admin) == [("unsure", 1)]
    finish(admin, "ben", [LAMP, IT, LIGHT])
    assert held_back(admin) == [("disagreement", 1)]
    assert [len(adjudication.listed_documents(admin, reason)) for reason in ("disagreement", "review")] == [1, 0]


def test_feedback_reaches_only_those_who_finished_a_settled_document_that_is_no_check_item(admin):
    ann, _ = finish(admin, "ann", [LAMP, IT, LIGHT])
    label_next(ben := colleague(admin, "ben"), "yes", "no", "yes")
    send(cat := colleague(admin, "cat"), answer_to(take(cat), 0, "no"))
    assert settled_differences(ann) == []
    adjudication.decide_chains(admin, the_case(admin), [[LAMP, IT]], "Light is not a lamp.")
    (feedback,) = settled_differences(ann)
    sentence = "“The light”: you had a link to “A lamp”; the decision has no link."
    assert feedback.points == [((LIGHT,), sentence, "Light is not a lamp.")]
    assert (feedback.document.text, feedback.document.chains) == (TEXT, None)
    assert [point.spans for point in settled_differences(ben)[0].points] == [(IT, LIGHT)]
    assert settled_differences(cat) == []
    choose_checks(admin, [feedback.document_id])
    assert settled_differences(ann) == []
