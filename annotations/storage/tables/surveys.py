"""Analyses of opinions, and what users have corrected in them."""

from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, now, part_of


class SurveyRow(Numbered, table=True):
    """One analysis. `source` says of which documents, and `resolver` with which model. `product_column` and `kind` are
    the user's choices; an empty column means that there is none."""

    __tablename__ = "survey"
    __table_args__ = (FRESH_IDS,)
    project_id: int = part_of("project", index=True)
    job_id: int
    name: str
    source: str
    resolver: str
    product_column: str | None = None
    kind: str | None = None
    artefact: str
    created: float = now()


class AttributeEditRow(SQLModel, table=True):
    """See `core.opinions.grouping.AttributeEdit`."""

    __tablename__ = "attribute_edit"
    project_id: int = part_of("project", primary_key=True)
    group_key: str = Field(primary_key=True)
    leader: str
    name: str | None = None
    hidden: bool = False


class RejectedOpinionRow(SQLModel, table=True):
    """An opinion that was read wrongly, known by hashes alone. `text_hash` is its review's."""

    __tablename__ = "rejected_opinion"
    project_id: int = part_of("project", primary_key=True)
    fingerprint: str = Field(primary_key=True)
    text_hash: str
