from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlmodel import delete, func, select

from annotations.campaigns.campaign import change_campaign
from annotations.documents.splits import move_documents
from annotations.labelling import adjudication, gold_counts, summaries
from annotations.labelling.referrals import Referral, refer
from annotations.runs.training_requests import check_labels
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import JudgementRow, SummaryRow
from core.documents import SPLITS, Span
from core.errors import InputError
from core.models.pairs.config import PairConfig
from tests.annotations.derived import assert_summaries_are_true
from tests.projects import (
    add_documents,
    answer_to,
    chains_for,
    colleague,
    label_next,
    new_project,
    one_pair_documents,
    open_workspace,
    send,
    take,
    with_pairs,
)

TEXT = "A lamp came. It glows. The light hums."
LAMP, IT, LIGHT = Span(0, 6), Span(13, 15), Span(23, 32)
PAIRS = (("A lamp", "It"), ("A lamp", "The light"), ("It", "The light"))
SPANS = [(LAMP, IT), (LAMP, LIGHT), (IT, LIGHT)]
CHAINS = [[[LAMP, IT]], [[LAMP, IT, LIGHT]], [[IT, LIGHT]]]
ACTS = ("answer", "answer", "hinted", "chains", "chains", "decide", "decide chains", "accept", "refer", "split")
ACTS += ("review", "delete rows", "delete document", "import", "look", "look")


class Campaign:
    """Does to a project whatever a step says. Its three numbers choose a person, a document and an item."""

    numbers = count()

    def __init__(self, workspace):
        records = [with_pairs(name, TEXT, *PAIRS, domain=name, genre="review") for name in "ab"]
        self.admin = new_project(workspace, records, f"Project {next(self.numbers)}")
        change_campaign(self.admin, annotators=4)
        self.people = [colleague(self.admin, name) for name in ("ann", "ben", "cat")]
        for member in self.people:
            self.tasks = [first := take(member), take(member, have=[first["id"]])]

    def do(self, act, person, document, item):
        admin, task = self.admin, self.tasks[document % len(self.tasks)]
        (case,) = adjudication.cases(admin, [task["id"]])
        if act in ("answer", "hinted"):
            said = ("yes", "no", "unsure", "yes", "no")[(person + document + item) % 5]
            send(self.people[person], answer_to(task, item, said, hinted=act == "hinted"))
        elif act == "chains":
            send(self.people[person], chains_for(task, *CHAINS[item], finished=document != 2))
        elif act == "decide":
            adjudication.decide_pair(admin, case, SPANS[item], person % 2, "So.")
        elif act == "decide chains":
            adjudication.decide_chains(admin, case, [{"mentions": chain} for chain in CHAINS[item]], "So.")
        elif act == "accept":
            adjudication.accept_unanimous(admin)
        elif act == "refer":
            refer(admin, [Referral(task["name"], SPANS[item], "Odd.")])
        elif act == "split":
            move_documents(admin, {task["name"]: SPLITS[item]})
        elif act == "review":
            change_campaign(admin, needs_review=item > 0)
        elif act == "import":
            add_documents(
                admin, [{"id": f"new{next(self.numbers)}", "text": TEXT, "chains": CHAINS[item], "split": "dev"}]
            )
        elif act == "look":
            assert_summaries_are_true(admin)
        else:
            self._delete(act, task, self.people[person].person.id)

    def _delete(self, act, task, account_id):
        """Behind the services' backs."""
        with self.admin.writing("admin") as session:
            if act == "delete rows":
                session.exec(delete(JudgementRow).filter_by(document_id=task["id"], account_id=account_id))
            elif len(self.tasks) > 1:
                session.exec(delete(DocumentRow).filter_by(id=task["id"]))
                self.tasks.remove(task)


def test_whatever_is_done_the_summaries_equal_the_full_derivation(workspace):
    number = st.integers(0, 2)

    @settings(max_examples=5)
    @given(st.lists(st.tuples(st.sampled_from(ACTS), number, number, number), min_size=25, max_size=30))
    def check(steps):
        campaign = Campaign(workspace)
        for step in steps:
            campaign.do(*step)
        assert_summaries_are_true(campaign.admin)

    check()


def test_a_label_or_another_refresh_in_the_middle_of_a_refresh_is_counted_once(workspace, monkeypatch):
    admin = new_project(workspace, one_pair_documents(1))
    task, derive = label_next(admin, "yes"), summaries._derive
    interruptions = [
        lambda: send(admin, answer_to(task, 0, "no")),
        lambda: (label_next(colleague(admin, "ann"), "yes"), summaries.refresh_summaries(admin)),
    ]

    def interrupted(session, ids):
        derived = derive(session, ids)
        monkeypatch.setattr(summaries, "_derive", derive)
        interruptions.pop(0)()
        return derived

    while interruptions:
        send(admin, answer_to(task, 0, "unsure"))
        monkeypatch.setattr(summaries, "_derive", interrupted)
        summaries.refresh_summaries(admin)
        assert_summaries_are_true(admin)


def test_labelling_leaves_a_page_only_few_documents_to_derive(tmp_path, monkeypatch):
    monkeypatch.setattr(summaries, "_BEHIND_DOCUMENTS", 3)
    admin = new_project(open_workspace(tmp_path), one_pair_documents(4))
    behind = []
    for _ in range(4):
        label_next(admin, "yes")
        summaries.keep_up(admin)
        with admin.workspace.reading() as session:
            behind.append(session.exec(select(func.count()).where(SummaryRow.changes > 0)).one())
    assert behind == [1, 2, 0, 1]


def test_documents_move_to_a_split_all_or_none(tmp_path):
    records = [with_pairs(name, TEXT, ("A lamp", "It", 1), split="train") for name in "ab"]
    admin = new_project(open_workspace(tmp_path), records)
    with pytest.raises(InputError, match="no document 'c'"):
        move_documents(admin, {"a": "dev", "c": "dev"})
    move_documents(admin, {"b": "test"})
    assert [(size.split, size.documents) for size in gold_counts.split_sizes(admin)] == [("test", 1), ("train", 1)]


def test_too_few_labels_are_refused_from_their_counts_as_from_their_documents(tmp_path, monkeypatch):
    records = [
        with_pairs(f"d{n}", TEXT, ("A lamp", "It", 1), ("It", "The light", n > 3), split="train") for n in range(9)
    ]
    admin = new_project(open_workspace(tmp_path), records)
    for few in (300, 0):
        monkeypatch.setattr("annotations.runs.training_requests._FEW_DOCUMENTS", few)
        with pytest.raises(InputError, match="14 yes and 4 no"):
            check_labels(admin, ["general"], PairConfig())
