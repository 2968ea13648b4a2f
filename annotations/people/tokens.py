"""API tokens. A token has its owner's rights of the moment, and only its hash is stored."""

import secrets
from dataclasses import dataclass

from sqlmodel import Session, col, select

from annotations.people.accounts import UNNAMED, can_sign_in, find_account, operator
from annotations.people.rights import Person, has_accounts
from annotations.people.sign_in import hash_token
from annotations.storage.tables.people import AccountRow, ApiTokenRow
from annotations.storage.workspace import Workspace
from annotations.typed_text import required
from core.errors import InputError, NotAllowedError
from core.formats.io.decoding import storable

# Lets a scanner, or a person, know a leaked token for what it is.
_PREFIX = "cdk_"


@dataclass(frozen=True)
class ApiToken:
    name: str
    created: float


def create_token(person: Person, name: str) -> str:
    """Returns the token, which cannot be shown again."""
    name, token = required(name, "a name for the token"), _PREFIX + secrets.token_urlsafe(32)
    with person.workspace.writing() as session:
        if any(row.name == name for row in _tokens_of(session, person)):
            raise InputError(f"There is already a token named {name!r}. Revoke it, or choose another name.")
        session.add(ApiTokenRow(token_hash=hash_token(token), account_id=person.id, name=name))
    return token


def list_tokens(person: Person) -> list[ApiToken]:
    with person.workspace.reading() as session:
        return [ApiToken(row.name, row.created) for row in _tokens_of(session, person)]


def revoke_token(person: Person, name: str) -> None:
    with person.workspace.writing() as session:
        row = next((row for row in _tokens_of(session, person) if row.name == storable(name).strip()), None)
        if row is None:
            raise InputError(f"{person.name} has no token named {name!r}.")
        session.delete(row)


def token_holder(workspace: Workspace, token: str) -> Person | None:
    token_hash = hash_token(token)
    with workspace.reading() as session:
        account = session.exec(select(AccountRow).join(ApiTokenRow).where(ApiTokenRow.token_hash == token_hash)).first()
    return None if account is None else Person(workspace, account.id, account.name, "token", token_hash)


def token_owner(workspace: Workspace, name: str | None) -> Person:
    """The person whose tokens the command line manages. A workspace without accounts needs no name."""
    with workspace.reading() as session:
        account, needs_account = find_account(session, name or UNNAMED), has_accounts(session)
    if needs_account and (account is None or not can_sign_in(account)):
        raise InputError("Name an account with --user. `corefdesk users list` shows them.")
    return operator(workspace, name or UNNAMED)


def _tokens_of(session: Session, person: Person) -> list[ApiTokenRow]:
    person.is_workspace_admin(session)  # Raises once they are signed out.
    if person.trust == "token":
        raise NotAllowedError("A token cannot manage tokens. Sign in to the app.")
    return list(session.exec(select(ApiTokenRow).filter_by(account_id=person.id).order_by(col(ApiTokenRow.created))))
