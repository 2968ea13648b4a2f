"""Imports, documents, their parses, what finds them, and releases."""

from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, json_column, now, one_of, part_of


class CorpusRow(Numbered, table=True):
    """One import. `report` is null until it has finished. `job_id` is the job that does it, if any."""

    __tablename__ = "corpus"
    __table_args__ = (FRESH_IDS,)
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
        Index("ix_document_conversation", "project_id", "conversation"),
        Index("ix_document_listing", "project_id", "id", "corpus_id", "domain", "split", "is_open"),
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


class EarlierSplitRow(SQLModel, table=True):
    """Where a document was before a proposed test set moved it."""

    __tablename__ = "earlier_split"
    document_id: int = part_of("document", primary_key=True)
    split: str


class SearchTextRow(SQLModel, table=True):
    """A document's id, speakers and text, as `annotations.documents.search.searchable` spells them."""

    __tablename__ = "search_text"
    document_id: int = part_of("document", primary_key=True)
    words: str


class FieldRow(SQLModel, table=True):
    """A short value in one of the imported file's own columns, such as a rating."""

    __tablename__ = "document_field"
    __table_args__ = (Index("ix_document_field_value", "corpus_id", "name", "value", "document_id"),)
    document_id: int = part_of("document", primary_key=True)
    name: str = Field(primary_key=True)
    corpus_id: int = part_of("corpus")
    value: str


class ReleaseRow(Numbered, table=True):
    """A named snapshot of gold. `documents` counts those frozen, and `facts` is what the data card says of that day."""

    __tablename__ = "release"
    __table_args__ = (UniqueConstraint("project_id", "name"), FRESH_IDS)
    project_id: int = part_of("project")
    snapshot_id: int = part_of("snapshot")
    name: str
    note: str
    documents: int
    facts: dict[str, Any] = json_column()
    created: float = now()


class ReleasedDocumentRow(SQLModel, table=True):
    """What one document adds to a release's tables, so that these stay true when it is deleted.

    `origin` is "imported", "blind" or "assisted". The digests tell whether two releases differ in that part.
    """

    __tablename__ = "released_document"
    release_id: int = part_of("release", primary_key=True)
    document_id: int = part_of("document", primary_key=True, index=True)
    corpus_id: int = part_of("corpus", index=True)
    domain: str | None = None
    genre: str | None = None
    split: str
    origin: str
    tokens: int
    chains: int
    mentions: int
    pairs: int
    positive_pairs: int
    negative_pairs: int
    entities: int
    chains_digest: str
    pairs_digest: str
    fields_digest: str
