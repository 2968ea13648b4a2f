"""Opinions that have been found."""

from sqlmodel import SQLModel

from annotations.storage.tables.columns import now, part_of


class SurveyRow(SQLModel, table=True):
    """The opinions last found in a project. `source` says in which documents, and `resolver` with which model."""

    __tablename__ = "survey"
    project_id: int = part_of("project", primary_key=True)
    job_id: int
    source: str
    resolver: str
    artefact: str
    created: float = now()
