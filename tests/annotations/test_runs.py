"""What can be done with a finished run: scoring it again, naming it, moving it, and resolving with it."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

import corefdesk
from annotations import knowledge
from annotations.analysis import what_if
from annotations.analysis.results import scored_splits
from annotations.documents.exports import download_path
from annotations.documents.releases import create_release
from annotations.documents.splits import move_documents
from annotations.erasing import erase_documents
from annotations.jobs.requests import find_job, recent_jobs
from annotations.labelling import adjudication
from annotations.people import members
from annotations.people.accounts import add_account
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.runs import chain_requests, resolved_files, scoring_requests, transfers
from annotations.runs.choices import builtin_notice, model_choices
from annotations.runs.finished import delete_run, list_runs, rename_run
from annotations.runs.gold_marks import is_stale
from annotations.runs.resolve_requests import start_resolving
from annotations.runs.training_defaults import training_defaults
from annotations.runs.training_requests import TrainingOptions, start_training
from annotations.worker.models import project_model
from core.corpora.mixes import Part
from core.documents import Document
from core.errors import InputError, NotAllowedError
from core.formats.reading import read_documents
from core.knowledge.curation import Edit
from core.models import builtin
from core.models.chains.config import PRESETS
from core.models.folds.plans import FoldPlan
from core.models.from_pairs import FromPairs
from core.models.pairs.config import PairConfig
from tests.core.models.samples import reviews
from tests.projects import add_documents, finish_jobs, new_project, open_workspace, upload_of

RULES = PairConfig(variant="rules")
DOMAINS = ["kettle", "lamp"]
KETTLE = "I bought a kettle. It leaks."


def done(member, kind):
    job = finish_jobs(member, kind)
    assert job.state == "done", job.message
    return job


def trained(admin, config=RULES, **options):
    start_training(admin, DOMAINS, [config], options=TrainingOptions(**options))
    done(admin, "train")
    return list_runs(admin)[0]


def scored_again(admin, run):
    scoring_requests.score_again(admin, run.id)
    done(admin, "score_run")
    return next(again for again in list_runs(admin) if again.id == run.id)


def join_two_chains(admin, name):
    """Each has two mentions, so four pairs turn to yes."""
    case = next(
        case for case in adjudication.cases(admin, resolved_files.documents_of(admin)) if case.document.id == name
    )
    pair = case.document.pairs[0]
    adjudication.decide_pair(admin, case, pair.spans, 1, "Read again")


def scored_ids(run, split="test"):
    return [counts["id"] for counts in run.metrics[split]["documents"]]


@pytest.fixture
def admin(tmp_path):
    """r0 to r11 are in train, r12 to r15 in dev, and r16 to r19 in test."""
    return new_project(open_workspace(tmp_path / "home"), reviews())


def test_a_change_of_held_out_gold_is_noticed_and_scored_without_training(workspace):
    admin = new_project(workspace, reviews())
    run = trained(admin)
    join_two_chains(admin, "r0")
    assert not is_stale(admin, run)
    join_two_chains(admin, "r16")
    assert is_stale(admin, run)
    again = scored_again(admin, run)
    assert (is_stale(admin, again), len(list_runs(admin))) == (False, 1)
    assert again.metrics["test"]["pooled"]["positive"] == run.metrics["test"]["pooled"]["positive"] + 4
    assert again.metrics["dev"] == run.metrics["dev"]

    delete_run(admin, run.id)
    assert trained(admin, RULES).id > run.id


def test_scoring_again_takes_new_test_documents_and_none_that_the_run_has_learnt(admin):
    run = trained(admin)
    add_documents(admin, reviews(test=5)[-1:])
    move_documents(admin, {"r0": "test", "r16": "train"})
    assert is_stale(admin, run)
    assert scored_ids(scored_again(admin, run)) == ["r17", "r18", "r19", "r20"]
    assert scored_splits(admin, run.id) == {"dev": 4, "test": 4}


def test_a_job_resolves_each_held_out_document_once(admin, monkeypatch):
    seen = []

    def noting(model, parsed, resolve=FromPairs.resolve, **options):
        parsed = list(parsed)
        seen.extend(document.id for document, _ in parsed)
        return resolve(model, parsed, **options)

    monkeypatch.setattr(FromPairs, "resolve", noting)
    trained(admin)
    assert seen == [f"r{number}" for number in range(12, 20)]


def test_under_the_papers_split_scoring_again_keeps_to_the_pairs_held_out(admin):
    run = trained(admin, replace(RULES, split="paper"))
    assert scored_again(admin, run).metrics["test"] == run.metrics["test"]


def test_folds_make_one_run_without_a_model_that_covers_the_training_documents(admin):
    run = trained(admin, RULES, plan=FoldPlan(2, 2), name="Two by two")
    assert (run.name, run.can_predict, len(run.metrics["seeds"])) == ("Two by two", False, 2)
    assert scored_splits(admin, run.id) == {"train": 12, "dev": 4, "test": 4, "all": 20}
    join_two_chains(admin, "r0")
    assert is_stale(admin, run)
    assert scored_again(admin, run).metrics["test"]["pooled"]["positive"] == 20 * 3 + 4
    with pytest.raises(InputError, match="30 folds need"):
        trained(admin, plan=FoldPlan(30))


def test_a_run_on_a_release_sees_that_days_gold(admin):
    release = create_release(admin, "v1")
    add_documents(admin, reviews(test=5)[-1:])
    run = trained(admin, release_id=release)
    assert (run.release, scored_ids(run), is_stale(admin, run)) == ("v1", ["r16", "r17", "r18", "r19"], True)


def test_a_run_is_named_downloaded_uploaded_and_used_in_another_project(admin, tmp_path):
    run = trained(admin, PairConfig(variant="review-cr"))
    rename_run(admin, run.id, " Trees / 1 ")
    download = transfers.download_run(admin, run.id)
    packed = download_path(admin, download.token).read_bytes()
    assert download.name == "run-1-trees-1.zip"
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path / "unpacked")
    assert corefdesk.load(tmp_path / "unpacked").resolve(KETTLE).pairs

    other = new_project(admin.workspace, reviews()[16:], "Other")
    transfers.upload_run(other, upload_of("mine.zip", packed))
    done(other, "upload_run")
    assert transfers.use_run(other, run.id) == transfers.use_run(other, run.id)
    done(other, "copy_run")
    with pytest.raises(InputError, match="already has that model"):
        transfers.use_run(other, run.id)
    delete_run(admin, run.id)
    copied, uploaded = list_runs(other)
    assert (copied.name, uploaded.name) == ("Trees / 1, from Kettles", "mine")
    assert scored_again(other, copied).metrics["test"] == uploaded.metrics["test"] == run.metrics["test"]


def test_only_an_admin_uploads_and_only_ones_own_projects_lend_runs(admin):
    run, other = trained(admin), new_project(admin.workspace, name="Other")
    add_account(admin.person, "admin", "long enough one", admin=True)
    token = members.accept_as_newcomer(admin.workspace, members.invite(other, "adjudicator"), "jo", "long enough one")
    judge = Member(identify(admin.workspace, token, False), other.project_id)
    with pytest.raises(NotAllowedError):
        transfers.upload_run(judge, upload_of("run.zip", b""))
    assert transfers.runs_elsewhere(judge) == {}
    with pytest.raises(InputError, match="None of your other projects"):
        transfers.use_run(judge, run.id)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (None, "not a readable zip"),
        ({"notes.txt": ""}, "must hold one run"),
        ({"../manifest.json": "{}"}, "must hold one run"),
        ({"run/manifest.json": "{}"}, "“bad” is not a run"),
    ],
)
def test_a_file_that_is_no_run_is_refused_and_leaves_nothing(files, message, tmp_path):
    admin, packed = new_project(open_workspace(tmp_path)), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (files or {}).items():
            archive.writestr(name, content)
    transfers.upload_run(admin, upload_of("bad.zip", packed.getvalue() if files else b"text"))
    assert message in finish_jobs(admin, "upload_run").message
    assert not list_runs(admin)
    assert not [path for path in (tmp_path / "artefacts").rglob("*") if path.is_file()]


def test_a_deleted_documents_id_leaves_every_manifest(admin):
    run = trained(admin)
    erase_documents(admin, ["r17"])
    manifests = list((admin.workspace.home / "artefacts").rglob("manifest.json"))
    assert ["r17" in path.read_text() for path in manifests] == [False]
    assert "r17" not in json.dumps(list_runs(admin)[0].manifest)
    assert scored_ids(scored_again(admin, run)) == ["r16", "r18", "r19"]


def test_a_new_file_and_chosen_documents_are_resolved_into_any_format(admin):
    job = resolved_files.resolve_uploads(admin, "rules", [upload_of("new.csv", f"id,review\nn1,{KETTLE}\n")])
    chosen = resolved_files.resolve_documents(admin, "rules", resolved_files.documents_of(admin, split="dev"))
    done(admin, resolved_files.KIND)
    assert [(result.id, result.documents) for result in resolved_files.list_results(admin)] == [(chosen, 4), (job, 1)]
    for format in ("native", "corefud"):
        (document,) = read_documents(download_path(admin, resolved_files.download_result(admin, job, format).token))
        assert [span.of(document.text) for span in document.chains[0].mentions] == ["a kettle", "It"]
    assert len(resolved_files.documents_of(admin)) == 20
    erase_documents(admin, ["r12"])
    with pytest.raises(InputError, match="no longer kept"):
        resolved_files.result_documents(admin, chosen)


def test_a_projects_phrase_counts_for_programs_too(admin):
    def chains():
        job = start_resolving(admin, [{"text": "I love my Moonbeam. The clock is bright.", "domain": "lamp"}], None)
        done(admin, "resolve")
        return [chain["mentions"] for chain in find_job(admin, job)[1]["documents"][0]["chains"]]

    assert [[7, 18], [20, 29]] not in chains()
    knowledge.save_edit(admin, Edit("lamp", "Moonbeam", "clock", "add"))
    assert [[7, 18], [20, 29]] in chains()


def test_the_builtin_model_answers_at_once_is_the_baseline_once_there_is_gold_and_adapts(tmp_path):
    admin = new_project(open_workspace(tmp_path), [{"id": "raw", "text": KETTLE}])
    scoring_requests.ensure_baseline(admin)
    assert (recent_jobs(admin, ["baseline"]), next(iter(model_choices(admin)))) == ([], "builtin")
    asked = what_if.ask(admin, what_if.Question("builtin", Document("typed", KETTLE)))
    done(admin, "what_if")
    answer = what_if.answer_to(admin, asked)
    assert ([span.of(KETTLE) for span in answer.chains[0].mentions], answer.notice) == (["a kettle", "It"], None)

    documents = reviews(train=3, dev=0, test=1)
    add_documents(admin, [replace(documents[0], chains=None), *documents[1:]])
    for _ in range(2):
        scoring_requests.ensure_baseline(admin)
        done(admin, "baseline")
    (baseline,) = list_runs(admin)
    assert (baseline.is_builtin, scored_splits(admin, baseline.id)) == (True, {"train": 3, "test": 1, "all": 4})
    assert baseline.headline("test").name == "CoNLL F1"

    assert training_defaults(admin).adapts
    config = replace(PRESETS["adapt"].config, frozen_epochs=1)
    chain_requests.start_mix(admin, [Part(("test",))], config, "builtin", with_pairs=True)
    done(admin, "train_chains")
    adapted, _ = list_runs(admin)
    assert adapted.metrics["train"]["documents"] == 3


def test_without_the_encoder_the_rules_stand_in_and_say_so(admin, monkeypatch):
    monkeypatch.setattr(builtin, "problem", lambda: "The encoder is out of reach.")
    _, title, notice = project_model(admin, None)
    assert (title, notice) == ("the rule-based resolver", builtin_notice())
    assert "using the rule-based resolver. The encoder is out of reach." in notice
    scoring_requests.ensure_baseline(admin)
    assert (list(model_choices(admin)), recent_jobs(admin, ["baseline"])) == (["rules"], [])
    assert not training_defaults(admin).adapts
