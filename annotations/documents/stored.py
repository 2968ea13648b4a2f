"""Stored documents, read back with their pairs and everyone's judgements. Callers have checked the right to."""

from collections import defaultdict, namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar, cast

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, col, exists, or_, select

from annotations.labelling.operation_rows import as_operations, iso_time, operations_query, stream_rows
from annotations.storage.tables.documents import DocumentRow, ParseRow
from annotations.storage.tables.labels import AdjudicationRow, JudgementRow, PairRow
from annotations.storage.tables.people import AccountRow
from core.documents import Adjudication, Chain, ChainAdjudication, Document, Pair, Span, Spans, Split
from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.native import chain_from_record, from_record
from core.labels.gold import Gold, derive_gold
from core.labels.histories import fold_histories
from core.labels.labelling import Labelling
from core.labels.partition import HeadFinder
from core.text.parses import Parse

_BATCH = 200
_Item = TypeVar("_Item")
_OWNERS = select(DocumentRow.id, DocumentRow.project_id).where(col(DocumentRow.id).in_(bindparam("ids")))

_AMONG = col(JudgementRow.document_id).in_(bindparam("ids", expanding=True))
_OPERATIONS = {every: operations_query(_AMONG, every_version=every) for every in (False, True)}

WAS_JUDGED = or_(
    exists().where(col(JudgementRow.document_id) == DocumentRow.id),
    exists().where(col(AdjudicationRow.document_id) == DocumentRow.id),
)
HAS_LABELS = or_(col(DocumentRow.came_labelled), WAS_JUDGED)


@dataclass(frozen=True)
class StoredDocument:
    """`document` has every stored pair, with its imported label, and the histories. `imported` has neither added.

    `labellings` are by name. `gold` is as it would be without review.
    """

    id: int
    split: Split
    imported: Document
    document: Document
    pair_ids: Mapping[Spans, int]
    labellings: Mapping[str, Labelling]
    gold: Gold


def in_project(project_id: Any) -> ColumnElement[bool]:
    """For a query about few documents. The addition keeps SQLite from starting at all of the project's."""
    return col(DocumentRow.project_id) + 0 == project_id


