"""The tables. Times are seconds since the epoch. A change here needs a migration; a test compares the two.

A backup copies the artefacts that a column named `artefact` points to.
"""

import secrets
import time
from typing import Any

from sqlalchemy import JSON, BigInteger, CheckConstraint, Double, Index, UniqueConstraint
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
_FRESH_IDS = {"sqlite_autoincrement": True}


def _part_of(table: str, **options: Any) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


def _json(**options: Any) -> Any:
    return Field(sa_type=JSON(none_as_null=True), **options)


def _now() -> Any:
    return Field(default_factory=time.time, sa_type=Double)


def _one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(map(repr, values))})", name=column)


def _zero() -> Any:
    return Field(default=0, sa_column_kwargs={"server_default": "0"})


class _Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)


class _AboutSpans(SQLModel):
    mention_start: int
    mention_end: int
    anaphor_start: int
    anaphor_end: int

    @property
    def spans(self) -> tuple[Span, Span]:
        return Span(self.mention_start, self.mention_end), Span(self.anaphor_start, self.anaphor_end)


def span_columns(mention: Span, anaphor: Span) -> dict[str, Any]:
    return dict(zip(_AboutSpans.model_fields, (*mention, *anaphor), strict=True))


class AccountRow(_Numbered, table=True):
    """Without a password or an OIDC subject it is only a name that labels are filed under."""

    __tablename__ = "account"
    __table_args__ = (_FRESH_IDS,)
    name: str
    name_key: str = Field(unique=True)
    password_hash: str | None = None
    oidc_subject: str | None = Field(default=None, unique=True)
    is_admin: bool = False


class SignInRow(SQLModel, table=True):
    __tablename__ = "sign_in"
    token_hash: str = Field(primary_key=True)
    account_id: int = _part_of("account", index=True)
    expires: float = Field(sa_type=Double)


class ApiTokenRow(SQLModel, table=True):
    __tablename__ = "api_token"
    __table_args__ = (UniqueConstraint("account_id", "name"),)
    token_hash: str = Field(primary_key=True)
    account_id: int = _part_of("account")
    name: str
    created: float = _now()


class SignInAttemptRow(_Numbered, table=True):
    __tablename__ = "sign_in_attempt"
    name_key: str = Field(index=True)
    created: float = _now()


class ProjectRow(_Numbered, table=True):
    """`uid` keeps a browser's unsent labels apart from those of another workspace at the same address."""

    __tablename__ = "project"
    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    name: str = Field(unique=True)
    campaign: dict[str, Any] = _json(default_factory=dict)
    cutoff: dict[str, Any] = _json(default_factory=dict)
    created: float = _now()


class MembershipRow(SQLModel, table=True):
    __tablename__ = "membership"
    __table_args__ = (_one_of("role", "annotator", "adjudicator", "admin"),)
    project_id: int = _part_of("project", primary_key=True)
    account_id: int = _part_of("account", primary_key=True)
    role: str


class InvitationRow(_Numbered, table=True):
    """With an `account_id`, it lets its holder take over that name and its labels."""

    __tablename__ = "invitation"
    __table_args__ = (_one_of("role", "annotator", "adjudicator", "admin"),)
    token_hash: str = Field(unique=True)
    project_id: int = _part_of("project")
    account_id: int | None = _part_of("account", default=None)
    role: str
    expires: float = Field(sa_type=Double)


class CorpusRow(_Numbered, table=True):
    """One import. `report` is null until it has finished. `job_id` is the job that does it, if any."""

    __tablename__ = "corpus"
    project_id: int = _part_of("project", index=True)
    name: str
    report: dict[str, Any] | None = _json(default=None)
    job_id: int | None = None
    updated: float = _now()


class DocumentRow(_Numbered, table=True):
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
        _one_of("split", "train", "dev", "test"),
        _FRESH_IDS,
    )
    project_id: int | None = _part_of("project", default=None)
    corpus_id: int = _part_of("corpus", index=True)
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
    record: dict[str, Any] = _json()  # Last, because SQLite reads through a long value to reach what follows it.


class SummaryRow(SQLModel, table=True):
    """What one document's derived gold adds up to. Triggers make the row, and count in `changes` what it has not seen.

    It outlives its document until its `counts` have been taken off the tallies. `version` counts its rewrites.
    `judged`, `disputed` and `known` (fit to be a check item) are 1 or 0. The columns from `genre` to `mentions` are
    null without gold chains, and `unreviewed` is 1 if no adjudicator has accepted those.
    """

    __tablename__ = "summary"
    __table_args__ = (Index("ix_summary_behind", "corpus_id", "changes"),)
    document_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    corpus_id: int = _part_of("corpus")
    changes: int
    version: int = _zero()
    pairs: int = _zero()
    judged: int = _zero()
    disputed: int = _zero()
    open_pairs: int = _zero()
    unanimous_pairs: int = _zero()
    known: int = _zero()
    unreviewed: int = _zero()
    genre: str | None = None
    genre_group: str | None = None
    tokens: int | None = None
    chains: int | None = None
    mentions: int | None = None
    counts: list[list[Any]] | None = _json(default=None)


