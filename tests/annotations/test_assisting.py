import itertools
import json
from dataclasses import replace

from annotations.campaigns.adaptations import list_attempts
from annotations.campaigns.campaign import change_campaign, read_campaign
from annotations.campaigns.effort import effort_over_time
from annotations.campaigns.suggestions import AHEAD, latest_notice, model_view, refresh_suggestions
from annotations.documents.imports import start_run_import
from annotations.documents.splits import move_documents
from annotations.erasing import erase_documents
from annotations.jobs.requests import latest_jobs
from annotations.runs import chain_requests
from annotations.runs.finished import list_runs
from annotations.worker import adapting, suggesting
from core.corpora.mixes import Part
from core.documents import Pair, Span
from core.models.chains.config import ChainConfig
from core.models.rules.model import RuleModel
from core.proposals.corrections import Corrections
from tests.core.models.plugged_in import plug_in
from tests.core.models.samples import reviews, threads, write_small_encoder
from tests.projects import (
    add_documents,
    answer_to,
    chains_for,
    colleague,
    edit_for,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    open_workspace,
    send,
    take,
    upload_of,
)

TEXT = "I bought a lamp and a fan on day {}. The lamp is bright and it hums."


def raw(number, split="train"):
    return [{"id": f"{split}{n}", "text": TEXT.format(f"{split}{n}"), "split": split} for n in range(number)]


def assisted_by(workspace, resolver, records, **settings):
    admin = new_project(workspace)
    change_campaign(admin, **{"assisted": True, "resolver": resolver, "overlap": 0, "blind_share": 0} | settings)
    add_documents(admin, records)
    return admin


def open_next(member, **request):
    return take(member, mode="document", **request)


def reopen(member, task):
    return send(member, want=task["id"], mode="document")["task"]


def suggested_words(task):
    return [[task["text"][start:end] for start, end in chain["mentions"]] for chain in task["suggestions"]["chains"]]


def test_a_late_suggestion_blocks_nobody_and_only_the_next_few_are_made(workspace):
    admin = assisted_by(workspace, "rules", raw(AHEAD + 8))
    task = open_next(admin)
    assert (task["suggestions"], task["pending"], bool(task["mentions"])) == (None, True, True)
    assert finish_jobs(admin, "suggest").state == "done"
    task = reopen(admin, task)
    assert (["a lamp", "The lamp", "it"] in suggested_words(task), task["pending"]) == (True, False)
    assert [model_view(admin, task["id"] + n) is not None for n in (AHEAD, AHEAD + 1)] == [True, False]


def test_dev_test_and_the_overlap_are_blind_in_every_mode(workspace):
    admin = assisted_by(workspace, "rules", [*raw(1, "test"), *raw(1, "dev"), *raw(2)], hints=True)
    finish_jobs(admin, "suggest")
    first = open_next(admin)
    assert (first["name"], first["blind"], first["suggestions"]["suggested_by"]) == ("train0", False, "rules")
    change_campaign(admin, overlap=1)
    have = [first["id"]]
    while task := open_next(admin, have=have):
        assert (task["blind"], task["suggestions"], task["pending"]) == (True, None, False)
        assert not any(pair["hint"] for pair in send(admin, want=task["id"])["task"]["pairs"])
        have.append(task["id"])
    assert len(have) == 4
    change_campaign(admin, blind_held_out=False, blind_overlap=False)
    assert open_next(colleague(admin, "ann"))["suggestions"]


def test_what_someone_was_shown_stays_and_their_corrections_are_counted(workspace, tmp_path):
    with plug_in(tmp_path, "words", "tests.core.models.plugged_in:same_words"):
        admin = assisted_by(workspace, "words", raw(2))
        finish_jobs(admin, "suggest")
    task = open_next(admin)
    assert suggested_words(task) == [["a lamp", "The lamp"]]
    change_campaign(admin, resolver="rules")
    refresh_suggestions(admin)
    finish_jobs(admin, "suggest")
    assert reopen(admin, task)["suggestions"] == task["suggestions"]
    it = task["text"].index("it hums")
    send(admin, chains_for(task, [*task["suggestions"]["chains"][0]["mentions"], [it, it + 2]]))
    assert [(one.corrections, one.model) for one in effort_over_time(admin)] == [((1, 3), "the resolver words")]
    assert open_next(admin)["suggestions"]["suggested_by"] == "rules"


