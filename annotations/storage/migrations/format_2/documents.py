"""Search, the file's own columns, releases, and the splits before a proposed test set."""

import html
import json
import re
import unicodedata
from typing import Any

import sqlalchemy as sa
from alembic import op

_NOT_COLUMNS = {
    *("id", "text", "domain", "split", "turns", "chains", "pairs", "tokens", "sentences", "conversation"),
    *("singletons", "judgements", "adjudications", "chain_judgements", "chain_adjudications", "format_version"),
}
_COUNTS = ("tokens", "chains", "mentions", "pairs", "positive_pairs", "negative_pairs", "entities")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_BATCH = 500


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("corpus", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
    op.create_index("ix_document_conversation", "document", ["project_id", "conversation"])
    op.create_index("ix_document_listing", "document", ["project_id", "id", "corpus_id", "domain", "split", "is_open"])
    _fill(*_create_search())
    _create_releases()
    op.create_table(
        "earlier_split", _part_of("document", primary_key=True), sa.Column("split", sa.String, nullable=False)
    )


def _part_of(table: str, column: str | None = None, **options: Any) -> sa.Column[int]:
    reference = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(column or f"{table}_id", sa.Integer, reference, nullable=False, **options)


def _create_search() -> tuple[sa.Table, sa.Table]:
    texts = op.create_table(
        "search_text", _part_of("document", primary_key=True), sa.Column("words", sa.String, nullable=False)
    )
    fields = op.create_table(
        "document_field",
        _part_of("document", primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        _part_of("corpus"),
        sa.Column("value", sa.String, nullable=False),
    )
    op.create_index("ix_document_field_value", "document_field", ["corpus_id", "name", "value", "document_id"])
    return texts, fields


def _create_releases() -> None:
    op.create_table(
        "release",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("project"),
        _part_of("snapshot"),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("documents", sa.Integer, nullable=False),
        sa.Column("facts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.UniqueConstraint("project_id", "name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "released_document",
        _part_of("release", primary_key=True),
        _part_of("document", primary_key=True),
        _part_of("corpus"),
        *(sa.Column(name, sa.String) for name in ("domain", "genre")),
        *(sa.Column(name, sa.String, nullable=False) for name in ("split", "origin")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in _COUNTS),
        *(sa.Column(f"{part}_digest", sa.String, nullable=False) for part in ("chains", "pairs", "fields")),
    )
    for column in ("document_id", "corpus_id"):
        op.create_index(f"ix_released_document_{column}", "released_document", [column])


def _fill(texts: sa.Table, fields: sa.Table) -> None:
    """As `annotations.documents.search` did when this format was made."""
    connection, last = op.get_bind(), 0
    document = sa.table("document", sa.column("id"), sa.column("corpus_id"), sa.column("record", sa.JSON))
    while rows := connection.execute(
        sa.select(document).where(document.c.id > last).order_by(document.c.id).limit(_BATCH)
    ).all():
        last = rows[-1].id
        connection.execute(texts.insert(), [{"document_id": key, "words": _words(record)} for key, _, record in rows])
        values = [
            {"document_id": key, "corpus_id": corpus_id, "name": name, "value": text}
            for key, corpus_id, record in rows
            for name, value in record.items()
            if name not in _NOT_COLUMNS and isinstance(value, str | int | float) and value != ""
            if max(len(name), len(text := value if isinstance(value, str) else json.dumps(value))) <= 200
        ]
        if values:
            connection.execute(fields.insert(), values)


def _words(record: dict[str, Any]) -> str:
    speakers = dict.fromkeys(turn["speaker"] for turn in record.get("turns", ()) if turn.get("speaker"))
    parts = []
    for text in (record["text"], record["id"], *speakers):
        plain = unicodedata.normalize("NFKD", html.unescape(text).translate(_STRAIGHT)).casefold()
        parts.append("".join(f" {t}" for t in re.findall(r"\w+|[^\w\s]", re.sub("[\u0300-\u036f\ufe0f]", "", plain))))
    return " \n".join(parts) + " "
