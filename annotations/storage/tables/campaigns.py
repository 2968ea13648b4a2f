"""The queue and its suggestions."""

from sqlalchemy import Double, Index
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import now, part_of


class SuggestionRow(SQLModel, table=True):
    __tablename__ = "suggestion"
    pair_id: int = part_of("pair", primary_key=True)
    probability: float = Field(sa_type=Double)
    label: int


class AssignmentRow(SQLModel, table=True):
    """A person holds a document until `expires`, or for good once they have finished it."""

    __tablename__ = "assignment"
    __table_args__ = (Index("ix_assignment_person", "account_id", "finished", "created"),)
    document_id: int = part_of("document", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    expires: float = Field(sa_type=Double)
    finished: bool = False
    is_check: bool = False
    created: float = now()


class BookmarkRow(SQLModel, table=True):
    """A person has had every open document before `priority`. Triggers move it back when one appears there."""

    __tablename__ = "bookmark"
    __table_args__ = (Index("ix_bookmark_place", "project_id", "priority"),)
    project_id: int = part_of("project", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    priority: float = Field(sa_type=Double)
    served: int
