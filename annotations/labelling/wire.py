"""The operations that the Annotate page sends. Each has an id from the browser, so sending it again is harmless."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from core.documents import Answer
from core.errors import InputError
from core.formats.io.json_values import storable_value
from core.labels.labelling import State

RowId = Annotated[int, Field(ge=1, lt=2**31)]
Offsets = tuple[int, int]
_EntityId = Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
_Note = Annotated[str, Field(max_length=5000)]


class Sent(BaseModel):
    """`after` is the last operation on the document that the sending tab knew of."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    document: RowId
    after: str | None = None


class SentAnswer(Sent):
    """`last` says that it leaves no pair of the document open.

    Format 1 sent no `type`. It gave `basis` and `hinted` itself, and its `after` was about the pair.
    """

    type: Literal["answer"] | None = None
    pair: RowId
    answer: Answer
    note: _Note = ""
    last: bool = False
    basis: Literal["pair", "entity", "new", "not_referring", "implied"] = "pair"
    hinted: bool = False


class _Placed(BaseModel):
    span: Offsets
    entity: _EntityId | None = None
    state: State | None = None


class _Described(BaseModel):
    kind: str | None = Field(None, max_length=200)
    number: int | None = Field(None, ge=1, le=1_000_000)


class SentEdit(Sent):
    """Only what changed. An entity's `kind` stays as it is unless it is given."""

    put: list[_Placed] = []
    drop: list[Offsets] = []
    restore: list[Offsets] = []
    entities: dict[_EntityId, _Described] = {}
    complete: bool | None = None
    note: _Note | None = None


class SentSighting(Sent):
    pairs: list[RowId] = []
    suggested_by: str | None = Field(None, min_length=1, max_length=200)


class SentChains(Sent):
    """All of a person's chains, as format 1 sent them with every edit. An old outbox may still hold some."""

    chains: list[dict[str, Any]]
    finished: bool = False
    hinted: bool = False


class SentAside(Sent):
    """Skipping or flagging a document."""

    aside: Literal["skip", "flag"]
    reason: str | None = None
    note: _Note = ""


_TYPES: dict[str, type[Sent]] = {"answer": SentAnswer, "edit": SentEdit, "seen": SentSighting}
_UNTYPED: dict[str, type[Sent]] = {"aside": SentAside, "chains": SentChains, "pair": SentAnswer}


def read_operation(record: Any) -> Sent:
    """Raises InputError for one that is not valid. Half an emoji in a note is no reason to lose a label."""
    model = None
    if isinstance(record, dict):
        model = _TYPES.get(str(record.get("type"))) or next((m for key, m in _UNTYPED.items() if key in record), None)
    if model is None:
        raise InputError("It is no answer, edit, skip or flag.")
    try:
        return model.model_validate(storable_value(record))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"Its “{'.'.join(map(str, problem['loc']))}” is not valid: {problem['msg']}.") from None