def test_a_resolver_that_fails_is_reported_once_and_labelling_goes_on(workspace, tmp_path):
    with plug_in(tmp_path, "down", "tests.core.models.plugged_in:raises"):
        admin = assisted_by(workspace, "down", raw(2))
        assert "The service is down" in finish_jobs(admin, "suggest").message
        jobs = latest_jobs(admin, 10)
        assert open_next(admin)["suggestions"] is None
        assert latest_jobs(admin, 10) == jobs


def test_without_the_encoder_the_rules_stand_in_and_it_is_said(workspace, monkeypatch):
    monkeypatch.setattr("core.models.builtin.problem", lambda: "The encoder cannot be downloaded.")
    admin = assisted_by(workspace, "builtin", raw(1), model_proposals=True)
    finish_jobs(admin, "suggest")
    assert "using the rule-based resolver. The encoder cannot be downloaded." in latest_notice(admin)
    assert open_next(admin)["suggestions"]["source"].startswith("the rule-based resolver, as the built-in model cannot")


def test_a_document_that_is_opened_again_gets_hints(workspace):
    admin = new_project(workspace, one_pair_documents(1))
    change_campaign(admin, overlap=0)
    task = label_next(admin, "yes")
    change_campaign(admin, hints=True)
    assert send(admin, want=task["id"])["task"]["pending"]
    finish_jobs(admin, "suggest")
    assert send(admin, want=task["id"])["task"]["pairs"][0]["hint"]["label"] == 1


def test_a_document_can_be_deleted_while_suggestions_are_due_and_leaves_the_page(workspace):
    admin = assisted_by(workspace, "rules", raw(2))
    task = open_next(admin)
    erase_documents(admin, [task["name"]])
    assert send(admin, have=[task["id"]])["news"]["gone"] == [task["id"]]
    assert finish_jobs(admin, "suggest").state == "done"


def test_a_label_is_saved_without_news_if_none_is_asked_for(workspace):
    admin = new_project(workspace, one_pair_documents(2))
    reply = send(admin, answer_to(take(admin), 0, "yes"), news=False)
    assert (reply["refused"], reply["news"], reply["held"]) == ({}, None, None)
    assert send(admin)["news"]["progress"] == {"done": 1, "left": 1}


def test_a_document_with_no_pair_is_labelled_by_document(workspace):
    admin = new_project(workspace, [{"id": "bare", "text": "Great!"}, *one_pair_documents(1)])
    assert label_next(admin, "yes")["name"] == "d0"
    reply = send(admin, want="now")
    assert (reply["task"], reply["news"]["without_pairs"]) == (None, 1)
    assert open_next(admin)["name"] == "bare"


def test_a_new_project_starts_with_the_built_in_models_chains_and_pairs(tmp_path):
    records = [*raw(1, "test"), {**raw(1)[0], "product": "Lamp", "rating": 4}]
    admin = new_project(open_workspace(tmp_path), assisted=True)
    assert (read_campaign(admin).overlap, read_campaign(admin).assisted) == (0.2, True)
    add_documents(admin, records)
    assert finish_jobs(admin, "suggest").message == "Prepared 2 documents."
    task = open_next(admin)
    assert (task["suggestions"]["source"], dict(task["fields"])) == (
        "the built-in model",
        {"product": "Lamp", "rating": "4"},
    )
    assert ["a lamp", "The lamp", "it"] in suggested_words(task)
    assert {chain["kind"] for chain in task["suggestions"]["chains"]} <= set(read_campaign(admin).kinds)
    blind = open_next(admin, have=[task["id"]])
    assert (blind["blind"], blind["suggestions"]) == (True, None)
    assert "a lamp" in [blind["text"][slice(*pair["mention"])] for pair in blind["pairs"]]
    change_campaign(admin, resolver="rules")
    refresh_suggestions(admin)
    finish_jobs(admin, "suggest")
    assert json.dumps(reopen(admin, blind)) == json.dumps(blind)


