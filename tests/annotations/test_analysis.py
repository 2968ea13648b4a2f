from dataclasses import replace

import pytest

from annotations import knowledge
from annotations.analysis import what_if
from annotations.analysis.inspection import document_with_gold
from annotations.analysis.results import results_of, scored_splits, thresholds_of
from annotations.analysis.saved_slices import delete_slice, save_slice, saved_slices
from annotations.documents.exports import Contents, export_project
from annotations.documents.imports import start_run_import
from annotations.labelling import adjudication
from annotations.labelling.referrals import Referral, looked_after, refer
from annotations.runs.finished import delete_run, list_runs
from annotations.runs.training_requests import start_training
from core.errors import InputError
from core.evaluation.analysis.summary import to_record
from core.formats import native
from core.formats.reading import read_documents
from core.knowledge.curation import Edit, typed_edit
from core.knowledge.general import GeneralKnowledge, Triple
from core.knowledge.phrase_status import standings
from core.knowledge.ranking import Cutoff
from core.models.pairs.config import PairConfig
from tests.core.evaluation.analysis.marked import THREAD_KEY, THREAD_RESPONSE, marked, words
from tests.core.models.samples import reviews
from tests.projects import add_documents, finish_jobs, new_project, open_workspace, upload_of, with_pairs

LAMP = with_pairs("lamp", "The lamp came. It works.", ("The lamp", "It", 0))


def imported(admin, *documents):
    start_run_import(admin, [upload_of("run.jsonl", list(map(native.to_record, documents)))], "Other")
    assert finish_jobs(admin, "import_run").state == "done"
    return list_runs(admin)[0]


def test_an_imported_run_keeps_its_chains_for_analysis_and_export(workspace, tmp_path):
    admin = new_project(workspace, [replace(THREAD_KEY, split="test")])
    run = imported(admin, THREAD_RESPONSE)
    assert scored_splits(admin, run.id) == {"test": len(results_of(admin, [run], "test", True)[0].documents)}
    record = to_record(*results_of(admin, [run], "test", singletons=True))
    assert record["slices"]["all"] == {"gold": 10, "predicted": 11, "correct": 8, "linked": 6}
    export_project(admin, tmp_path / "run.jsonl", None, Contents(run=run.id))
    assert next(read_documents(tmp_path / "run.jsonl")).chains == THREAD_RESPONSE.chains

    delete_run(admin, run.id)
    record = to_record(*results_of(admin, [imported(admin, THREAD_KEY)], "test", singletons=True))
    assert record["slices"]["all"]["linked"] == 10


def test_a_label_that_is_sent_back_stays_gold_and_needs_a_decision_until_one_is_made(workspace):
    admin = new_project(workspace, [LAMP])
    spans = document_with_gold(admin, "lamp")[1].pairs[0].spans
    for label in (0, 1):
        refer(admin, [Referral("lamp", spans, "The run is sure.")])
        refer(admin, [Referral("lamp", spans, "A second click.")])
        (case,) = adjudication.cases(admin)
        assert (case.needs_decision, case.referrals) == (True, {spans: "Sent back by admin. The run is sure."})
        assert document_with_gold(admin, "lamp")[1].pairs[0].label == 0
        assert looked_after(admin, 0) == {("lamp", spans): "waiting"}
        adjudication.decide_pair(admin, case, spans, label, "Read again.")
        assert (looked_after(admin, 0), looked_after(admin, 2e10)) == ({("lamp", spans): "decided"}, {})
        assert not adjudication.cases(admin)[0].needs_decision
        assert document_with_gold(admin, "lamp")[1].pairs[0].label == label


def test_referrals_and_saved_slices_stay_in_their_project(workspace):
    admin, other = new_project(workspace, [LAMP]), new_project(workspace, name="Other")
    referral = Referral("lamp", document_with_gold(admin, "lamp")[1].pairs[0].spans, "")
    with pytest.raises(InputError, match="no such pair"):
        refer(other, [referral])
    refer(admin, [referral])
    save_slice(admin, "far", ["pronoun", "distance:4+"])
    with pytest.raises(InputError, match="already saved"):
        save_slice(admin, "far", ["hashtag"])
    delete_slice(other, "far")
    assert (looked_after(other, 0), saved_slices(other)) == ({}, {})
    assert saved_slices(admin) == {"far": ["pronoun", "distance:4+"]}
    delete_slice(admin, "far")
    assert not saved_slices(admin)


