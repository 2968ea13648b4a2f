"""Runs, their answers, and slices of those."""

from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, AboutSpans, Numbered, json_column, now, part_of


class SnapshotRow(Numbered, table=True):
    """The documents and gold labels that runs trained on, frozen in an artefact and named by their hash.

    `gold` marks the state of all the project's gold at the time.
    """

    __tablename__ = "snapshot"
    __table_args__ = (UniqueConstraint("project_id", "digest"),)
    project_id: int = part_of("project")
    digest: str
    artefact: str
    gold: dict[str, Any] | None = json_column(default=None)


class RunRow(Numbered, table=True):
    """`manifest` is null until it has finished. A run without `config` has answers and no model.

    `gold` marks the gold that it was last `scored` on.
    """

    __tablename__ = "run"
    __table_args__ = (FRESH_IDS,)
    project_id: int = part_of("project", index=True)
    job_id: int = part_of("job", unique=True)
    snapshot_id: int | None = Field(default=None, foreign_key="snapshot.id")
    name: str
    artefact: str
    config: dict[str, Any] | None = json_column(default=None)
    manifest: dict[str, Any] | None = json_column(default=None)
    created: float = now()
    gold: dict[str, Any] | None = json_column(default=None)
    scored: float | None = Field(default=None, sa_type=Double)


class SharedModelRow(Numbered, table=True):
    """A trained model that every project may use. Their runs then point to its artefact, which is no project's."""

    __tablename__ = "shared_model"
    name: str
    artefact: str = Field(unique=True)
    manifest: dict[str, Any] = json_column()
    created: float = now()


class PredictionRow(AboutSpans, Numbered, table=True):
    """`gold` and `split` are those of the moment of prediction. Only rows with a split count in a run's scores."""

    __tablename__ = "prediction"
    __table_args__ = (Index("ix_prediction_run", "run_id", "document_id"),)
    run_id: int = part_of("run")
    document_id: int = part_of("document", index=True)
    split: str | None = None
    gold: int | None = None
    label: int
    probability: float | None = Field(default=None, sa_type=Double)
    explanation: dict[str, Any] | None = json_column(default=None)


class RunDocumentRow(SQLModel, table=True):
    """A document that a run is scored on, with the run's chains and the gold chains of that moment.

    Either is null where there are no complete chains. `known` lists the spans that the project had knowledge of.
    """

    __tablename__ = "run_document"
    run_id: int = part_of("run", primary_key=True)
    document_id: int = part_of("document", primary_key=True, index=True)
    split: str
    gold: list[dict[str, Any]] | None = json_column(default=None)
    chains: list[dict[str, Any]] | None = json_column(default=None)
    known: list[list[int]] = json_column()


class ResolutionRow(SQLModel, table=True):
    """A chain run's answer for one document. `choices` has each mention's antecedents with their scores."""

    __tablename__ = "resolution"
    run_id: int = part_of("run", primary_key=True)
    document_id: int = part_of("document", primary_key=True, index=True)
    chains: list[dict[str, Any]] = json_column()
    choices: list[Any] = json_column()


class SavedSliceRow(SQLModel, table=True):
    """`parts` name the slices whose intersection this is."""

    __tablename__ = "saved_slice"
    project_id: int = part_of("project", primary_key=True)
    name: str = Field(primary_key=True)
    parts: list[str] = json_column()
