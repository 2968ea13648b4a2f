import time

import pytest

from annotations import knowledge
from annotations.analysis import inspection
from annotations.campaigns import campaign, checks, progress
from annotations.documents import exports, imports, scheme_alignment, splits
from annotations.jobs import requests
from annotations.labelling import adjudication, agreement, case_tasks, gold_counts
from annotations.people import accounts, members, sign_in
from annotations.people.rights import Member
from annotations.projects import create_project, delete_project, list_projects
from annotations.runs import chain_requests, finished, shared_models, training_requests
from core.errors import InputError, NotAllowedError
from core.formats.io.options import ReadOptions
from core.knowledge.curation import Edit
from core.knowledge.ranking import Cutoff
from core.models.chains.config import ChainConfig
from core.models.pairs.config import PairConfig
from tests.projects import label_next, new_project, one_pair_documents, take, upload_of

PASSWORD = "a long enough one"


@pytest.fixture
def admin(workspace):
    """The first admin, signed in."""
    setting_up = new_project(workspace, one_pair_documents(2))
    accounts.add_account(setting_up.person, "root", PASSWORD, admin=False)
    return Member(holder(workspace, sign_in.sign_in(workspace, "root", PASSWORD)), setting_up.project_id)


def holder(workspace, token):
    return sign_in.identify(workspace, token, is_local=False)


def invited(admin, name, role):
    token = members.accept_as_newcomer(admin.workspace, members.invite(admin, role), name, PASSWORD)
    return Member(holder(admin.workspace, token), admin.project_id)


def test_only_someone_at_the_machine_gets_in_without_an_account(workspace):
    assert sign_in.identify(workspace, None, is_local=False) is None
    local = sign_in.identify(workspace, None, is_local=True)
    named = sign_in.choose_name(local, "ann")
    assert sign_in.identify(workspace, named, is_local=True).name == "ann"
    assert sign_in.identify(workspace, named, is_local=False) is None

    member = create_project(local, "Kettles")
    accounts.add_account(local, "ben", PASSWORD, admin=False)
    assert sign_in.identify(workspace, named, is_local=True) is None
    for too_late in (lambda: member.require("annotator"), lambda: sign_in.choose_name(local, "ben")):
        with pytest.raises(NotAllowedError):
            too_late()


def test_failed_sign_ins_are_limited_until_the_password_is_reset(admin):
    workspace = admin.workspace
    for _ in range(sign_in.FAILURES_ALLOWED):
        with pytest.raises(NotAllowedError, match="Wrong name or password"):
            sign_in.sign_in(workspace, "ROOT", "a wrong guess")
    with pytest.raises(NotAllowedError, match="Too many failed"):
        sign_in.sign_in(workspace, "root", PASSWORD)
    accounts.reset_password(accounts.operator(workspace), "root", "another long one")
    assert holder(workspace, sign_in.sign_in(workspace, "root", "another long one")).name == "root"
    assert not admin.can("annotator")


def test_an_invitation_works_once_and_never_takes_over_a_name(admin, monkeypatch):
    workspace, token = admin.workspace, members.invite(admin, "annotator")
    for name, password, problem in (("Root", PASSWORD, "taken"), ("admin", PASSWORD, "taken"), ("ann", "short", "10")):
        with pytest.raises(InputError, match=problem):
            members.accept_as_newcomer(workspace, token, name, password)
    members.accept_as_newcomer(workspace, token, "ann", PASSWORD)
    assert members.list_members(admin) == {"ann": "annotator"}
    expired, later = members.invite(admin, "admin"), time.time() + 8 * 24 * 3600
    monkeypatch.setattr("time.time", lambda: later)
    for spent in (token, expired):
        with pytest.raises(InputError, match="used, withdrawn or has expired"):
            members.accept_as_newcomer(workspace, spent, "ben", PASSWORD)


