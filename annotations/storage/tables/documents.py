"""Imports, documents and their parses."""

from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, json_column, now, one_of, part_of


class CorpusRow(Numbered, table=True):
    """One import. `report` is null until it has finished. `job_id` is the job that does it, if any."""

    __tablename__ = "corpus"
    project_id: int = part_of("project", index=True)
    name: str
    report: dict[str, Any] | None = json_column(default=None)
    job_id: int | None = None
    updated: float = now()


class DocumentRow(Numbered, table=True):
    """`project_id` is null until the whole import has succeeded, so no query can see half a corpus.

    `record` is the document as imported, in the native format, without its judgements. `split` is the file's, or the
    one that the document gets once it is labelled. `draw` and `shuffle` are stable, independent numbers in [0, 1)
    that decide its overlap and its place in a random order. `is_open` says that it is `for_labelling` and that
    fewer people have finished it than the campaign wants.
    """

    __tablename__ = "document"
    __table_args__ = (
        UniqueConstraint("project_id", "name"),
        Index("ix_document_queue", "project_id", "is_open", "priority", "id", "draw"),
        Index("ix_document_wanted", "project_id", "for_labelling", "draw"),
        Index("ix_document_checks", "project_id", "is_check"),
        one_of("split", "train", "dev", "test"),
        FRESH_IDS,
    )
    project_id: int | None = part_of("project", default=None)
    corpus_id: int = part_of("corpus", index=True)
    name: str
    domain: str
    split: str
    split_given: bool
    text_hash: str
    conversation: str | None = None
    came_labelled: bool
    for_labelling: bool
    draw: float = Field(sa_type=Double)
    shuffle: float = Field(sa_type=Double)
    is_open: bool = False
    is_check: bool = False
    priority: float = Field(default=0.0, sa_type=Double)
    record: dict[str, Any] = json_column()  # Last, because SQLite reads through a long value to reach what follows it.


class ParseRow(SQLModel, table=True):
    __tablename__ = "parse"
    document_id: int = part_of("document", primary_key=True)
    record: dict[str, Any] = json_column()
