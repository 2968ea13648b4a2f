"""A project's campaign settings, and what they mean for each document's place in the queue."""

from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy import ColumnElement, Integer, bindparam
from sqlmodel import Session, and_, case, col, func, select, update

from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.projects import ProjectRow
from core.errors import InputError

# How many people have finished a document.
FINISHED_BY = (
    select(func.count())
    .where(AssignmentRow.document_id == DocumentRow.id, col(AssignmentRow.finished), ~col(AssignmentRow.is_check))
    .scalar_subquery()
)
# How many should, given a campaign's `overlap_values`.
WANTED = case((col(DocumentRow.draw) < bindparam("overlap"), bindparam("annotators", type_=Integer)), else_=1)

# Built once, because they run for every label and building a query costs more than running it.
_REFRESH_OPEN = (
    update(DocumentRow)
    .where(col(DocumentRow.is_open) != and_(col(DocumentRow.for_labelling), WANTED > FINISHED_BY))
    .values(is_open=~col(DocumentRow.is_open))
)
_REFRESH_ONE = _REFRESH_OPEN.where(col(DocumentRow.id) == bindparam("document"))
_SETTINGS = select(ProjectRow.campaign).where(ProjectRow.id == bindparam("project"))


def _default_guidelines(name: str) -> Any:
    path = files("annotations.campaigns") / "guidelines" / f"{name}.txt"
    return Field(path.read_text(encoding="utf-8").strip(), max_length=50_000)


class Campaign(BaseModel):
    """A share `overlap` of the documents goes to `annotators` people, and the rest to one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    overlap: float = Field(1.0, ge=0, le=1)
    annotators: int = Field(2, ge=2, le=100)
    reservation_minutes: float = Field(30, gt=0, le=7 * 24 * 60)
    check_every: int = Field(10, ge=2, le=1000)
    needs_review: bool = False
    hints: bool = False
    order: Literal["imported", "random", "uncertainty"] = "imported"
    suggesting_run: int | None = None  # None is the rule-based resolver.
    review_guidelines: str = _default_guidelines("reviews")
    thread_guidelines: str = _default_guidelines("threads")

    @property
    def uses_model(self) -> bool:
        return self.hints or self.order == "uncertainty"

    @property
    def overlap_values(self) -> dict[str, Any]:
        return {"overlap": self.overlap, "annotators": self.annotators}


def campaign_of(session: Session, project_id: int) -> Campaign:
    return Campaign.model_validate(session.connection().execute(_SETTINGS, {"project": project_id}).scalar_one())


def read_campaign(member: Member) -> Campaign:
    with member.reading("annotator") as session:
        return campaign_of(session, member.project_id)


def change_campaign(member: Member, **changes: Any) -> Campaign:
    with member.writing("admin") as session:
        project = session.get_one(ProjectRow, member.project_id)
        before = campaign_of(session, project.id)
        try:
            campaign = Campaign.model_validate(project.campaign | changes)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"The setting {problem['loc'][0]} is wrong: {problem['msg']}.") from None
        project.campaign = campaign.model_dump(exclude_unset=True)
        ours = col(DocumentRow.project_id) == project.id
        if (campaign.overlap, campaign.annotators) != (before.overlap, before.annotators):
            refresh_open(session, campaign, ours)
        if campaign.order != before.order:
            reset_priorities(session, campaign, ours)
    return campaign


def refresh_open(session: Session, campaign: Campaign, which: ColumnElement[bool]) -> None:
    """Call after anything that changes how many people have finished a document, or how many should."""
    session.flush()
    session.connection().execute(_REFRESH_OPEN.where(which), campaign.overlap_values)


def refresh_one_open(session: Session, campaign: Campaign, document_id: int) -> None:
    session.connection().execute(_REFRESH_ONE, campaign.overlap_values | {"document": document_id})


def reset_priorities(session: Session, campaign: Campaign, which: ColumnElement[bool]) -> None:
    """Import order, or else a random one, which a model's ranking then replaces for training documents."""
    priority = col(DocumentRow.id) if campaign.order == "imported" else col(DocumentRow.shuffle)
    session.exec(
        update(DocumentRow).where(which).values(priority=priority).execution_options(synchronize_session=False)
    )
