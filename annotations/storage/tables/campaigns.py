"""The queue, its rounds and guidelines, and what a model suggests ahead of it."""

from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint, false
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, json_column, now, part_of


def _off() -> Any:
    return Field(default=False, sa_column_kwargs={"server_default": false()})


class SuggestionRow(SQLModel, table=True):
    """The hint for one pair."""

    __tablename__ = "suggestion"
    pair_id: int = part_of("pair", primary_key=True)
    probability: float = Field(sa_type=Double)
    label: int


class SuggestedRow(SQLModel, table=True):
    """What a model made of one document. It no longer changes once someone has been shown it.

    `edition` is what the campaign asked for. `source` is what answered: a run or a resolver, with the number
    of the adapted `version`, or 0. `notice` says why that is not the one asked for. `mentions` are for blind labelling,
    and null where they are the parser's alone. `chains` is null where imported predictions lack the document.
    """

    __tablename__ = "suggested"
    document_id: int = part_of("document", primary_key=True)
    edition: str
    source: str
    version: int
    title: str
    notice: str
    doubt: float = Field(sa_type=Double, index=True)
    created: float = now()
    mentions: list[list[int]] | None = json_column(default=None)
    chains: list[dict[str, Any]] | None = json_column(default=None)
    links: list[dict[str, Any]] = json_column()


class AdaptationRow(Numbered, table=True):
    """One attempt to adapt the model `source`. Only the version in use has an `artefact`.

    `before` and `after` are corrections per 100 mentions, on `held_back` documents that neither model has seen.
    """

    __tablename__ = "adaptation"
    project_id: int = part_of("project", index=True)
    source: str
    version: int | None = None
    artefact: str | None = None
    learnt: int = 0
    held_back: int = 0
    before: float | None = Field(default=None, sa_type=Double)
    after: float | None = Field(default=None, sa_type=Double)
    created: float = now()


class LearntRow(SQLModel, table=True):
    """A document that an adapted version has learnt from."""

    __tablename__ = "learnt"
    adaptation_id: int = part_of("adaptation", primary_key=True)
    document_id: int = part_of("document", primary_key=True, index=True)


class AssignmentRow(SQLModel, table=True):
    """A person holds a document until `expires`, or for good once they have finished it.

    It was `given` by hand, or is held by an admin or adjudicator who is only `looking`. `assisted` says for good that
    they were handed its suggestions. `completed` is when they first completed its chains, and `corrections` is how far
    those, with their number of `mentions`, are from the suggestions.
    """

    __tablename__ = "assignment"
    __table_args__ = (Index("ix_assignment_person", "account_id", "finished", "created"),)
    document_id: int = part_of("document", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    expires: float = Field(sa_type=Double)
    finished: bool = False
    is_check: bool = False
    created: float = now()
    skipped: bool = _off()
    given: bool = _off()
    looking: bool = _off()
    assisted: bool = _off()
    completed: float | None = Field(default=None, sa_type=Double, index=True)
    corrections: int | None = None
    mentions: int | None = None


class BookmarkRow(SQLModel, table=True):
    """A person has had every open document before `priority`. Triggers move it back when one appears there.

    Labelling by pair passes over the documents that have none, so it has a bookmark of its own.
    """

    __tablename__ = "bookmark"
    __table_args__ = (Index("ix_bookmark_place", "project_id", "priority"),)
    project_id: int = part_of("project", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    by_pair: bool = Field(primary_key=True)
    priority: float = Field(sa_type=Double)
    served: int


class FlagRow(SQLModel, table=True):
    __tablename__ = "flag"
    document_id: int = part_of("document", primary_key=True)
    account_id: int = part_of("account", primary_key=True)
    reason: str
    note: str
    created: float = now()


class GuidelinesRow(SQLModel, table=True):
    """A version, in Markdown. The first has a row only once there is a second."""

    __tablename__ = "guidelines"
    project_id: int = part_of("project", primary_key=True)
    version: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    created: float = now()
    reviews: str
    threads: str


class RoundRow(Numbered, table=True):
    """It is open until it is `closed`."""

    __tablename__ = "round"
    __table_args__ = (UniqueConstraint("project_id", "name"), FRESH_IDS)
    project_id: int = part_of("project")
    name: str
    overlap: float = Field(sa_type=Double)
    annotators: int
    guidelines_version: int
    created: float = now()
    closed: float | None = Field(default=None, sa_type=Double)


class RoundPersonRow(SQLModel, table=True):
    __tablename__ = "round_person"
    round_id: int = part_of("round", primary_key=True)
    account_id: int = part_of("account", primary_key=True, index=True)


class RoundDocumentRow(SQLModel, table=True):
    """A document is in one round at most. `wanted` is how many people should label it."""

    __tablename__ = "round_document"
    __table_args__ = (Index("ix_round_document_place", "round_id", "position"),)
    document_id: int = part_of("document", primary_key=True)
    round_id: int = part_of("round")
    position: int
    wanted: int