class TallyRow(SQLModel, table=True):
    """The sum of one count over a corpus's summaries. `key` is a JSON list."""

    __tablename__ = "tally"
    corpus_id: int = _part_of("corpus", primary_key=True)
    topic: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    value: int = Field(sa_type=BigInteger)


class ParseRow(SQLModel, table=True):
    __tablename__ = "parse"
    document_id: int = _part_of("document", primary_key=True)
    record: dict[str, Any] = _json()


class PairRow(_AboutSpans, _Numbered, table=True):
    """`label` is an imported one, given in the file or derived from its chains."""

    __tablename__ = "pair"
    __table_args__ = (
        UniqueConstraint("document_id", "anaphor_start", "anaphor_end", "mention_start", "mention_end", name="uq_pair"),
        CheckConstraint("label IN (0, 1)", name="label"),
    )
    document_id: int = _part_of("document")
    label: int | None = None


class SuggestionRow(SQLModel, table=True):
    __tablename__ = "suggestion"
    pair_id: int = _part_of("pair", primary_key=True)
    probability: float = Field(sa_type=Double)
    label: int


class AssignmentRow(SQLModel, table=True):
    """A person holds a document until `expires`, or for good once they have finished it."""

    __tablename__ = "assignment"
    __table_args__ = (Index("ix_assignment_person", "account_id", "finished", "created"),)
    document_id: int = _part_of("document", primary_key=True)
    account_id: int = _part_of("account", primary_key=True)
    expires: float = Field(sa_type=Double)
    finished: bool = False
    is_check: bool = False
    created: float = _now()


class BookmarkRow(SQLModel, table=True):
    """A person has had every open document before `priority`. Triggers move it back when one appears there."""

    __tablename__ = "bookmark"
    __table_args__ = (Index("ix_bookmark_place", "project_id", "priority"),)
    project_id: int = _part_of("project", primary_key=True)
    account_id: int = _part_of("account", primary_key=True)
    priority: float = Field(sa_type=Double)
    served: int


class JudgementRow(_Numbered, table=True):
    """Append-only. An answer about a pair, or the annotator's chains after an edit."""

    __tablename__ = "judgement"
    __table_args__ = (
        UniqueConstraint("account_id", "operation"),
        Index("ix_judgement_document", "document_id", "account_id"),
        Index("ix_judgement_pair", "pair_id", "account_id"),
        Index("ix_judgement_person", "account_id", "id"),
        _one_of("answer", "yes", "no", "unsure"),
        CheckConstraint("(pair_id IS NULL) = (answer IS NULL) AND (pair_id IS NULL) <> (chains IS NULL)", name="about"),
    )
    operation: str
    document_id: int = _part_of("document")
    account_id: int = _part_of("account")
    pair_id: int | None = _part_of("pair", default=None)
    answer: str | None = None
    basis: str = "pair"
    note: str = ""
    chains: list[dict[str, Any]] | None = _json(default=None)
    finished: bool = False
    hinted: bool = False
    is_check: bool = False
    created: float = _now()


class AdjudicationRow(_Numbered, table=True):
    """Append-only. A decision about a pair or about a document's chains."""

    __tablename__ = "adjudication"
    __table_args__ = (
        Index("ix_adjudication_time", "created", "document_id"),
        CheckConstraint("label IN (0, 1)", name="label"),
        CheckConstraint("(pair_id IS NULL) = (label IS NULL) AND (pair_id IS NULL) <> (chains IS NULL)", name="about"),
    )
    document_id: int = _part_of("document", index=True)
    account_id: int = _part_of("account")
    pair_id: int | None = _part_of("pair", default=None, index=True)
    label: int | None = None
    chains: list[dict[str, Any]] | None = _json(default=None)
    reason: str
    created: float = _now()


class ReferralRow(_Numbered, table=True):
    """Append-only. A pair's gold label is in doubt: it stays, and the pair needs a decision until a later one."""

    __tablename__ = "referral"
    pair_id: int = _part_of("pair", index=True)
    account_id: int = _part_of("account")
    reason: str
    created: float = _now()


class KnowledgeSourceRow(_Numbered, table=True):
    """A domain's mined counts or an uploaded knowledge base. `domain` is empty for the latter."""

    __tablename__ = "knowledge_source"
    __table_args__ = (UniqueConstraint("project_id", "kind", "domain"), _one_of("kind", "mined", "general", "affect"))
    project_id: int = _part_of("project")
    kind: str
    domain: str = ""
    artefact: str
    summary: str
    created: float = _now()


