"""The rows of the judgement table as the operations that `core.labels` folds, and back."""

from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, case, exists, select
from sqlmodel import Session

from annotations.storage.tables.labels import JudgementRow
from core.documents import ChainJudgement, Judgement, Span, Spans
from core.formats.native import chain_from_record, chain_to_record
from core.labels.labelling import Edit, Mention, Operation

_TABLE: Any = JudgementRow.__table__  # type: ignore[attr-defined]
_LATER = _TABLE.alias("later")
_IS_REPLACED = exists().where(
    _LATER.c.document_id == _TABLE.c.document_id,
    _LATER.c.account_id == _TABLE.c.account_id,
    _LATER.c.id > _TABLE.c.id,
    _LATER.c.chains.is_not(None),
)
_IS_WHOLE = _TABLE.c.chains.is_not(None)
_LATEST_CHAINS = case((_IS_WHOLE, case((~_IS_REPLACED, _TABLE.c.chains))))
_PLAIN = [column for column in _TABLE.columns if column.name != "chains"]
# Named tuples give up their fields several times faster than rows or model objects.
StoredOperation = namedtuple("StoredOperation", [*(column.name for column in _PLAIN), "is_whole", "chains"])  # type: ignore[misc]
_ROWS_AT_ONCE = 200


def iso_time(seconds: float) -> str:
    """One fixed width and zone, so that these strings sort as the times do."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds")


def operations_query(*conditions: ColumnElement[bool], every_version: bool = False) -> Select[Any]:
    """By document, oldest first. Whole chains that later ones replaced are left unread, unless `every_version`."""
    chains = _TABLE.c.chains if every_version else _LATEST_CHAINS
    query = select(*_PLAIN, _IS_WHOLE, chains).where(*conditions).order_by(_TABLE.c.document_id, _TABLE.c.id)
    return query.execution_options(yield_per=_ROWS_AT_ONCE)


def stream_rows(session: Session, query: Select[Any], parameters: Mapping[str, Any]) -> Iterator[Any]:
    with session.connection().execute(query, parameters) as rows:
        yield from map(StoredOperation._make, rows)


def as_operations(
    rows: Iterable[Any], names: Mapping[int, str], pairs: Mapping[int, Spans], text: str
) -> Iterator[Operation]:
    """Of one document's rows."""
    saw_hints = set()
    for row in rows:
        who = names[row.account_id]
        marks = {"time": iso_time(row.created), "check": row.is_check, "suggested_by": tuple(row.suggested_by or ())}
        if row.pair_id is not None:
            yield Judgement(who, *pairs[row.pair_id], row.answer, row.note, row.hinted, basis=row.basis, **marks)
        elif not row.is_whole:
            yield Edit(who, **_edit_fields(row.edit), hinted=row.hinted, **marks)
        elif row.chains is not None:
            chains = tuple(chain_from_record(record, text) for record in row.chains)
            unsure = tuple(map(Span._make, (row.edit or {}).get("unsure", ())))
            hinted = row.hinted or who in saw_hints
            yield ChainJudgement(who, chains, row.finished, hinted, unsure=unsure, note=row.note, **marks)
        elif row.hinted:
            saw_hints.add(who)


def row_values(operation: Operation, pair_ids: Mapping[Spans, int]) -> dict[str, Any]:
    """What the operation says. Whose it is, in which document and when are the caller's to add."""
    values = {"pair_id": None, "answer": None, "basis": "chains", "note": "", "chains": None, "edit": None}
    values |= {"finished": False, "hinted": operation.hinted, "is_check": operation.check}  # type: ignore[dict-item]
    content: dict[str, Any] = {"suggested_by": list(operation.suggested_by) or None}
    if isinstance(operation, Judgement):
        content |= {"pair_id": pair_ids[operation.mention, operation.anaphor], "answer": operation.answer}
        content |= {"basis": operation.basis, "note": operation.note}
    elif isinstance(operation, ChainJudgement):
        content |= {"chains": list(map(chain_to_record, operation.chains)), "finished": operation.finished}
        content |= {"note": operation.note, "edit": {"unsure": operation.unsure} if operation.unsure else None}
    else:
        content |= {"edit": _edit_record(operation), "finished": bool(operation.complete)}
    return values | content


def _edit_record(edit: Edit) -> dict[str, Any]:
    lists = {
        "put": [[*span, *mention] for span, mention in edit.put.items()],
        "drop": edit.drop,
        "restore": edit.restore,
        "kinds": edit.kinds,
        "numbers": edit.numbers,
    }
    single = {"complete": edit.complete, "note": edit.note}
    return {name: v for name, v in lists.items() if v} | {name: v for name, v in single.items() if v is not None}


def _edit_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **record,
        "put": {Span(start, end): Mention(entity, state) for start, end, entity, state in record.get("put", ())},
        "drop": tuple(map(Span._make, record.get("drop", ()))),
        "restore": tuple(map(Span._make, record.get("restore", ()))),
    }