def stored_documents(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> Iterator[StoredDocument]:
    """In import order, a batch at a time."""
    for ids in batches(document_ids(session, project_id, *conditions)):
        yield from documents_by_id(session, ids)


def document_ids(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> list[int]:
    return sorted(session.exec(select(DocumentRow.id).where(DocumentRow.project_id == project_id, *conditions)))


def ids_in_project(session: Session, project_id: int, ids: Iterable[int]) -> list[int]:
    """Those of them that are the project's, in import order."""
    owned = (session.connection().execute(_OWNERS, {"ids": batch}) for batch in batches(list(ids)))
    return sorted({key for rows in owned for key, owner in rows if owner == project_id})


def named_ids(session: Session, project_id: int, names: Iterable[str]) -> dict[str, int]:
    """Raises InputError for a name that the project does not have."""
    wanted = list(dict.fromkeys(map(storable, names)))
    ours = select(DocumentRow.name, DocumentRow.id).where(DocumentRow.project_id == project_id)
    ids_by_name: dict[str, int] = {}
    for batch in batches(wanted):
        ids_by_name.update(session.exec(ours.where(col(DocumentRow.name).in_(batch))).all())
    if missing := [name for name in wanted if name not in ids_by_name]:
        raise InputError(f"This project has no document {missing[0]!r}. Give ids as they were imported.")
    return ids_by_name


def batches(items: Sequence[_Item], size: int = _BATCH) -> Iterator[Sequence[_Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def stored_document(session: Session, project_id: int, document_id: int) -> StoredDocument:
    stored = next(documents_by_id(session, ids_in_project(session, project_id, [document_id])), None)
    if stored is None:
        raise InputError("That document is not in this project.")
    return stored


def stored_parse(session: Session, document_id: int, document: Document) -> Parse:
    record = session.exec(select(ParseRow.record).where(ParseRow.document_id == document_id)).one()
    return Parse.from_record(document.text, record)


def head_finder(session: Session, document_id: int, text: str) -> HeadFinder:
    """It reads the parse on first use, which for most documents is never."""
    parse = cache(lambda: stored_parse(session, document_id, Document("", text)))
    return lambda span: parse().head(span)


def pair_spans(row: Any) -> Spans:
    """Of a plain row of the pair table."""
    return Span(row.mention_start, row.mention_end), Span(row.anaphor_start, row.anaphor_end)


def read_chains(records: Sequence[dict[str, Any]], text: str) -> tuple[Chain, ...]:
    return tuple(chain_from_record(record, text) for record in records)


def documents_by_id(session: Session, ids: Sequence[int], every_version: bool = False) -> Iterator[StoredDocument]:
    """One batch, whatever its project. Ids of deleted documents are passed over.

    The histories hold each person's last whole chains, and with `every_version` also those that these replaced.
    """
    pairs = _by_document(session, PairRow, ids)
    adjudications = _by_document(session, AdjudicationRow, ids)
    query = select(DocumentRow.id, DocumentRow.split, DocumentRow.record).where(col(DocumentRow.id).in_(ids))
    records = {key: (split, record) for key, split, record in session.exec(query.order_by(col(DocumentRow.id))).all()}
    names = _Names(session)

    def read(key: int, rows: Iterable[Any]) -> StoredDocument:
        split, record = records[key]
        imported = from_record(record)
        given = {pair.spans: pair for pair in imported.pairs}
        spans = {row.id: pair_spans(row) for row in pairs[key]}
        document = replace(
            imported,
            pairs=tuple(
                replace(given.get(spans[row.id]) or Pair(*spans[row.id]), label=row.label) for row in pairs[key]
            ),
            **_adjudications(adjudications[key], names, spans, imported.text),
        )
        head = head_finder(session, key, imported.text)
        document, labellings = fold_histories(document, as_operations(rows, names, spans, imported.text), head)
        gold = derive_gold(document, labellings.values(), head)
        pair_ids = {at: pair for pair, at in spans.items()}
        return StoredDocument(key, cast(Split, split), imported, document, pair_ids, labellings, gold)

    operations = groupby(stream_rows(session, _OPERATIONS[every_version], {"ids": ids}), attrgetter("document_id"))
    judged = {key: read(key, rows) for key, rows in operations if key in records}
    for key in records:
        yield judged.pop(key) if key in judged else read(key, ())


class _Names(dict[int, str]):
    """People's names by id, each looked up once."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __missing__(self, key: int) -> str:
        self[key] = self._session.exec(select(AccountRow.name).where(AccountRow.id == key)).one()
        return self[key]


def _by_document(session: Session, model: Any, ids: Sequence[int]) -> dict[int, list[Any]]:
    """Named tuples, oldest first: they load, and give up their fields, several times faster than model objects."""
    query, as_tuple = _reader(model)
    grouped = defaultdict(list)
    for row in map(as_tuple, session.connection().execute(query, {"ids": ids}).all()):
        grouped[row.document_id].append(row)
    return grouped


@cache
def _reader(model: Any) -> tuple[Any, Callable[[Any], Any]]:
    table = model.__table__
    query = table.select().where(table.c.document_id.in_(bindparam("ids", expanding=True))).order_by(table.c.id)
    return query, namedtuple("Row", table.columns.keys())._make  # type: ignore[attr-defined]


def _adjudications(rows: list[Any], names: Mapping[int, str], spans: Mapping[int, Spans], text: str) -> dict[str, Any]:
    labels, chains = [], []
    for row in rows:
        who, when = names[row.account_id], iso_time(row.created)
        if row.pair_id is None:
            chains.append(ChainAdjudication(who, read_chains(row.chains, text), row.reason, when))
        else:
            labels.append(Adjudication(who, *spans[row.pair_id], row.label, row.reason, when))
    return {"adjudications": tuple(labels), "chain_adjudications": tuple(chains)}
