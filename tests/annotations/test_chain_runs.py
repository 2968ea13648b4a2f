from dataclasses import replace

import pytest

from annotations.analysis import inspection, what_if
from annotations.analysis.results import results_of
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.suggestions import refresh_suggestions
from annotations.jobs.requests import cancel, recent_jobs
from annotations.people import members
from annotations.people.accounts import add_account
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.projects import artefact_key, delete_project
from annotations.runs import chain_requests, shared_models
from annotations.runs.finished import comparable_runs, delete_run, list_runs
from annotations.worker import claims
from core.corpora.mixes import Part, plan_experiments
from core.errors import InputError, NotAllowedError
from core.evaluation.papers.twitter_tables import twitter_records, twitter_tables
from core.models.chains.config import ChainConfig
from tests.core.models.samples import of_genres, reviews, threads, write_small_encoder
from tests.projects import add_documents, finish_jobs, new_project, open_workspace, take

RAW = {"id": "raw", "text": "I got a lamp on day 50 and it looks good."}
THREADS, OTHERS = Part(("threads",)), Part(("others",))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    encoder = write_small_encoder(tmp_path_factory.mktemp("encoder"))
    return ChainConfig(encoder, 10, 0, head_learning_rate=3e-3, dropout=0.1, width=32, encoder_height=1.0)


@pytest.fixture(scope="module")
def admin(tmp_path_factory, config):
    """Run 1 has learnt the threads."""
    admin = new_project(open_workspace(tmp_path_factory.mktemp("home")), [RAW])
    add_documents(admin, threads(), "threads")
    add_documents(admin, of_genres(reviews(train=4, dev=0, test=1), "tc", "nw"), "others")
    chain_requests.start_mix(admin, [THREADS], config)
    assert finish_jobs(admin, "train_chains").message.startswith("Trained. Test CoNLL F1 is")
    return admin


def first_run(admin):
    return list_runs(admin)[-1]


def test_a_mix_trains_on_its_parts_and_its_chains_reach_the_analysis(admin):
    run = first_run(admin)
    assert (run.finds_chains, run.metrics["train"]["documents"], comparable_runs([run, run])) == (True, 12, [])
    (results,) = results_of(admin, [run], "test", singletons=False)
    assert [own.key.id for own in results.documents] == ["t15", "t16", "t17"]
    assert len(results_of(admin, [run], "test", False, most=2)[0].documents) == 2
    assert all(own.chains and own.answers for own in results.documents)


def test_any_document_can_be_resolved_and_asked_about(admin):
    key, document = inspection.document_with_gold(admin, "raw")
    assert inspection.resolutions(admin, [1], key, document.text) == {}
    inspection.ask_runs(admin, [1], key)
    asked = what_if.ask(admin, what_if.Question(1, document))
    finish_jobs(admin, "predict")
    resolved = inspection.resolutions(admin, [1], key, document.text)[1]
    lamp, it = resolved.chains[0].mentions
    assert [span.of(document.text) for span in (lamp, it)] == ["a lamp", "it"]
    assert next(choice for choice in resolved.choices if choice.span == it).antecedents[0].span == lamp
    prediction = what_if.answer_to(admin, asked).probe.prediction
    assert (prediction.mention.contains(lamp), prediction.anaphor, prediction.label) == (True, it, 1)


def test_an_adjudicator_may_start_from_a_run_but_may_not_name_an_encoder(admin, config):
    add_account(admin.person, "admin", "long enough one", admin=True)
    token = members.accept_as_newcomer(
        admin.workspace, members.invite(admin, "adjudicator"), "judge", "long enough one"
    )
    judge = Member(identify(admin.workspace, token, False), admin.project_id)
    with pytest.raises(NotAllowedError):
        chain_requests.start_mix(judge, [THREADS], config)
    with pytest.raises(InputError, match="needs at least 5"):
        chain_requests.start_mix(judge, [replace(THREADS, max_tokens=5)], ChainConfig())
    chain_requests.start_mix(judge, [THREADS], ChainConfig(frozen_epochs=1, epochs=0, head_learning_rate=1e-9), start=1)
    assert finish_jobs(admin, "train_chains").state == "done"
    assert list_runs(admin)[0].metrics["test"] == first_run(admin).metrics["test"]


def test_one_action_queues_a_to_e_once_and_they_make_one_table(admin, config):
    plan = plan_experiments(chain_requests.mix_entries(admin), THREADS, OTHERS, ["tc"], ["nw"])
    jobs = chain_requests.start_experiments(admin, plan, replace(config, frozen_epochs=1))
    assert chain_requests.start_experiments(admin, plan, replace(config, frozen_epochs=1)) == jobs
    assert len(recent_jobs(admin, ["train_chains"])) == 9
    cancel(admin, *jobs[3:-1])
    finish_jobs(admin, "train_chains")
    (runs,) = chain_requests.experiment_sets(list_runs(admin))
    assert [runs[name, True].metrics["train"]["documents"] for name in "ABC"] == [4, 12, 16]
    variants = {"all", "without_participants", "without_verbs"}
    rows = twitter_records(twitter_tables({key: run.metrics for key, run in runs.items()}))
    assert [(row["experiment"], len(variants & row.keys())) for row in rows if row["metric"] == rows[-1]["metric"]] == [
        ("A", 2),
        ("B", 2),
        ("C", 2),
        ("E", 1),
    ]


def test_a_shared_model_gives_any_project_suggestions_and_outlives_it(admin, monkeypatch):
    shared_models.share_model(admin.person, admin.workspace.artefacts.fetch(artefact_key(admin, "runs", 1)), "Starter")
    other = new_project(admin.workspace, [RAW, *threads(0, 0, 1)], "Other")
    (model,) = shared_models.models_on_offer(other)
    with monkeypatch.context() as patch:
        patch.setattr(claims.Claim, "report", lambda _, message, *more: 1 / ("Scored" not in message))
        shared_models.add_to_project(other, model.id)
        assert finish_jobs(other, "add_model").state == "failed"
    shared_models.add_to_project(other, model.id)
    finish_jobs(other, "add_model")
    (run,) = list_runs(other)
    assert (len(run.metrics["test"]["documents"]), shared_models.models_on_offer(other)) == (1, [])

    change_campaign(other, suggesting_run=run.id, hints=True)
    refresh_suggestions(other)
    assert finish_jobs(other, "suggest").state == "done"
    assert any(pair["hint"]["label"] for pair in take(other)["pairs"])
    change_campaign(other, suggesting_run=None, hints=False)
    delete_run(other, run.id)
    delete_project(other, "Other")
    assert list((admin.workspace.home / "artefacts" / "shared").rglob("weights.safetensors"))
