import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.checks import choose_checks, possible_checks
from annotations.campaigns.progress import everyones_progress, project_progress
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.labelling.adjudication import cases
from annotations.labelling.agreement import agreement_report
from annotations.runs.training_requests import stream_gold
from core.errors import InputError
from tests.projects import (
    add_documents,
    answer_to,
    chains_for,
    colleague,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    send,
    take,
    with_pairs,
)


def label_all(member, answer="yes"):
    names = []
    while task := take(member):
        send(member, *(answer_to(task, number, answer) for number in range(len(task["pairs"]))))
        names.append(task["name"])
    return names


def answers_in(admin):
    return [(said.annotator, said.answer) for case in cases(admin) for said in case.document.judgements]


def test_people_who_ask_at_once_get_different_documents(workspace):
    admin = new_project(workspace, one_pair_documents(8))
    change_campaign(admin, overlap=0)
    people = [colleague(admin, f"p{n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert len({task["name"] for task in pool.map(take, people)}) == 8


def test_a_lapsed_reservation_goes_to_someone_else_and_late_labels_are_kept(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    change_campaign(admin, overlap=0)
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    task = take(ann)
    assert take(ben) is None
    with pytest.MonkeyPatch.context() as patch:
        later = time.time() + 31 * 60
        patch.setattr("time.time", lambda: later)
        assert take(ben)["id"] == task["id"]
        assert take(ann) is None
        send(ann, answer_to(task, 0, "yes"))
    assert answers_in(admin) == [("ann", "yes")]


def test_fetching_ahead_never_takes_the_last_documents(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    first = take(admin)
    assert send(admin, want="ahead", have=[first["id"]])["task"] is None
    assert take(admin, have=[first["id"]])["name"] == "d1"


def test_the_overlap_decides_how_many_label_a_document(workspace):
    admin = new_project(workspace, one_pair_documents(50))
    change_campaign(admin, overlap=0.2)
    served = [label_all(colleague(admin, name)) for name in ("ann", "ben", "cat")]
    assert sorted(served[0]) == sorted(f"d{n}" for n in range(50))
    assert 5 <= len(served[1]) == len(set(served[1])) <= 15
    assert served[2] == []
    progress = project_progress(admin)
    assert progress.passes_done == progress.passes_wanted == 50 + len(served[1])
    change_campaign(admin, annotators=3)
    assert label_all(colleague(admin, "cat")) == served[1]


def test_a_resent_operation_is_saved_once(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    operation = answer_to(take(admin), 0, "yes")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: send(admin, operation, operation), range(4)))
    assert answers_in(admin) == [("admin", "yes")]


def test_two_tabs_both_keep_their_answers_and_the_conflict_is_told(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    task = take(admin)
    assert send(admin, answer_to(task, 0, "yes"))["notices"] == []
    stale = answer_to(task, 0, "no")
    assert "In another tab you said yes to “It” and “Lamp 0”" in send(admin, stale)["notices"][0]
    assert send(admin, answer_to(task, 0, "yes", after=stale["id"]))["notices"] == []
    assert [answer for _, answer in answers_in(admin)] == ["yes", "no", "yes"]


def test_a_bad_operation_is_refused_alone(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    ann = colleague(admin, "ann")
    first, second = label_next(ann, "yes"), take(ann)
    assert take(admin)["id"] == first["id"]
    not_given, wrong_pair = answer_to(second, 0, "no"), answer_to(second, 0, "no") | {"document": first["id"]}
    past_the_end, twice = chains_for(first, [[0, 999]]), chains_for(first, [[0, 4]], [[0, 4]])
    reply = send(admin, not_given, wrong_pair, past_the_end, twice, answer_to(first, 0, "no", note="a\0b"))
    assert list(reply["refused"]) == [operation["id"] for operation in (not_given, wrong_pair, past_the_end, twice)]
    assert answers_in(admin) == [("ann", "yes"), ("admin", "no")]


def test_labels_are_all_saved_during_an_import(workspace):
    admin = new_project(workspace, one_pair_documents(50))
    change_campaign(admin, annotators=3)
    more = [{"id": f"more{n}", "text": f"Great number {n}!"} for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        importing = pool.submit(add_documents, admin, more)
        list(pool.map(label_all, [colleague(admin, name) for name in ("ann", "ben", "cat")]))
        importing.result()
    assert Counter(answers_in(admin)) == {("ann", "yes"): 50, ("ben", "yes"): 50, ("cat", "yes"): 50}


def test_a_task_shows_nobody_elses_labels(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    change_campaign(admin, review_guidelines="")
    label_next(colleague(admin, "ann"), "unsure", note="secret")
    task = take(colleague(admin, "ben"), mode="document")
    assert not {"secret", "unsure", "ann"} & set(json.dumps(task).replace('"', " ").split())
    assert (task["labelling"]["mentions"], task["labelling"]["answers"], task["suggestions"]) == ([], {}, None)


def test_the_three_ways_of_labelling_share_their_records(workspace):
    record = with_pairs("d", "A lamp and a fan came. It hums.", ("A lamp", "It"), ("a fan", "It"))
    admin = new_project(workspace, [record])
    task = label_next(admin, "yes")
    lamp, it = take(admin, mode="document")["labelling"]["mentions"]
    assert (lamp["span"], it["span"], lamp["entity"]) == ([0, 6], [23, 25], it["entity"])
    send(admin, chains_for(task, [[11, 16], [23, 25]]))
    answers = send(admin, want="previous")["task"]["labelling"]["answers"]
    assert [answers[pair["id"]]["answer"] for pair in task["pairs"]] == ["no", "yes"]
    assert take(admin) is None


def test_check_items_are_served_without_their_answers_and_never_touch_gold(workspace):
    known = with_pairs("known", "A fan came. It hums.", ("A fan", "It", 1))
    admin = new_project(workspace, [*one_pair_documents(3), known])
    assert list(possible_checks(admin).values()) == ["known"]
    with pytest.raises(InputError, match="imported or adjudicated"):
        choose_checks(admin, [take(admin)["id"]])
    choose_checks(admin, list(possible_checks(admin)))
    change_campaign(admin, check_every=2, annotators=3)
    ann = colleague(admin, "ann")
    label_next(ann, "no")
    assert take(ann)["pairs"][0].keys() == {"id", "mention", "anaphor", "hint"}
    assert label_all(ann, "no") == ["known", "d1", "d2"]
    (summary,) = agreement_report(admin).annotators
    assert (summary.on_checks.n, summary.on_checks.observed) == (1, 0.0)
    assert list(stream_gold(admin))[-1].pairs[0].label == 1


def test_a_model_orders_training_documents_but_never_test_documents(workspace):
    sure, doubtful = "I have the lamp. I like the lamp.", "The fan sat on the lamp by the desk. It broke."
    records = [
        {"id": f"{split}-{kind}-{n}", "text": text + " " * n, "split": split}
        for split in ("train", "test")
        for kind, text in (("sure", sure), ("doubtful", doubtful))
        for n in range(4)
    ]
    admin = new_project(workspace, records)
    change_campaign(admin, order="random", annotators=3)
    at_random = label_all(colleague(admin, "ann"))
    change_campaign(admin, order="uncertainty", hints=True)
    refresh_suggestions(admin)
    assert finish_jobs(admin, "score").state == "done"
    ben = colleague(admin, "ben")
    assert 0 < take(ben)["pairs"][0]["hint"]["probability"] < 1
    ranked = label_all(ben)
    assert [name.split("-")[1] for name in ranked if "train" in name] == ["doubtful"] * 4 + ["sure"] * 4
    assert [name for name in ranked if "test" in name] == [name for name in at_random if "test" in name]


def test_pace_and_time_left_follow_from_the_labels_times(workspace):
    started = [
        record
        | {
            "judgements": [
                record["pairs"][0] | {"annotator": "ann", "answer": "yes", "time": f"2020-01-01T10:00:{6 * n:02}Z"}
            ]
        }
        for n, record in enumerate(one_pair_documents(8))
    ]
    admin = new_project(workspace, [*started, *one_pair_documents(28)[8:]])
    change_campaign(admin, overlap=0)
    (ann,) = everyones_progress(admin)
    assert (ann.documents, ann.pairs, ann.pace, ann.minutes_left) == (8, 8, 10, 2)


def test_someone_who_has_passed_a_place_in_the_queue_still_gets_what_appears_there(workspace):
    admin = new_project(workspace, one_pair_documents(6))
    change_campaign(admin, overlap=0)
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    done_by_ben = [label_next(ben, "yes")["name"] for _ in range(3)]
    assert label_all(ann) == ["d3", "d4", "d5"]
    change_campaign(admin, overlap=1)
    assert label_next(ann, "yes")["name"] == "d0"
    change_campaign(admin, order="random")
    assert sorted(label_all(ann)) == done_by_ben[1:]
    add_documents(admin, one_pair_documents(7)[6:])
    assert label_all(ann) == ["d6"]
