"""What people label, in whichever mode, is what gold holds."""

import tracemalloc

import pytest
from sqlalchemy import event
from sqlmodel import select

from annotations.campaigns.campaign import change_campaign
from annotations.documents.exports import Contents, export_project
from annotations.labelling import adjudication
from annotations.labelling.agreement import agreement_report, cell_items
from annotations.labelling.agreement_counts import Cell
from annotations.labelling.gold_counts import assisted_gold
from annotations.storage.tables.labels import JudgementRow
from core.documents import Chain, Span
from core.formats.reading import read_documents
from tests.projects import (
    answer_to,
    chains_for,
    colleague,
    edit_for,
    label_next,
    new_project,
    open_workspace,
    send,
    take,
    with_pairs,
)

TEXT = "A lamp came. It glows. The light hums. I like my lamp."
LAMP, IT, LIGHT, ME, MY = Span(0, 6), Span(13, 15), Span(23, 32), Span(39, 40), Span(46, 48)
RECORD = with_pairs("d", TEXT, ("A lamp", "It"), ("A lamp", "The light"), ("It", "The light"))


@pytest.fixture
def admin(tmp_path):
    return new_project(open_workspace(tmp_path), [RECORD])


def exported(admin, **contents):
    path = admin.workspace.home / "export.jsonl"
    export_project(admin, path, None, Contents(**contents))
    return list(read_documents(path))


def labelling(member, task):
    return send(member, labellings=[task["id"]])["labellings"][task["id"]]


@pytest.mark.parametrize("finish", [chains_for, lambda *given: edit_for(*given, complete=True)])
def test_correcting_a_pair_of_a_finished_document_corrects_its_chains(admin, finish):
    task = take(admin)
    send(admin, finish(task, [LAMP, IT, LIGHT], [ME, MY]), answer_to(task, 1, "no", type="answer"))
    (document,) = exported(admin)
    assert document.chains == (Chain((LAMP, IT)), Chain((ME, MY)))
    assert [pair.label for pair in document.pairs] == [1, 0, 0]
    shown = labelling(admin, task)
    assert shown["complete"]
    assert [tuple(mention["span"]) for mention in shown["mentions"] if mention["entity"]] == [LAMP, IT, ME, MY]


def test_passing_every_mention_by_anaphor_gives_chains_but_format_1s_answers_stay_partial(admin):
    ann = colleague(admin, "ann")
    label_next(ann, "yes", "no", "no", basis="entity")
    assert exported(admin)[0].chains is None
    task = take(admin, mode="anaphor")
    send(admin, edit_for(task, [LAMP, IT]), edit_for(task, [LIGHT]), edit_for(task, [ME, MY], complete=True))
    assert exported(admin)[0].chains == (Chain((LAMP, IT)), Chain((ME, MY)))
    assert take(admin, mode="anaphor") is None


def test_an_export_with_judgements_gives_the_same_labellings_when_it_is_imported(admin):
    task = take(admin)
    doubt = edit_for(task, [LIGHT], state="unsure", note="Hard.", complete=True)
    send(admin, answer_to(task, 0, "no", note="Hm."), edit_for(task, [LAMP, IT]), doubt)
    copy = new_project(admin.workspace, exported(admin, judgements=True), "Copy")
    (before,), (after,) = adjudication.cases(admin), adjudication.cases(copy)
    for name in ("chains", "complete", "unsure", "note", "answers"):
        assert getattr(after.labellings["admin"], name) == getattr(before.labellings["admin"], name)
    assert (after.gold.chain_status, after.labellings["admin"].answers[LAMP, IT].note) == ("unsure", "Hm.")


def test_an_answer_after_a_hint_was_seen_is_never_blind(admin):
    task = take(admin)
    send(admin, answer_to(task, 1, "no", type="answer"))
    send(admin, {"type": "seen", "id": "s", "document": task["id"], "pairs": [p["id"] for p in task["pairs"][:2]]})
    send(admin, *(answer_to(task, number, "no", type="answer") for number in (0, 2)))
    assert [said.hinted for said in exported(admin, judgements=True)[0].judgements] == [False, True, False]
    assert assisted_gold(admin) == {"d": {"hints"}}


def test_agreement_keeps_assisted_labels_apart_and_gold_knows_who_suggested_them(admin):
    change_campaign(admin, annotators=3)
    for name in ("ann", "ben", "cat"):
        task = take(member := colleague(admin, name))
        seen = [{"type": "seen", "id": "s", "document": task["id"], "suggested_by": "run:7"}] if name == "cat" else []
        send(member, *seen, edit_for(task, [LAMP, IT], complete=True))
    blind, assisted = (agreement_report(admin, manner) for manner in ("blind", "assisted"))
    assert [row.annotators for row in blind.chains] == list(blind.overall.pairs) == [("ann", "ben")]
    assert [row.annotators for row in assisted.chains] == [("ann", "cat"), ("ben", "cat")]
    assert assisted_gold(admin) == {"d": {"run:7"}}