def test_the_model_adapts_to_training_documents_and_only_for_the_better(tmp_path, monkeypatch):
    admin = new_project(open_workspace(tmp_path / "home"))
    add_documents(admin, threads(4, 1, 0), "threads")
    encoder = write_small_encoder(tmp_path / "encoder")
    config = ChainConfig(encoder, 2, 0, head_learning_rate=3e-3, width=32, encoder_height=1.0)
    chain_requests.start_mix(admin, [Part(("threads",))], config)
    finish_jobs(admin, "train_chains")
    (run,) = list_runs(admin)
    change_campaign(admin, assisted=True, suggesting_run=run.id, overlap=0, blind_share=0, blind_held_out=False)
    gold = {document.id: document for document in reversed(reviews(train=12, dev=2, test=2))}
    add_documents(admin, [replace(document, chains=None, pairs=()) for document in gold.values()])
    learnt, train = [], adapting.train
    monkeypatch.setattr(adapting, "train", lambda documents, *rest: (learnt.extend(documents), train(documents, *rest)))

    def finish(count):
        task = open_next(admin)
        for _ in range(count):
            chains = ([list(span) for span in chain.mentions] for chain in gold[task["name"]].chains)
            task = send(admin, chains_for(task, *chains), want="now", mode="document")["task"]
        assert finish_jobs(admin, "adapt").state == "done"
        return model_view(admin, task["id"] + 1).source

    assert finish(4 + 5).endswith("adapted version 1")
    (first,) = list_attempts(admin)
    assert (first.after <= first.before, first.learnt + first.held_back) == (True, 4 + 5)
    assert {document.split for document in learnt} == {"train"}

    scores = iter([Corrections(3, 10), Corrections(4, 10)])
    monkeypatch.setattr(adapting, "_corrections", lambda *_: next(scores))
    assert finish(5).endswith("adapted version 1")
    assert [(attempt.version, attempt.is_in_use) for attempt in list_attempts(admin)] == [(None, False), (1, True)]
    assert len(list((admin.workspace.home / "artefacts").glob("*/adapted/*"))) == 1

    move_documents(admin, {learnt[0].id: "test"})
    assert not any(attempt.is_in_use for attempt in list_attempts(admin))


def test_imported_predictions_suggest_for_the_documents_that_they_have(workspace):
    admin = assisted_by(workspace, "rules", raw(2))
    predicted = raw(1)[0] | {"chains": [{"mentions": [[9, 15], [20, 25]]}]}
    start_run_import(admin, [upload_of("theirs.jsonl", [predicted])], "Theirs")
    assert finish_jobs(admin, "import_run").state == "done"
    change_campaign(admin, suggesting_run=list_runs(admin)[0].id)
    refresh_suggestions(admin)
    finish_jobs(admin, "suggest")
    first = open_next(admin)
    assert suggested_words(first) == [["a lamp", "a fan"]]
    second = open_next(admin, have=[first["id"]])
    assert (second["suggestions"], second["pending"]) == (None, False)


def test_threads_that_share_a_post_get_the_same_pairs_there_and_are_asked_once(workspace, monkeypatch):
    first = "I bought a lamp and a fan. It hums."
    turns = [{"start": 0, "end": 35, "speaker": "ann"}, {"start": 36, "end": 51, "speaker": "ben"}]
    records = [
        {"id": f"t{n}", "text": f"{first}\nReturn it by {n}.", "turns": turns, "conversation": "c", "split": "train"}
        for n in range(8)
    ]
    lamp, fan, it, reply = Span(9, 15), Span(20, 25), Span(27, 29), Span(43, 45)
    proposals = itertools.chain(
        [(Pair(lamp, it), Pair(lamp, reply))], itertools.repeat((Pair(fan, it), Pair(fan, reply)))
    )
    monkeypatch.setattr(suggesting, "proposing_model", lambda *_: RuleModel())
    monkeypatch.setattr(suggesting, "model_pairs", lambda *_: next(proposals))
    admin = assisted_by(workspace, "rules", records, model_proposals=True)
    finish_jobs(admin, "suggest")
    task = open_next(admin)
    assert send(admin, want="ahead", have=[task["id"]], mode="document")["task"] is None
    sibling = send(admin, edit_for(task, [fan, it], complete=True), want="now", mode="document")["task"]
    assert [(pair["mention"], pair["anaphor"]) for pair in sibling["pairs"]] == [(lamp, it), (fan, reply)]
    assert sibling["shared"] == {"end": 35, "name": "t0"}
    assert [Span(*mention["span"]) for mention in sibling["labelling"]["mentions"]] == [fan, it]
