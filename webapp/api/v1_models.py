"""What the REST API takes and gives."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from annotations.labelling.wire import RowId
from annotations.runs.resolve_requests import MOST_DOCUMENTS, check_size

_Offsets = tuple[int, int]


class _Strict(BaseModel):
    """A misspelt field is refused, where it would otherwise change nothing."""

    model_config = ConfigDict(extra="forbid")


class Error(BaseModel):
    error: str


class NewProject(_Strict):
    name: str


class Project(BaseModel):
    id: int
    name: str


class Run(BaseModel):
    id: int
    name: str
    can_predict: bool = Field(
        description="False for another system's imported predictions, and for a cross-validation."
    )


class ImportQuery(_Strict):
    name: str = Field("upload", description="The file's name, for messages and the list of imports.")
    format: str | None = Field(None, description="In place of the detected one.")
    encoding: str | None = Field(None, description="In place of the detected one.")
    domain: str | None = Field(None, description="For documents that name none.")
    genre: str | None = Field(None, description="For documents that name none.")
    text_column: str | None = None
    id_column: str | None = Field(None, description="Empty for none.")
    skip_bad_rows: bool = False
    for_labelling: bool = Field(True, description="Queue unlabelled documents for annotators.")
    keep_markup: bool = Field(False, description="Leave HTML entities and line-break tags in unlabelled text.")


class ExportQuery(_Strict):
    format: str = "native"
    judgements: bool = Field(False, description="With every annotator's labels and every decision.")
    unlabelled: bool = Field(True, description="With the documents that nobody has labelled.")
    run: RowId | None = Field(None, description="This run's predictions in place of gold.")


class Text(BaseModel):
    """A document in the native format, which may also have `turns` and the `pairs` to score."""

    model_config = ConfigDict(extra="allow")
    text: str
    id: str | int | None = None
    domain: str | None = None


class Texts(_Strict):
    documents: list[Text] = Field(min_length=1, max_length=MOST_DOCUMENTS)
    run: RowId | str | None = Field(
        None,
        union_mode="left_to_right",
        description="A run's id, builtin, rules, or a plug-in's name. Without one, the rule-based resolver answers.",
    )
    singletons: bool = Field(False, description="With what is mentioned only once, as chains of one mention.")

    @field_validator("documents", mode="before")
    @classmethod
    def _refuse_too_many(cls, documents: object) -> object:
        """Counts them before any is validated, which for a large body takes seconds."""
        if isinstance(documents, list):
            check_size(len(documents), 0)
        return documents


class Chain(BaseModel):
    mentions: list[_Offsets] = Field(description="Half-open offsets in code points.")
    kind: str | None = Field(None, exclude_if=lambda kind: kind is None, description="If the model gives kinds.")


class Pair(BaseModel):
    mention: _Offsets
    anaphor: _Offsets
    label: int
    probability: float


class Resolution(BaseModel):
    id: str
    text: str
    chains: list[Chain]
    pairs: list[Pair]


class Resolved(BaseModel):
    documents: list[Resolution]


class Job(BaseModel):
    id: int
    kind: str
    title: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    message: str = Field(description="The current step, what was done, or why it failed.")
    fraction: float | None = Field(description="How far a running job has got, if that is known.")
    result: Resolved | None = Field(None, description="Of a finished prediction.")