def test_a_bad_operation_is_refused_alone_and_half_an_emoji_loses_no_label(workspace):
    admin = new_project(workspace, [RECORD])
    task = take(admin)
    bad = [
        answer_to(task, 1, "perhaps"),
        answer_to(task, 1, "no", note="x" * 5001),
        edit_for(task, [Span(0, 6), Span(2, 11)]),
        edit_for(task, [Span(0, 600)]),
        edit_for(task | {"id": 2**40}, [LAMP]),
        {"id": "odd", "document": [], "type": {}},
    ]
    reply = send(admin, answer_to(task, 0, "yes", note="Cut \ud83d\0"), *bad, None, answer_to(task, 2, "no"))
    assert list(reply["refused"]) == [*(operation["id"] for operation in bad), "#7"]
    said = exported(admin, judgements=True)[0].judgements
    assert [(answer.answer, answer.note) for answer in said] == [("yes", "Cut \ufffd\ufffd"), ("no", "")]


def test_an_edit_costs_the_database_the_same_however_many_came_before(tmp_path):
    admin = new_project(open_workspace(tmp_path), [thread("a", "That is nice.")])
    task, steps = take(admin), []

    @event.listens_for(admin.workspace.engine, "checkout")
    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def cost_of_an_edit():
        steps.clear()
        assert not send(admin, edit_for(task, [LAMP, IT]))["refused"]
        return len(steps)

    send(admin, edit_for(task, [LAMP, IT], complete=True))
    early = [cost_of_an_edit() for _ in range(2)][-1]
    send(admin, *(edit_for(task, [LAMP, IT]) for _ in range(300)))
    assert cost_of_an_edit() == pytest.approx(early, rel=0.05)
    with admin.workspace.reading() as session:
        assert max(len(str(edit)) for edit in session.exec(select(JudgementRow.edit))) < 120


@pytest.mark.parametrize("operation", [edit_for, chains_for])
def test_an_exports_memory_does_not_grow_with_the_edits(tmp_path, operation):
    admin = new_project(open_workspace(tmp_path), [{"id": "d", "text": "it " * 20, "pairs": [], "tokens": None}])
    task, spans = take(admin, mode="document"), [[3 * n, 3 * n + 2] for n in range(20)]
    unfinished = {"finished": False} if operation is chains_for else {}

    def peak_after(edits):
        send(admin, *(operation(task, spans, **unfinished) for _ in range(edits)))
        exported(admin)
        tracemalloc.start()
        exported(admin)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_after(450) > peak_after(450) / 1.25


def thread(name, reply):
    opening = "A lamp came. It glows."
    turns = [{"start": 0, "end": 22, "speaker": "ann"}, {"start": 23, "end": 23 + len(reply), "speaker": "ben"}]
    pairs = ("A lamp", "It"), ("A lamp", "That")
    return with_pairs(name, f"{opening}\n{reply}", *pairs, turns=turns, conversation="c")


def test_threads_share_the_labels_of_their_first_posts_and_agreement_counts_them_once(workspace):
    admin = new_project(workspace, [thread("a", "That is nice."), thread("b", "That is odd.")])
    that, people = Span(23, 27), [colleague(admin, name) for name in ("ann", "ben")]
    for member in people:
        first = take(member, mode="document")
        send(member, edit_for(first, [LAMP, IT, that], complete=True))
        second = take(member, mode="document")
        assert [tuple(mention["span"]) for mention in second["labelling"]["mentions"]] == [LAMP, IT]
        assert [said["answer"] for said in second["labelling"]["answers"].values()] == ["yes"]
        send(member, edit_for(second, [that], complete=True))
    assert agreement_report(admin).overall.pairs["ann", "ben"].confusion == {("yes", "yes"): 2, ("no", "no"): 1}

    assert first["id"] in send(people[1], answer_to(second, 0, "no", type="answer"))["stale"]
    assert [case.labellings["ben"].chains for case in adjudication.cases(admin)] == [(Chain((LAMP, that)),), ()]
    assert agreement_report(admin).overall.n == 3
    assert [item.spans for item in cell_items(admin, Cell("blind", "ann", "ben", "yes", "no"))] == [(LAMP, IT)]


def test_answers_stored_in_each_thread_stay_and_count_once(admin):
    said = [{"annotator": name, "mention": LAMP, "anaphor": IT, "answer": "yes"} for name in ("ann", "ben")]
    threads = [thread(name, f"That is {name}.") | {"judgements": said} for name in ("a", "b", "c")]
    admin = new_project(admin.workspace, threads, "Threads")
    assert agreement_report(admin).overall.n == 1
    assert [len(document.judgements) for document in exported(admin, judgements=True)] == [2, 2, 2]
