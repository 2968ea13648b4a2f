"""Signing in and out. A sign-in is a random token, of which only the hash is stored."""

import hashlib
import secrets
import time
from itertools import count
from typing import Any

from sqlmodel import Session, col, delete, func, select

from annotations.people.accounts import UNNAMED, account_named, can_sign_in, find_account, name_key
from annotations.people.passwords import matches
from annotations.people.rights import Person, has_accounts, sign_in_holder
from annotations.storage.tables.people import AccountRow, SignInAttemptRow, SignInRow
from annotations.storage.workspace import Workspace
from core.errors import NotAllowedError
from core.formats.io.decoding import storable

SIGN_IN_SECONDS = 30 * 24 * 3600
FAILURES_ALLOWED = 5
FAILURE_WINDOW_SECONDS = 15 * 60


def hash_token(token: str) -> str:
    return hashlib.sha256(storable(token).encode()).hexdigest()


def identify(workspace: Workspace, token: str | None, is_local: bool) -> Person | None:
    """Who holds this token. At the machine itself no token is needed until the workspace has accounts."""
    token_hash = hash_token(token or "")
    with workspace.reading() as session:
        account: Any = sign_in_holder(session, token_hash)
        if (account and can_sign_in(account)) or has_accounts(session):
            return Person(workspace, account.id, account.name, "account", token_hash) if account else None
        if not is_local:
            return None
        account = account or find_account(session, UNNAMED)
    if account is None:
        with workspace.writing() as session:
            account = account_named(session, UNNAMED)
    return Person(workspace, account.id, account.name, "local")


def choose_name(person: Person, name: str) -> str:
    """File this browser's work under a name, in a workspace without accounts. Returns the token."""
    with person.workspace.writing() as session:
        if person.trust != "local" or has_accounts(session):
            raise NotAllowedError("This workspace has accounts. Sign in with yours.")
        return start_sign_in(session, account_named(session, name))


def sign_in(workspace: Workspace, name: str, password: str) -> str:
    """Returns the token."""
    account = check_password(workspace, name, password, "Wrong name or password.")
    with workspace.writing() as session:
        return start_sign_in(session, account)


def check_password(workspace: Workspace, name: str, password: str, refusal: str) -> AccountRow:
    """The attempt is counted before it is checked, so that parallel guesses count too."""
    attempts = col(SignInAttemptRow.name_key) == name_key(name)
    with workspace.writing() as session:
        session.exec(
            delete(SignInAttemptRow).where(col(SignInAttemptRow.created) < time.time() - FAILURE_WINDOW_SECONDS)
        )
        account = find_account(session, name)
        if account is not None:
            session.refresh(account, with_for_update=True)
        if session.exec(select(func.count()).where(attempts)).one() >= FAILURES_ALLOWED:
            raise NotAllowedError(
                f"Too many failed sign-ins for this name. Wait {FAILURE_WINDOW_SECONDS // 60} minutes, or ask an admin "
                "to reset the password."
            )
        session.add(SignInAttemptRow(name_key=name_key(name)))
    if not matches(account.password_hash if account else None, password) or account is None:
        raise NotAllowedError(refusal)
    with workspace.writing() as session:
        session.exec(delete(SignInAttemptRow).where(attempts))
    return account


def sign_in_with_oidc(workspace: Workspace, issuer: str, subject: str, name: str) -> str:
    """Returns the token. A first visit makes an account that belongs to no project and never takes over a name."""
    identity = f"{issuer} {subject}"
    with workspace.writing() as session:
        if not has_accounts(session):
            raise NotAllowedError("This workspace has no admin yet. Run `corefdesk users add NAME` on the server.")
        account = session.exec(select(AccountRow).where(AccountRow.oidc_subject == identity)).first()
        if account is None:
            names = (name[:150] if number == 1 else f"{name[:150]} ({number})" for number in count(1))
            account = account_named(session, next(free for free in names if find_account(session, free) is None))
            account.oidc_subject = identity
        return start_sign_in(session, account)


def renew_token(workspace: Workspace, token: str) -> str:
    """Swap a token that a page has seen for one that only the cookie holds."""
    with workspace.writing() as session:
        current = session.get(SignInRow, hash_token(token), with_for_update=True)
        if current is None or current.expires < time.time():
            raise NotAllowedError("This sign-in has been used. Reload the page.")
        session.delete(current)
        return start_sign_in(session, session.get_one(AccountRow, current.account_id))


def start_sign_in(session: Session, account: AccountRow) -> str:
    token = secrets.token_urlsafe(32)
    session.exec(delete(SignInRow).where(col(SignInRow.expires) < time.time()))
    session.add(SignInRow(token_hash=hash_token(token), account_id=account.id, expires=time.time() + SIGN_IN_SECONDS))
    return token


def sign_out(workspace: Workspace, token: str) -> None:
    with workspace.writing() as session:
        session.exec(delete(SignInRow).where(col(SignInRow.token_hash) == hash_token(token)))
