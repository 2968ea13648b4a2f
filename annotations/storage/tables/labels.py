"""What people label and decide, and the counts of it."""

from typing import Any

from sqlalchemy import BigInteger, CheckConstraint, Index, UniqueConstraint, text
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import AboutSpans, Numbered, json_column, now, one_of, part_of, zero

# A label that was copied from a thread with the same first posts.
IS_SHARED = text("basis = 'shared'")


class SummaryRow(SQLModel, table=True):
    """What one document's derived gold adds up to. Triggers make the row, and count in `changes` what it has not seen.

    It outlives its document until its `counts` have been taken off the tallies. `version` counts its rewrites.
    `judged`, `disputed` and `known` (fit to be a check item) are 1 or 0. The columns from `genre` to `mentions` are
    null without gold chains, and `unreviewed` is 1 if no adjudicator has accepted those. `state` and `held_back` are
    as they would be without review; see `labelling/held_back.py`. `disagreement` counts the differences between its
    labellings, and `assisted` is 1 if its gold rests on labels that were made with a model's help,
    whose sources are in `assisted_by`.
    """

    __tablename__ = "summary"
    __table_args__ = (Index("ix_summary_behind", "corpus_id", "changes"),)
    document_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    corpus_id: int = part_of("corpus")
    changes: int
    version: int = zero()
    pairs: int = zero()
    judged: int = zero()
    disputed: int = zero()
    open_pairs: int = zero()
    unanimous_pairs: int = zero()
    known: int = zero()
    unreviewed: int = zero()
    state: str = Field(default="unlabelled", sa_column_kwargs={"server_default": "unlabelled"})
    held_back: str | None = None
    disagreement: int = zero()
    assisted: int = zero()
    assisted_by: list[str] | None = json_column(default=None)
    genre: str | None = None
    genre_group: str | None = None
    tokens: int | None = None
    chains: int | None = None
    mentions: int | None = None
    counts: list[list[Any]] | None = json_column(default=None)


class TallyRow(SQLModel, table=True):
    """The sum of one count over a corpus's summaries. `key` is a JSON list."""

    __tablename__ = "tally"
    corpus_id: int = part_of("corpus", primary_key=True)
    topic: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    value: int = Field(sa_type=BigInteger)


class PairRow(AboutSpans, Numbered, table=True):
    """`label` is an imported one, given in the file or derived from its chains."""

    __tablename__ = "pair"
    __table_args__ = (
        UniqueConstraint("document_id", "anaphor_start", "anaphor_end", "mention_start", "mention_end", name="uq_pair"),
        CheckConstraint("label IN (0, 1)", name="label"),
    )
    document_id: int = part_of("document")
    label: int | None = None


class JudgementRow(Numbered, table=True):
    """Append-only. One operation on a person's labelling: an answer about a pair, an `edit`, or all their `chains`.

    Whole chains come from format 1 and from files. Their `edit` holds only which mentions are unsure.
    """

    __tablename__ = "judgement"
    __table_args__ = (
        UniqueConstraint("account_id", "operation"),
        Index("ix_judgement_document", "document_id", "account_id", "id"),
        Index("ix_judgement_shared", "document_id", sqlite_where=IS_SHARED, postgresql_where=IS_SHARED),
        Index("ix_judgement_pair", "pair_id", "account_id"),
        Index("ix_judgement_person", "account_id", "id"),
        one_of("answer", "yes", "no", "unsure"),
        CheckConstraint(
            "(pair_id IS NULL) = (answer IS NULL) AND (pair_id IS NULL) <> (chains IS NULL AND edit IS NULL)",
            name="about",
        ),
    )
    operation: str
    document_id: int = part_of("document")
    account_id: int = part_of("account")
    pair_id: int | None = part_of("pair", default=None)
    answer: str | None = None
    basis: str = "pair"
    note: str = ""
    chains: list[dict[str, Any]] | None = json_column(default=None)
    finished: bool = False
    hinted: bool = False
    is_check: bool = False
    created: float = now()
    suggested_by: list[str] | None = json_column(default=None)
    edit: dict[str, Any] | None = json_column(default=None)


class SightingRow(Numbered, table=True):
    """A model's help was on a person's screen: its hint for a pair, or else its suggestions for the document."""

    __tablename__ = "sighting"
    __table_args__ = (
        Index("ix_sighting_document", "document_id", "account_id"),
        CheckConstraint("(pair_id IS NULL) <> (suggested_by IS NULL)", name="about"),
    )
    document_id: int = part_of("document")
    account_id: int = part_of("account")
    pair_id: int | None = part_of("pair", default=None, index=True)
    suggested_by: str | None = None


class AdjudicationRow(Numbered, table=True):
    """Append-only. A decision about a pair or about a document's chains."""

    __tablename__ = "adjudication"
    __table_args__ = (
        Index("ix_adjudication_time", "created", "document_id"),
        Index("ix_adjudication_account_id", "account_id", "id"),
        CheckConstraint("label IN (0, 1)", name="label"),
        CheckConstraint("(pair_id IS NULL) = (label IS NULL) AND (pair_id IS NULL) <> (chains IS NULL)", name="about"),
    )
    document_id: int = part_of("document", index=True)
    account_id: int = part_of("account")
    pair_id: int | None = part_of("pair", default=None, index=True)
    label: int | None = None
    chains: list[dict[str, Any]] | None = json_column(default=None)
    reason: str
    created: float = now()


class ReferralRow(Numbered, table=True):
    """Append-only. A pair's gold label is in doubt: it stays, and the pair needs a decision until a later one."""

    __tablename__ = "referral"
    pair_id: int = part_of("pair", index=True)
    account_id: int = part_of("account")
    reason: str
    created: float = now()
