"""Changing one's own password, and the links with which an admin lets someone choose a new one."""

import secrets
import time

from sqlmodel import Session, delete

from annotations.people.accounts import account_to_reset, reset_account, store_password
from annotations.people.passwords import hash_password
from annotations.people.rights import Person
from annotations.people.sign_in import check_password, hash_token, start_sign_in
from annotations.storage.tables.people import AccountRow, ResetLinkRow
from annotations.storage.workspace import Workspace
from core.errors import InputError, NotAllowedError

RESET_HOURS = 24


def has_password(person: Person) -> bool:
    """False for someone who signs in through their organisation."""
    with person.workspace.reading() as session:
        return session.get_one(AccountRow, person.id).password_hash is not None


def change_password(person: Person, current: str, new: str) -> str:
    """Ends their other sign-ins and their tokens. Returns the token of a new sign-in."""
    if person.trust != "account":
        raise NotAllowedError("Sign in to change your password.")
    password_hash = hash_password(new)
    check_password(person.workspace, person.name, current, "That is not your current password.")
    with person.workspace.writing() as session:
        person.is_workspace_admin(session)  # Raises once they are signed out.
        account = session.get_one(AccountRow, person.id)
        store_password(session, account, password_hash)
        return start_sign_in(session, account)


def issue_reset(admin: Person, name: str) -> str:
    """Returns a token that works once, and ends any earlier one for that account."""
    token = secrets.token_urlsafe(24)
    with admin.workspace.writing() as session:
        account = account_to_reset(session, admin, name)
        session.exec(delete(ResetLinkRow).filter_by(account_id=account.id))
        expires = time.time() + RESET_HOURS * 3600
        session.add(
            ResetLinkRow(token_hash=hash_token(token), account_id=account.id, made_by=admin.id, expires=expires)
        )
    return token


def reset_name(workspace: Workspace, token: str) -> str:
    """Says whose password the token resets."""
    with workspace.reading() as session:
        return _holder(session, token).name


def use_reset(workspace: Workspace, token: str, password: str) -> str:
    """Returns the token of a new sign-in."""
    reset_name(workspace, token)
    password_hash = hash_password(password)
    with workspace.writing() as session:
        account = _holder(session, token)
        reset_account(session, account, password_hash)
        return start_sign_in(session, account)


def _holder(session: Session, token: str) -> AccountRow:
    link = session.get(ResetLinkRow, hash_token(token), with_for_update=True)
    if link is None or link.expires < time.time():
        raise InputError("This link has been used or replaced, or has expired. Ask an admin for a new one.")
    return session.get_one(AccountRow, link.account_id)
