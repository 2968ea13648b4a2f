"""Passwords, reset links, and the end of what a person granted or held."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import update

from annotations.erasing import erase_person
from annotations.people import members, new_passwords, passwords
from annotations.people.accounts import add_account, reset_password
from annotations.people.rights import Member
from annotations.people.sign_in import identify, sign_in
from annotations.people.tokens import create_token, token_holder
from annotations.projects import create_project, delete_project
from annotations.storage.tables.people import InvitationRow, ResetLinkRow
from core.errors import InputError, NotAllowedError
from tests.projects import new_project, open_workspace

OLD, NEW = "a long password", "another long one"


def signed_in(owner, token):
    return Member(identify(owner.workspace, token, False), owner.project_id)


def team(workspace):
    """The workspace's admin, and an admin of one project."""
    project = new_project(workspace)
    add_account(project.person, "owner", OLD, admin=True)
    owner = signed_in(project, sign_in(workspace, "owner", OLD))
    return owner, signed_in(owner, members.accept_as_newcomer(workspace, members.invite(owner, "admin"), "lead", OLD))


@pytest.mark.parametrize(
    "lose_rights",
    [
        lambda owner: members.set_role(owner, "lead", None),
        lambda owner: members.set_role(owner, "lead", "annotator"),
        lambda owner: erase_person(owner.person, "lead"),
        lambda owner: reset_password(owner.person, "lead", NEW),
    ],
    ids=["removed", "demoted", "deleted", "reset"],
)
def test_invitations_end_with_their_makers_rights(workspace, lose_rights):
    owner, lead = team(workspace)
    theirs, kept = members.invite(lead, "admin"), members.invite(owner, "annotator")
    lose_rights(owner)
    with pytest.raises(InputError, match="withdrawn"):
        members.accept_as_newcomer(workspace, theirs, "lead again", OLD)
    assert members.read_invitation(workspace, kept).role == "annotator"


def test_a_removed_admin_loses_their_tokens_and_the_invitations_of_unknown_makers(tmp_path):
    owner, lead = team(workspace := open_workspace(tmp_path))
    token, invitation = create_token(lead.person, "script"), members.invite(lead, "admin")
    with workspace.writing() as session:
        session.exec(update(InvitationRow).values(made_by=None))
    members.set_role(owner, "lead", None)
    assert token_holder(workspace, token) is None
    with pytest.raises(InputError, match="withdrawn"):
        members.accept(lead.person, invitation)


def test_changing_a_password_needs_the_old_one_and_ends_other_sign_ins(tmp_path):
    owner, lead = team(workspace := open_workspace(tmp_path))
    link = new_passwords.issue_reset(owner.person, "lead")
    with pytest.raises(NotAllowedError, match="not your current password"):
        new_passwords.change_password(lead.person, NEW, NEW)
    assert signed_in(owner, new_passwords.change_password(lead.person, OLD, NEW)).can("admin")
    assert not lead.can("annotator")
    assert sign_in(workspace, "lead", NEW)
    with pytest.raises(InputError, match="expired"):
        new_passwords.use_reset(workspace, link, OLD)


def test_a_reset_link_works_once_and_only_the_workspaces_admin_makes_one(workspace):
    owner, lead = team(workspace)
    with pytest.raises(NotAllowedError):
        new_passwords.issue_reset(lead.person, "owner")
    replaced, link = (new_passwords.issue_reset(owner.person, "lead") for _ in range(2))
    assert signed_in(owner, new_passwords.use_reset(workspace, link, NEW)).person.name == "lead"
    assert not lead.can("annotator")
    late = new_passwords.issue_reset(owner.person, "owner")
    with workspace.writing() as session:
        session.exec(update(ResetLinkRow).values(expires=time.time() - 1))
    for token in (replaced, link, late):
        with pytest.raises(InputError, match="used or replaced"):
            new_passwords.use_reset(workspace, token, OLD)


def test_a_reset_link_ends_with_the_admin_who_made_it(tmp_path):
    owner, _ = team(workspace := open_workspace(tmp_path))
    add_account(owner.person, "second", OLD, admin=True)
    link = new_passwords.issue_reset(signed_in(owner, sign_in(workspace, "second", OLD)).person, "owner")
    erase_person(owner.person, "second")
    with pytest.raises(InputError, match="expired"):
        new_passwords.reset_name(workspace, link)


def test_a_crowd_has_its_passwords_checked_two_at_a_time(monkeypatch):
    stored, verify = passwords.hash_password(OLD), passwords.PasswordHasher.verify
    inside, crowds = set(), []

    def counted(*arguments):
        inside.add(threading.get_ident())
        crowds.append(len(inside))
        try:
            return verify(*arguments)
        finally:
            inside.remove(threading.get_ident())

    monkeypatch.setattr(passwords.PasswordHasher, "verify", counted)
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(passwords.matches, [stored] * 8, [OLD] * 8))
    assert max(crowds) <= 2


def test_a_deleted_projects_number_is_not_used_again(workspace):
    first = new_project(workspace, name="First")
    delete_project(first, "First")
    assert create_project(first.person, "Second").project_id == first.project_id + 1
