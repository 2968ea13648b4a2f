"""Accounts, and what lets them in."""

from sqlalchemy import Double, UniqueConstraint
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, now, one_of, part_of


class AccountRow(Numbered, table=True):
    """Without a password or an OIDC subject it is only a name that labels are filed under."""

    __tablename__ = "account"
    __table_args__ = (FRESH_IDS,)
    name: str
    name_key: str = Field(unique=True)
    password_hash: str | None = None
    oidc_subject: str | None = Field(default=None, unique=True)
    is_admin: bool = False


class SignInRow(SQLModel, table=True):
    __tablename__ = "sign_in"
    token_hash: str = Field(primary_key=True)
    account_id: int = part_of("account", index=True)
    expires: float = Field(sa_type=Double)


class ApiTokenRow(SQLModel, table=True):
    __tablename__ = "api_token"
    __table_args__ = (UniqueConstraint("account_id", "name"),)
    token_hash: str = Field(primary_key=True)
    account_id: int = part_of("account")
    name: str
    created: float = now()


class SignInAttemptRow(Numbered, table=True):
    __tablename__ = "sign_in_attempt"
    name_key: str = Field(index=True)
    created: float = now()


class MembershipRow(SQLModel, table=True):
    __tablename__ = "membership"
    __table_args__ = (one_of("role", "annotator", "adjudicator", "admin"),)
    project_id: int = part_of("project", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    role: str


class InvitationRow(Numbered, table=True):
    """With an `account_id`, it lets its holder take over that name and its labels. Format 1 kept no `made_by`."""

    __tablename__ = "invitation"
    __table_args__ = (one_of("role", "annotator", "adjudicator", "admin"), FRESH_IDS)
    token_hash: str = Field(unique=True)
    project_id: int = part_of("project")
    account_id: int | None = part_of("account", default=None)
    role: str
    expires: float = Field(sa_type=Double)
    made_by: int | None = part_of("account", default=None)


class ResetLinkRow(SQLModel, table=True):
    """Lets its holder choose the account's password."""

    __tablename__ = "reset_link"
    token_hash: str = Field(primary_key=True)
    account_id: int = part_of("account")
    made_by: int = part_of("account")
    expires: float = Field(sa_type=Double)
