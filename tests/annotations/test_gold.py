import pytest

from annotations.campaigns.campaign import change_campaign
from annotations.labelling import adjudication, agreement
from annotations.runs.training_requests import stream_gold
from core.documents import Chain, Span
from core.errors import InputError
from core.formats.native import chain_to_record
from core.formats.reading import read_documents
from core.labels.differences import compare
from tests.projects import answer_to, chains_for, colleague, label_next, new_project, send, take, with_pairs

TEXT = "A lamp came. It glows. The light hums."
LAMP, IT, LIGHT = Span(0, 6), Span(13, 15), Span(23, 32)
RECORD = with_pairs("d", TEXT, ("A lamp", "It"), ("A lamp", "The light"), ("It", "The light"))


@pytest.fixture
def admin(workspace):
    member = new_project(workspace, [RECORD])
    change_campaign(member, annotators=5)
    return member


def the_case(admin):
    (case,) = adjudication.cases(admin)
    return case


def states(admin):
    return [(state.status, state.label) for state in the_case(admin).gold.pairs.values()]


def test_unanimous_answers_are_gold_and_the_rest_wait(admin):
    label_next(colleague(admin, "ann"), "yes", "no", "no")
    label_next(colleague(admin, "ben"), "yes", "yes", "unsure")
    assert states(admin) == [("unanimous", 1), ("disagreement", None), ("unsure", None)]
    (document,) = list(stream_gold(admin))
    assert [(pair.spans, pair.label) for pair in document.pairs] == [((LAMP, IT), 1)]
    assert document.chains is None


def test_a_decision_stands_until_a_later_judgement_reopens_it(admin):
    ann = colleague(admin, "ann")
    task = label_next(ann, "unsure")
    change_campaign(admin, reason_required=True)
    with pytest.raises(InputError, match="Give a reason"):
        adjudication.decide_pair(admin, the_case(admin), (LAMP, IT), 1, " ")
    adjudication.decide_pair(admin, the_case(admin), (LAMP, IT), 1, "Only a lamp glows.")
    assert states(admin)[0] == ("adjudicated", 1)
    send(ann, answer_to(task, 0, "no"))
    assert states(admin)[0] == ("reopened", None)
    adjudication.decide_pair(admin, the_case(admin), (LAMP, IT), 0, "Ann has a point.")
    history = [(decision.made.reason, decision.stands) for decision in adjudication.history(admin)]
    assert history == [("Ann has a point.", True), ("Only a lamp glows.", False)]


def test_a_decision_on_evidence_that_has_changed_is_refused(admin):
    label_next(colleague(admin, "ann"), "unsure")
    seen = the_case(admin)
    label_next(colleague(admin, "ben"), "no")
    with pytest.raises(InputError, match="while you were deciding"):
        adjudication.decide_pair(admin, seen, (LAMP, IT), 1, "Clear.")


def test_a_contradiction_never_reaches_gold_even_in_bulk(admin):
    label_next(colleague(admin, "ann"), "yes", "no", "yes")
    assert the_case(admin).gold.contradictions == ((((LAMP, LIGHT), 0), ((LAMP, IT), 1), ((IT, LIGHT), 1)),)
    assert adjudication.accept_unanimous(admin) == 0
    assert list(stream_gold(admin)) == []
    adjudication.decide_pair(admin, the_case(admin), (IT, LIGHT), 0, "The light is what it gives off.")
    assert [label for _, label in states(admin)] == [1, 0, 0]


def test_a_decision_that_contradicts_other_labels_is_held_back_and_not_called_replaced(admin):
    label_next(colleague(admin, "ann"), "yes", "unsure", "yes")
    seen = the_case(admin)
    for _ in range(2):
        adjudication.decide_pair(admin, seen, (LAMP, LIGHT), 0)
    assert [decision.standing for decision in adjudication.history(admin)] == ["held back: it contradicts other labels"]
    with pytest.raises(InputError, match="admin made a decision “no” on this pair"):
        adjudication.decide_pair(colleague(admin, "eve"), seen, (LAMP, LIGHT), 1)
    adjudication.decide_pair(admin, the_case(admin), (LAMP, LIGHT), 1)
    assert [decision.standing for decision in adjudication.history(admin)] == ["stands", "replaced or reopened"]


def test_with_review_unanimous_labels_wait_to_be_accepted(admin):
    change_campaign(admin, needs_review=True)
    label_next(colleague(admin, "ann"), "yes", "no", "no")
    assert list(stream_gold(admin)) == []
    assert adjudication.accept_unanimous(admin) == 3
    assert [pair.label for pair in next(stream_gold(admin)).pairs] == [1, 0, 0]


def test_chains_are_gold_once_all_who_finished_agree_or_someone_decides(admin):
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    send(ann, chains_for(take(ann), [LAMP, IT], [LIGHT]))
    send(ben, chains_for(take(ben), [LAMP, IT, LIGHT], finished=False))
    assert next(stream_gold(admin)).chains == (Chain((LAMP, IT)),)
    send(ben, chains_for(take(ben), [LAMP, IT, LIGHT]))
    assert next(stream_gold(admin)).chains is None

    (between,) = agreement.agreement_report(admin).chains
    assert between.f1_scores[:2] == pytest.approx([4 / 5, 2 / 3])  # 2 of 2 and 3 mentions; 1 of 1 and 2 links

    adjudication.decide_chains(admin, the_case(admin), [{"mentions": [IT, LIGHT], "kind": "object"}], "Neither.")
    (document,) = list(stream_gold(admin))
    assert document.chains == (Chain((IT, LIGHT), "object"),)
    assert [pair.label for pair in document.pairs] == [0, 0, 1]
    assert len(adjudication.history(admin)) == 1


def test_only_blind_sure_labels_count_in_agreement(admin):
    label_next(colleague(admin, "ann"), "yes", "no", "no")
    ben = colleague(admin, "ben")
    task = label_next(ben, "yes", "unsure")
    send(ben, answer_to(task, 2, "yes", hinted=True), answer_to(task, 2, "no"))
    report = agreement.agreement_report(admin)
    assert report.overall.pairs["ann", "ben"].confusion == {("yes", "yes"): 1}
    assert [(a.blind, a.unsure, a.hinted) for a in report.annotators] == [(3, 0, 0), (1, 1, 1)]
    assert [group.n for group in report.domains.values()] == [1]
    assert report.slices["3rd person pronouns"].n == 1


@pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
def test_crowd_labels_load_as_a_campaign_and_can_be_adjudicated_to_gold(workspace, data):
    passages = list(read_documents(data / "ezcoref" / "passages.jsonl"))[::30]
    admin = new_project(workspace, passages)
    cases = adjudication.cases(admin)
    assert all(case.needs_decision and len(case.versions) == 5 for case in cases)
    assert 0.5 < agreement.agreement_report(admin).overall.alpha < 1
    for case in cases:
        comparison = compare(case.gold.versions)
        choices = (max(difference.options, key=lambda option: len(option.who)) for difference in comparison.differences)
        majority = list(map(chain_to_record, comparison.resolved(choices)))
        adjudication.decide_chains(admin, case, majority, "The majority is right.")
    assert not any(case.needs_decision for case in adjudication.cases(admin))
    gold = list(stream_gold(admin))
    assert all(document.chains for document in gold)
    assert [len(document.pairs) for document in gold] == [len(passage.pairs) for passage in passages]
