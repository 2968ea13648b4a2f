"""Who is asking, and what they may do. Every service opens the database through a `Member`, which checks afresh."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, or_, select

from annotations.storage.tables.people import AccountRow, ApiTokenRow, MembershipRow, SignInRow
from annotations.storage.tables.projects import ProjectRow
from annotations.storage.workspace import Workspace
from core.errors import NotAllowedError

Role = Literal["annotator", "adjudicator", "admin"]
# Each role has the rights of those before it.
ROLES: tuple[Role, ...] = get_args(Role)

# Built once, because they run for every label and building a query costs more than running it.
_SIGN_IN_HOLDER = (
    select(AccountRow)
    .join(SignInRow)
    .where(SignInRow.token_hash == bindparam("token_hash"), col(SignInRow.expires) > bindparam("now"))
)
_ROLE = select(MembershipRow.role).where(
    MembershipRow.project_id == bindparam("project"), MembershipRow.account_id == bindparam("person")
)
_TAKE_TURN = select(ProjectRow.id).where(ProjectRow.id == bindparam("project")).with_for_update(key_share=True)
_ANY_ACCOUNT = (
    select(AccountRow.id)
    .where(or_(col(AccountRow.password_hash).is_not(None), col(AccountRow.oidc_subject).is_not(None)))
    .limit(1)
)


@dataclass(frozen=True)
class Person:
    """`trust` says why we believe them.

    "account": they hold the sign-in `token_hash`. "local": they sit at this machine, which is enough for as long as
    the workspace has no accounts. "operator": the command line or the worker, which can reach the database anyway.
    "token": a program holds their API token `token_hash`.
    """

    workspace: Workspace
    id: int
    name: str
    trust: Literal["account", "local", "operator", "token"]
    token_hash: str | None = None

    def is_workspace_admin(self, session: Session) -> bool:
        """Workspace admins create projects and are admins in all of them. Raises once the trust has ended."""
        if self.trust == "operator" or (self.trust == "local" and not has_accounts(session)):
            return True
        if self.trust == "token":
            if session.get(ApiTokenRow, self.token_hash) is None:
                raise NotAllowedError("This token has been revoked.")
            return session.get_one(AccountRow, self.id).is_admin or not has_accounts(session)
        account = sign_in_holder(session, self.token_hash)
        if account is None or self.trust == "local":
            raise NotAllowedError("You are signed out. Reload the page and sign in.")
        return bool(account.is_admin)


@dataclass(frozen=True)
class Member:
    """A person at work in one project."""

    person: Person
    project_id: int

    @property
    def workspace(self) -> Workspace:
        return self.person.workspace

    @property
    def ids(self) -> dict[str, int]:
        """The parameters of queries that are built once."""
        return {"project": self.project_id, "person": self.person.id}

    @contextmanager
    def reading(self, role: Role) -> Iterator[Session]:
        with self.workspace.reading() as session:
            self._require(session, role)
            yield session

    @contextmanager
    def writing(self, role: Role) -> Iterator[Session]:
        with self.workspace.writing() as session:
            self.take_turn(session)
            self._require(session, role)
            yield session

    def take_turn(self, session: Session) -> None:
        """Until the transaction ends, the project's other writers wait, as all do on SQLite."""
        if not self.workspace.is_sqlite:
            session.connection().execute(_TAKE_TURN, self.ids)

    def require(self, role: Role) -> None:
        with self.reading(role):
            pass

    def can(self, role: Role) -> bool:
        try:
            self.require(role)
        except NotAllowedError:
            return False
        return True

    def _require(self, session: Session, role: Role) -> None:
        if self.person.is_workspace_admin(session):
            return
        held = session.connection().scalar(_ROLE, self.ids)
        if held is None:
            raise NotAllowedError("You are not a member of this project. Ask its admin for an invitation.")
        if held not in ROLES[ROLES.index(role) :]:
            raise NotAllowedError(f"This needs the {role} role, and yours is {held}.")


def has_accounts(session: Session) -> bool:
    """Whether anyone can sign in. From then on everyone must."""
    session.flush()
    return session.connection().scalar(_ANY_ACCOUNT) is not None


def sign_in_holder(session: Session, token_hash: str | None) -> Row[Any] | None:
    """The columns of the account."""
    return session.connection().execute(_SIGN_IN_HOLDER, {"token_hash": token_hash, "now": time.time()}).first()
