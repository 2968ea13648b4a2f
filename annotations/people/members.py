"""A project's members, and the invitations that bring them in."""

import secrets
import time
from dataclasses import dataclass
from typing import cast

from sqlmodel import Session, col, delete, or_, select

from annotations.people.accounts import account_named, can_sign_in, find_account, store_password
from annotations.people.passwords import hash_password
from annotations.people.rights import ROLES, Member, Person, Role, has_accounts
from annotations.people.sign_in import hash_token, start_sign_in
from annotations.storage.tables.people import AccountRow, ApiTokenRow, InvitationRow, MembershipRow
from annotations.storage.tables.projects import ProjectRow
from annotations.storage.workspace import Workspace
from core.errors import InputError, NotAllowedError

INVITATION_DAYS = 7


@dataclass(frozen=True)
class Invitation:
    """`name` is set when the invitation hands over an existing name with its labels."""

    id: int
    project_id: int
    project: str
    role: Role
    name: str | None
    expires: float


def list_members(member: Member) -> dict[str, Role]:
    with member.reading("admin") as session:
        query = select(AccountRow.name, MembershipRow.role).join(MembershipRow).order_by(AccountRow.name_key)
        rows = session.exec(query.where(MembershipRow.project_id == member.project_id))
        return {name: cast(Role, role) for name, role in rows}


def set_role(member: Member, name: str, role: Role | None) -> None:
    """Add an account to the project, change its role, or with None remove it. Its labels stay."""
    with member.writing("admin") as session:
        account = find_account(session, name)
        if account is None or not can_sign_in(account):
            raise InputError(f"There is no account named {name!r}. Send them an invitation.")
        if account.id == member.person.id and role != "admin" and not account.is_admin:
            raise InputError("You cannot give up your own admin role. Ask another admin.")
        membership = session.get(MembershipRow, (member.project_id, account.id))
        earlier = membership and membership.role
        if role is not None:
            session.merge(MembershipRow(project_id=member.project_id, account_id=account.id, role=role))
        elif membership:
            session.delete(membership)
        if earlier and role != "admin" and not account.is_admin:
            _end_lost_rights(session, member.project_id, account.id, was_admin=earlier == "admin")


def _end_lost_rights(session: Session, project_id: int, account_id: int, was_admin: bool) -> None:
    """An invitation from format 1 does not say who made it, so it may be theirs."""
    if was_admin:
        theirs = or_(col(InvitationRow.made_by) == account_id, col(InvitationRow.made_by).is_(None))
        session.exec(delete(InvitationRow).filter_by(project_id=project_id).where(theirs))
    if session.exec(select(MembershipRow).filter_by(account_id=account_id)).first() is None:
        session.exec(delete(ApiTokenRow).filter_by(account_id=account_id))


def invite(member: Member, role: Role, name: str | None = None) -> str:
    """A token that works once. With `name`, its holder takes over the labels filed under that name."""
    token = secrets.token_urlsafe(24)
    with member.writing("admin") as session:
        if not has_accounts(session):
            raise InputError("Create the first admin's account before you invite anyone.")
        account = find_account(session, name) if name else None
        if name and not member.person.is_workspace_admin(session):
            raise NotAllowedError("Only an admin of the workspace can hand over a name.")
        if name and (account is None or can_sign_in(account)):
            raise InputError(f"{name!r} is not a name without an account.")
        session.add(
            InvitationRow(
                token_hash=hash_token(token),
                project_id=member.project_id,
                account_id=account.id if account else None,
                made_by=member.person.id,
                role=role,
                expires=time.time() + INVITATION_DAYS * 24 * 3600,
            )
        )
    return token


def open_invitations(member: Member) -> list[Invitation]:
    with member.reading("admin") as session:
        current = (InvitationRow.project_id == member.project_id, InvitationRow.expires > time.time())
        return [_described(session, row) for row in session.exec(select(InvitationRow).where(*current)).all()]


def withdraw_invitation(member: Member, invitation_id: int) -> None:
    with member.writing("admin") as session:
        ours = col(InvitationRow.project_id) == member.project_id
        session.exec(delete(InvitationRow).where(ours, col(InvitationRow.id) == invitation_id))


def read_invitation(workspace: Workspace, token: str) -> Invitation:
    with workspace.reading() as session:
        return _described(session, _valid(session, token))


def accept_as_newcomer(workspace: Workspace, token: str, name: str, password: str) -> str:
    """Create the account and sign it in. Returns the sign-in token."""
    read_invitation(workspace, token)
    password_hash = hash_password(password)
    with workspace.writing() as session:
        invitation = _valid(session, token)
        if invitation.account_id is None and find_account(session, name) is not None:
            raise InputError("That name is taken. Choose another or, if it is yours, sign in first.")
        account = session.get_one(AccountRow, invitation.account_id or account_named(session, name).id)
        if can_sign_in(account):
            raise InputError("This invitation's name has an account by now. Ask for a new invitation.")
        store_password(session, account, password_hash)
        _join(session, invitation, account.id)
        return start_sign_in(session, account)


def accept(person: Person, token: str) -> None:
    with person.workspace.writing() as session:
        person.is_workspace_admin(session)
        invitation = _valid(session, token)
        if invitation.account_id is not None:
            raise InputError("This invitation is for a new account. Sign out, then open it again.")
        _join(session, invitation, person.id)


def _join(session: Session, invitation: InvitationRow, account_id: int) -> None:
    """An invitation never lowers a role."""
    current = session.get(MembershipRow, (invitation.project_id, account_id))
    role = [role for role in ROLES if role in (invitation.role, current and current.role)][-1]
    session.merge(MembershipRow(project_id=invitation.project_id, account_id=account_id, role=role))
    session.delete(invitation)


def _valid(session: Session, token: str) -> InvitationRow:
    query = select(InvitationRow).where(InvitationRow.token_hash == hash_token(token)).with_for_update()
    invitation = session.exec(query).first()
    if invitation is None or invitation.expires < time.time():
        raise InputError("This invitation has been used, withdrawn or has expired. Ask for a new one.")
    return invitation


def _described(session: Session, row: InvitationRow) -> Invitation:
    name = None if row.account_id is None else session.get_one(AccountRow, row.account_id).name
    project = session.get_one(ProjectRow, row.project_id)
    return Invitation(row.id, project.id, project.name, cast(Role, row.role), name, row.expires)
