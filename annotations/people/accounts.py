"""Accounts and their passwords."""

import unicodedata
from dataclasses import dataclass

from sqlmodel import Session, col, delete, select

from annotations.people.passwords import hash_password
from annotations.people.rights import Person, has_accounts
from annotations.storage.tables.people import (
    AccountRow,
    ApiTokenRow,
    InvitationRow,
    ResetLinkRow,
    SignInAttemptRow,
    SignInRow,
)
from annotations.storage.workspace import Workspace
from annotations.typed_text import required
from core.errors import InputError, NotAllowedError
from core.formats.io.decoding import storable

UNNAMED = "local user"


@dataclass(frozen=True)
class Account:
    name: str
    is_admin: bool
    can_sign_in: bool


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or Unicode form are one name."""
    return " ".join(unicodedata.normalize("NFKC", storable(name)).casefold().split())


def find_account(session: Session, name: str) -> AccountRow | None:
    return session.exec(select(AccountRow).where(AccountRow.name_key == name_key(name))).first()


def account_named(session: Session, name: str) -> AccountRow:
    """The account of that name; a new one cannot sign in."""
    account = find_account(session, name)
    if account is None:
        account = AccountRow(name=required(name, "a name"), name_key=name_key(name))
        session.add(account)
        session.flush()
    return account


def can_sign_in(account: AccountRow) -> bool:
    return account.password_hash is not None or account.oidc_subject is not None


def operator(workspace: Workspace, name: str = UNNAMED) -> Person:
    """The person behind the command line."""
    with workspace.writing() as session:
        account = account_named(session, name)
    return Person(workspace, account.id, account.name, "operator")


def store_password(session: Session, account: AccountRow, password_hash: str) -> None:
    """Also ends the account's sign-ins, tokens and reset links, and lifts its limit on failed sign-ins."""
    # Names chosen while the workspace had no accounts were never proved, so the first password ends them all.
    for ended in (delete(SignInRow), delete(ApiTokenRow), delete(ResetLinkRow)):
        session.exec(ended.filter_by(account_id=account.id) if has_accounts(session) else ended)
    session.exec(delete(SignInAttemptRow).where(col(SignInAttemptRow.name_key) == account.name_key))
    account.password_hash = password_hash


def add_account(person: Person, name: str, password: str, admin: bool) -> None:
    """Let a name sign in; it keeps the labels already filed under it. The first account is always an admin."""
    password_hash = hash_password(password)
    with person.workspace.writing() as session:
        _require_admin(person, session)
        account = account_named(session, name)
        if can_sign_in(account):
            raise InputError(f"{account.name} already has an account. `corefdesk users reset-password` resets it.")
        account.is_admin = admin or not has_accounts(session)
        store_password(session, account, password_hash)


def reset_password(person: Person, name: str, password: str) -> None:
    password_hash = hash_password(password)
    with person.workspace.writing() as session:
        reset_account(session, account_to_reset(session, person, name), password_hash)


def account_to_reset(session: Session, admin: Person, name: str) -> AccountRow:
    _require_admin(admin, session)
    account = find_account(session, name)
    if account is None or not can_sign_in(account):
        raise InputError(f"There is no account named {name!r}. `corefdesk users list` shows them.")
    return account


def reset_account(session: Session, account: AccountRow, password_hash: str) -> None:
    """Someone else may have had the old password, so the links that the account gave out end too."""
    store_password(session, account, password_hash)
    for links in (InvitationRow, ResetLinkRow):
        session.exec(delete(links).filter_by(made_by=account.id))


def list_accounts(person: Person) -> list[Account]:
    with person.workspace.reading() as session:
        _require_admin(person, session)
        rows = session.exec(select(AccountRow).where(AccountRow.name != UNNAMED).order_by(AccountRow.name_key))
        return [Account(row.name, row.is_admin, can_sign_in(row)) for row in rows]


def accounts_exist(workspace: Workspace) -> bool:
    with workspace.reading() as session:
        return has_accounts(session)


def _require_admin(person: Person, session: Session) -> None:
    if not person.is_workspace_admin(session):
        raise NotAllowedError("Only an admin of the workspace can manage accounts.")