class CurationRow(_Numbered, table=True):
    __tablename__ = "curation"
    __table_args__ = (
        UniqueConstraint("project_id", "domain", "word", "phrase"),
        _one_of("action", "pin", "block", "add"),
    )
    project_id: int = _part_of("project")
    domain: str
    word: str
    phrase: str
    action: str


class SurveyRow(SQLModel, table=True):
    """The opinions last found in a project. `source` says in which documents, and `resolver` with which model."""

    __tablename__ = "survey"
    project_id: int = _part_of("project", primary_key=True)
    job_id: int
    source: str
    resolver: str
    artefact: str
    created: float = _now()


class JobRow(_Numbered, table=True):
    """`attempt` counts the workers that have claimed it; only the latest may report. `curve` holds chart points.

    `result` is the answer of a job that leaves nothing else behind. One that `can_resume` failed for a passing reason,
    such as a full disk, and has kept its files.
    """

    __tablename__ = "job"
    __table_args__ = (_one_of("state", "queued", "running", "done", "failed", "cancelled"),)
    project_id: int = _part_of("project", index=True)
    account_id: int = _part_of("account")
    kind: str
    title: str
    arguments: dict[str, Any] = _json()
    state: str = Field(default="queued", index=True)
    message: str = ""
    fraction: float | None = Field(default=None, sa_type=Double)
    curve: list[dict[str, Any]] = _json(default_factory=list)
    result: dict[str, Any] | None = _json(default=None)
    cancel_requested: bool = False
    can_resume: bool = False
    attempt: int = 0
    created: float = _now()
    updated: float = _now()


class WorkerRow(SQLModel, table=True):
    """A worker's process and the devices that it found, for a web process that never loads torch."""

    __tablename__ = "worker"
    host: str = Field(primary_key=True)
    lane: str = Field(default="", primary_key=True)
    process: int = Field(default=0, primary_key=True)
    devices: list[str] = _json()
    is_busy: bool = False
    updated: float = _now()


class SnapshotRow(_Numbered, table=True):
    """The documents and gold labels that runs trained on, frozen in an artefact and named by their hash."""

    __tablename__ = "snapshot"
    __table_args__ = (UniqueConstraint("project_id", "digest"),)
    project_id: int = _part_of("project")
    digest: str
    artefact: str


class RunRow(_Numbered, table=True):
    """`manifest` is null until it has finished. Another system's predictions make a run without `config`."""

    __tablename__ = "run"
    project_id: int = _part_of("project", index=True)
    job_id: int = _part_of("job", unique=True)
    snapshot_id: int | None = Field(default=None, foreign_key="snapshot.id")
    name: str
    artefact: str
    config: dict[str, Any] | None = _json(default=None)
    manifest: dict[str, Any] | None = _json(default=None)
    created: float = _now()


class SharedModelRow(_Numbered, table=True):
    """A trained model that every project may use. Their runs then point to its artefact, which is no project's."""

    __tablename__ = "shared_model"
    name: str
    artefact: str = Field(unique=True)
    manifest: dict[str, Any] = _json()
    created: float = _now()


class PredictionRow(_AboutSpans, _Numbered, table=True):
    """`gold` and `split` are those of the moment of prediction. Only rows with a split count in a run's scores."""

    __tablename__ = "prediction"
    __table_args__ = (Index("ix_prediction_run", "run_id", "document_id"),)
    run_id: int = _part_of("run")
    document_id: int = _part_of("document", index=True)
    split: str | None = None
    gold: int | None = None
    label: int
    probability: float | None = Field(default=None, sa_type=Double)
    explanation: dict[str, Any] | None = _json(default=None)


class RunDocumentRow(SQLModel, table=True):
    """A document that a run is scored on, with the run's chains and the gold chains of that moment.

    Either is null where there are no complete chains. `known` lists the spans that the project had knowledge of.
    """

    __tablename__ = "run_document"
    run_id: int = _part_of("run", primary_key=True)
    document_id: int = _part_of("document", primary_key=True, index=True)
    split: str
    gold: list[dict[str, Any]] | None = _json(default=None)
    chains: list[dict[str, Any]] | None = _json(default=None)
    known: list[list[int]] = _json()


class ResolutionRow(SQLModel, table=True):
    """A chain run's answer for one document. `choices` has each mention's antecedents with their scores."""

    __tablename__ = "resolution"
    run_id: int = _part_of("run", primary_key=True)
    document_id: int = _part_of("document", primary_key=True, index=True)
    chains: list[dict[str, Any]] = _json()
    choices: list[Any] = _json()


class SavedSliceRow(SQLModel, table=True):
    """`parts` name the slices whose intersection this is."""

    __tablename__ = "saved_slice"
    project_id: int = _part_of("project", primary_key=True)
    name: str = Field(primary_key=True)
    parts: list[str] = _json()
