"""A project's campaign settings, and what they mean for each document's place in the queue."""

from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from sqlalchemy import ColumnElement, Integer, bindparam
from sqlmodel import Session, and_, case, col, func, select, update

from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, GuidelinesRow, RoundDocumentRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.projects import ProjectRow
from core.errors import InputError
from core.formats.io.decoding import storable

# How many people have finished a document.
FINISHED_BY = (
    select(func.count())
    .where(AssignmentRow.document_id == DocumentRow.id, col(AssignmentRow.finished), ~col(AssignmentRow.is_check))
    .scalar_subquery()
)
# How many should: as its round says, or else as a campaign's `overlap_values` do.
WANTED = func.coalesce(
    select(RoundDocumentRow.wanted)
    .where(RoundDocumentRow.document_id == DocumentRow.id)
    .correlate_except(RoundDocumentRow)
    .scalar_subquery(),
    case((col(DocumentRow.draw) < bindparam("overlap"), bindparam("annotators", type_=Integer)), else_=1),
)

# What an admin who opts in to assisted labelling gets, and what a new project starts with.
ASSISTED = {"assisted": True, "resolver": "builtin", "model_proposals": True}
NEW_PROJECT = ASSISTED | {"overlap": 0.2}
MOST_KINDS = 9

# Built once, because they run for every label and building a query costs more than running it.
_REFRESH_OPEN = (
    update(DocumentRow)
    .where(col(DocumentRow.is_open) != and_(col(DocumentRow.for_labelling), WANTED > FINISHED_BY))
    .values(is_open=~col(DocumentRow.is_open))
)
_REFRESH_ONE = _REFRESH_OPEN.where(col(DocumentRow.id) == bindparam("document"))
_SETTINGS = select(ProjectRow.campaign).where(ProjectRow.id == bindparam("project"))


def _default_guidelines(name: str) -> Any:
    path = files(__package__) / "default_guidelines" / f"{name}.txt"
    return Field(path.read_text(encoding="utf-8").strip(), max_length=50_000)


class Campaign(BaseModel):
    """A share `overlap` of the documents goes to `annotators` people, and the rest to one.

    The defaults are those of format 1, since a project stores only what it changed.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    overlap: float = Field(1.0, ge=0, le=1)
    annotators: int = Field(2, ge=2, le=100)
    reservation_minutes: float = Field(30, gt=0, le=7 * 24 * 60)
    check_every: int = Field(10, ge=2, le=1000)
    needs_review: bool = False
    hints: bool = False
    order: Literal["imported", "random", "uncertainty"] = "imported"
    suggesting_run: int | None = None
    resolver: str = "rules"  # By name. It suggests where no run does.
    assisted: bool = False
    adapts: bool = True
    model_proposals: bool = False
    blind_share: float = Field(0.1, ge=0, le=1)
    blind_held_out: bool = True
    blind_overlap: bool = True
    kinds: tuple[str, ...] = ("object", "attribute", "person", "other")
    reason_required: bool = False
    guidelines_version: int = 1
    review_guidelines: str = _default_guidelines("reviews")
    thread_guidelines: str = _default_guidelines("threads")

    @field_validator("kinds")
    @classmethod
    def _distinct_kinds(cls, kinds: tuple[str, ...]) -> tuple[str, ...]:
        kinds = tuple(dict.fromkeys(filter(None, (storable(kind).strip() for kind in kinds))))
        if not 1 <= len(kinds) <= MOST_KINDS or max(map(len, kinds)) > 40:
            raise InputError(f"Give from 1 to {MOST_KINDS} kinds, each of at most 40 characters.")
        return kinds

    @field_validator("review_guidelines", "thread_guidelines")
    @classmethod
    def _storable_guidelines(cls, text: str) -> str:
        return storable(text).strip()

    @property
    def source(self) -> str:
        """The run or the resolver that suggests, as labels name it."""
        return self.resolver if self.suggesting_run is None else f"run:{self.suggesting_run}"

    @property
    def reads_ahead(self) -> bool:
        """Whether a model has anything to prepare before a document is handed out."""
        return self.hints or self.assisted or self.model_proposals

    def is_blind(self, split: str, draw: float, wanted: int) -> bool:
        """The blind share comes from the end of the draw that the overlap reaches last, so it adds to that."""
        return self.assisted and (
            (self.blind_held_out and split != "train")
            or (self.blind_overlap and wanted > 1)
            or draw >= 1 - self.blind_share
        )

    @property
    def overlap_values(self) -> dict[str, Any]:
        return {"overlap": self.overlap, "annotators": self.annotators}


# The changes that give a new project the settings of one from format 1.
FORMAT_1 = Campaign.model_validate({}).model_dump(include=set(NEW_PROJECT))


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
        if _guidelines(campaign) != _guidelines(before):
            campaign = campaign.model_copy(update={"guidelines_version": before.guidelines_version + 1})
            if before.guidelines_version == 1:
                session.add(
                    GuidelinesRow(project_id=project.id, version=1, created=project.created, **_guidelines(before))
                )
            session.add(
                GuidelinesRow(project_id=project.id, version=campaign.guidelines_version, **_guidelines(campaign))
            )
        project.campaign = campaign.model_dump(mode="json", exclude_unset=True)
        ours = col(DocumentRow.project_id) == project.id
        if (campaign.overlap, campaign.annotators) != (before.overlap, before.annotators):
            refresh_open(session, campaign, ours)
        if campaign.order != before.order:
            reset_priorities(session, campaign, ours)
    return campaign


def _guidelines(campaign: Campaign) -> dict[str, Any]:
    return {"reviews": campaign.review_guidelines, "threads": campaign.thread_guidelines}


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