def test_a_name_is_handed_over_with_its_labels(admin):
    label_next(Member(accounts.operator(admin.workspace, "ann"), admin.project_id), "yes")
    token = members.accept_as_newcomer(admin.workspace, members.invite(admin, "annotator", "ann"), "", PASSWORD)
    assert progress.own_progress(Member(holder(admin.workspace, token), admin.project_id)).pairs == 1


def test_oidc_makes_an_account_without_rights_and_without_taking_a_name(admin):
    first, again = (
        holder(admin.workspace, sign_in.sign_in_with_oidc(admin.workspace, "iss", "7", "root")) for _ in "12"
    )
    assert (first.name, first.id) == ("root (2)", again.id)
    assert list_projects(first) == []


def test_a_role_holds_in_its_own_project_and_only_while_it_lasts(admin):
    ann = invited(admin, "ann", "admin")
    assert not Member(ann.person, create_project(admin.person, "Other").project_id).can("annotator")
    with pytest.raises(NotAllowedError):
        create_project(ann.person, "Mine")
    members.set_role(admin, "ann", None)
    with pytest.raises(NotAllowedError, match="not a member"):
        take(ann)


def test_each_service_needs_its_role(admin, tmp_path):
    ann, judge = invited(admin, "ann", "annotator"), invited(admin, "judge", "adjudicator")
    label_next(ann, "unsure")
    (case,), upload = adjudication.cases(judge), upload_of("a.csv", "text\nHi")
    download = exports.prepare_download(judge, "native", exports.Contents())
    for_adjudicators = [
        (adjudication.cases,),
        (adjudication.history,),
        (adjudication.workload,),
        (adjudication.listed_documents, "judged"),
        (agreement.agreement_report,),
        (gold_counts.split_sizes,),
        (gold_counts.chain_documents,),
        (gold_counts.chain_corpora,),
        (splits.move_documents, {}),
        (splits.documents_to_split, []),
        (scheme_alignment.preview_alignment, [], [], print),
        (scheme_alignment.align, [], []),
        (scheme_alignment.undo_alignment,),
        (chain_requests.start_mix, [], ChainConfig()),
        (chain_requests.start_experiments, {}, ChainConfig()),
        (shared_models.models_on_offer,),
        (shared_models.add_to_project, 1),
        (inspection.resolutions, [1], 1, ""),
        (adjudication.accept_unanimous,),
        (case_tasks.differences_task, 1),
        (case_tasks.pairs_task, 1),
        (adjudication.decide_pair, case, next(iter(case.gold.pairs)), 1, "Why"),
        (adjudication.decide_chains, case, [], "Why"),
        (exports.export_project, tmp_path / "out.jsonl", None, exports.Contents()),
        (exports.prepare_download, "native", exports.Contents()),
        (exports.download_path, download.token),
        (imports.list_corpora,),
        (knowledge.list_sources,),
        (knowledge.start_mining,),
        (knowledge.save_cutoff, Cutoff()),
        (knowledge.save_edit, Edit("general", "lamp", "light", "add")),
        (progress.everyones_progress,),
        (requests.recent_jobs, ["train"]),
        (requests.cancel, 1),
        (finished.list_runs,),
        (lambda member: list(training_requests.stream_gold(member)),),
        (training_requests.start_training, ["general"], [PairConfig()]),
    ]
    for_admins = [
        (campaign.change_campaign,),
        (checks.choose_checks, []),
        (checks.possible_checks,),
        (delete_project, "Kettles"),
        (imports.preview_upload, upload, ReadOptions()),
        (imports.start_import, [upload], ReadOptions(), None, True),
        (knowledge.start_base_upload, "general", upload),
        (knowledge.remove_base, "general"),
        (members.invite, "admin"),
        (members.list_members,),
        (members.set_role, "judge", "admin"),
        (finished.delete_run, 1),
        (training_requests.start_training, ["general"], [PairConfig(encoder="/a/folder")]),
        (training_requests.start_training, ["general"], [PairConfig(vectors="/a/file")]),
    ]
    for member, services in ((ann, for_adjudicators + for_admins), (judge, for_admins)):
        for service, *arguments in services:
            with pytest.raises(NotAllowedError):
                service(member, *arguments)