@pytest.fixture(scope="module")
def with_rules(tmp_path_factory):
    admin = new_project(open_workspace(tmp_path_factory.mktemp("rules")))
    test = replace(marked("I got [o|a] kettle. [o|It] leaks."), split="test")
    texts = ("The Kestrel is a kettle.", "My Kestrel is a good kettle.", "The Kestrel kettle boils. The kettle hums.")
    add_documents(admin, [test, *({"id": text, "text": text} for text in texts)])
    start_training(admin, ["general"], [PairConfig(variant="rules")])
    assert finish_jobs(admin, "train").state == "done"
    return admin, list_runs(admin)[0]


def asked(admin, question):
    job_id = what_if.ask(admin, question)
    assert what_if.answer_to(admin, job_id) is None
    finish_jobs(admin, "what_if")
    return what_if.answer_to(admin, job_id)


def test_a_pair_runs_chains_come_from_proposed_mentions_and_not_from_gold(with_rules):
    admin, run = with_rules
    (results,) = results_of(admin, [run], "test", singletons=False)
    assert [words(mention) for mention in results.mentions if mention.is_predicted] == [["a kettle"], ["It"]]


def test_the_measured_effect_of_a_phrase_is_what_switching_it_off_does(with_rules):
    admin, run = with_rules
    question = what_if.Question(run.id, what_if.typed_document("I got a Kestrel. The kettle leaks.", None, False))
    probe = asked(admin, question).probe
    effect = next(effect for effect in probe.effects if effect.phrase == "kettle")
    pair = probe.prediction.mention, probe.prediction.anaphor
    without = asked(admin, replace(question, pair=pair, off=frozenset({"kettle"}))).probe
    assert without.prediction.probability == effect.switched < probe.prediction.probability
    assert effect._replace(is_on=False, switched=probe.prediction.probability) in without.effects


def test_what_if_says_when_there_is_nothing_to_ask_or_nobody_to_ask(with_rules):
    admin, run = with_rules
    question = what_if.Question(run.id, what_if.typed_document("Great!", None, False))
    assert asked(admin, question).probe is None
    with pytest.raises(InputError, match="no run 99"):
        asked(admin, replace(question, choice=99))


def test_a_thread_is_typed_one_post_a_line():
    thread = what_if.typed_document("ann: Hi: you\n\nno speaker https://example.com", None, True)
    assert [(turn.speaker, turn.span.of(thread.text)) for turn in thread.turns] == [
        ("ann", "Hi: you"),
        (None, "no speaker https://example.com"),
    ]
    assert what_if.typed_document(what_if.as_typed(THREAD_KEY), None, True).turns == THREAD_KEY.turns


def test_under_the_papers_split_only_the_runs_own_pairs_are_analysed(tmp_path):
    admin = new_project(open_workspace(tmp_path), reviews())
    start_training(admin, ["kettle", "lamp"], [PairConfig(variant="review-cr", split="paper")])
    assert finish_jobs(admin, "train").state == "done"
    (run,) = list_runs(admin)
    for split in ("dev", "test"):
        (results,) = results_of(admin, [run], split, singletons=False)
        assert (len(results.pairs), results.with_chains) == (run.metrics[split]["pooled"]["pairs"], [])
    assert thresholds_of(run, "lamp") == [run.metrics["threshold"]]


def test_a_look_up_has_the_uploaded_triples_and_follows_edits(workspace):
    admin = new_project(workspace, [LAMP])
    triples = (Triple("lamp", "UsedFor", "light a room"), Triple("lamp", "AtLocation", "desk"))
    knowledge.store_base(admin, GeneralKnowledge(triples), "Two triples")
    knowledge.save_edit(admin, Edit("general", "lamp", "desk", "block"))
    knowledge.save_edit(admin, typed_edit("general", " Lamps", "a  light", "kind"))
    general = knowledge.general_phrases(admin, "the Lamps")
    phrases = standings([], general, "the Lamps", "general", Cutoff(), knowledge.list_edits(admin))
    assert [(phrase.text, phrase.is_kept, phrase.marks) for phrase in phrases] == [
        ("light", True, ["kind of", "added"]),
        ("light a room", True, []),
        ("desk", False, ["blocked"]),
    ]
    assert knowledge.edited_knowledge(admin).stated_kinds(None) == {"lamp": ["light"]}
