import pytest

from core.documents import Chain, ChainJudgement, Document, Judgement, Span
from core.labels.folding import fold
from core.labels.labelling import Edit, Mention
from core.text.parsing import parse_document

A, B, C, D = (Span(10 * n, 10 * n + 4) for n in range(4))
PAIRS = [(A, B), (A, C), (B, C), (A, D), (B, D), (C, D)]


def said(mention, anaphor, answer):
    return Judgement("ann", mention, anaphor, answer)


def finished(*chains):
    put = {span: Mention(f"e{n}", "passed") for n, spans in enumerate(chains) for span in spans}
    return Edit("ann", put, complete=True)


def chains(*operations):
    return [list(chain.mentions) for chain in fold(operations, PAIRS).chains]


def answers(*operations):
    return {spans: given.answer for spans, given in fold(operations, PAIRS).answers.items()}


def test_pair_answers_alone_stay_as_given_and_leave_the_rest_open():
    given = [said(A, B, "yes"), said(B, C, "yes"), said(A, C, "no")]
    assert answers(*given) == {(A, B): "yes", (B, C): "yes", (A, C): "no"}
    assert not fold(given, PAIRS).complete


def test_a_no_takes_the_anaphor_out_and_its_other_pairs_follow():
    operations = finished([A, B, C]), said(A, C, "no")
    assert chains(*operations) == [[A, B]]
    assert [spans for spans, answer in answers(*operations).items() if answer == "yes"] == [(A, B)]
    assert fold(operations, PAIRS).complete


@pytest.mark.parametrize("order", [1, -1])
def test_moving_an_anaphor_by_pair_merges_no_entities_in_either_order(order):
    corrections = [said(B, D, "yes"), said(A, D, "no")][::order]
    assert chains(finished([A, D], [B, C]), *corrections) == [[B, C, D]]


def test_a_yes_pressed_by_mistake_is_taken_back_whole():
    start = finished([A, B], [C, D])
    assert chains(start, said(B, C, "yes")) == [[A, B, C, D]]
    assert chains(start, said(B, C, "yes"), said(B, C, "no")) == [[A, B], [C, D]]


def test_a_passed_anaphor_answers_its_pairs_and_no_others():
    edit = Edit("ann", {A: Mention("e"), B: Mention("e", "passed"), C: Mention(None, "unsure")})
    assert answers(edit) == {(A, B): "yes", (A, C): "unsure", (B, C): "unsure"}


def test_an_unsure_answer_outlasts_finishing_until_its_anaphor_is_settled():
    operations = [said(A, B, "unsure"), Edit("ann", complete=True)]
    assert answers(*operations)[A, B] == "unsure"
    assert answers(*operations, Edit("ann", {B: Mention(None, "passed")}))[A, B] == "no"


def test_a_pair_answer_reaches_a_mention_that_was_resized():
    parse = parse_document(Document("d", "I like the lamp on my desk. It is bright."))
    proposed, resized, it = Span(7, 15), Span(7, 26), Span(28, 30)
    assert fold([finished([resized, it])], [(proposed, it)], parse.head).answers[proposed, it].answer == "yes"
    assert fold([finished([resized, it]), said(proposed, it, "no")], [(proposed, it)], parse.head).chains == ()


def test_of_two_mentions_that_cross_the_later_stays():
    crossing = Span(2, 8)
    assert set(fold([Edit("ann", {A: Mention()}), Edit("ann", {crossing: Mention()})], []).mentions) == {crossing}


def test_an_entity_keeps_its_number_and_two_tabs_never_share_one():
    first, second = (Edit("ann", {span: Mention(key)}, numbers={key: 3}) for span, key in ((A, "x"), (B, "y")))
    assert {key: entity.number for key, entity in fold([first, second], []).entities.items()} == {"x": 3, "y": 1}


def test_a_note_changes_no_label():
    whole = ChainJudgement("ann", (Chain((A, B)),), time="1")
    labelling = fold([whole, Edit("ann", note="Odd.", time="2", hinted=True)], PAIRS)
    assert (labelling.note, labelling.changed, labelling.hinted) == ("Odd.", "1", False)
