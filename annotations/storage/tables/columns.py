"""The columns and constraints that several tables have."""

import time
from typing import Any

from sqlalchemy import JSON, CheckConstraint, Double
from sqlmodel import Field, SQLModel

from core.documents import Span

# Named constraints let a later migration alter them on SQLite.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ck": "ck_%(table_name)s_%(constraint_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}

# Or SQLite would give a deleted row's id out again, while browsers and summaries still know it.
FRESH_IDS = {"sqlite_autoincrement": True}


def part_of(table: str, **options: Any) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


def json_column(**options: Any) -> Any:
    return Field(sa_type=JSON(none_as_null=True), **options)


def now() -> Any:
    return Field(default_factory=time.time, sa_type=Double)


def one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(map(repr, values))})", name=column)


def zero() -> Any:
    return Field(default=0, sa_column_kwargs={"server_default": "0"})


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)


class AboutSpans(SQLModel):
    mention_start: int
    mention_end: int
    anaphor_start: int
    anaphor_end: int

    @property
    def spans(self) -> tuple[Span, Span]:
        return Span(self.mention_start, self.mention_end), Span(self.anaphor_start, self.anaphor_end)


def span_columns(mention: Span, anaphor: Span) -> dict[str, Any]:
    return dict(zip(AboutSpans.model_fields, (*mention, *anaphor), strict=True))
