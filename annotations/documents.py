"""Stored documents, read back with their pairs and everyone's judgements. Callers have checked the right to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, cast

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, exists, or_, select

from annotations.storage.tables import AccountRow, AdjudicationRow, DocumentRow, JudgementRow, PairRow, ParseRow
from core.documents import (
    Adjudication,
    Answer,
    Chain,
    ChainAdjudication,
    ChainJudgement,
    Document,
    Judgement,
    Pair,
    Span,
    Split,
)
from core.errors import InputError
from core.formats.native import chain_from_record, from_record
from core.parses import Parse

Spans = tuple[Span, Span]

_BATCH = 200

WAS_JUDGED = or_(
    exists().where(col(JudgementRow.document_id) == DocumentRow.id),
    exists().where(col(AdjudicationRow.document_id) == DocumentRow.id),
)
HAS_LABELS = or_(col(DocumentRow.came_labelled), WAS_JUDGED)


@dataclass(frozen=True)
class StoredDocument:
    """`document` has every stored pair, with its imported label, and the histories. `imported` has neither added."""

    id: int
    split: Split
    imported: Document
    document: Document
    pair_ids: Mapping[Spans, int]


def iso_time(seconds: float) -> str:
    """One fixed width and zone, so that these strings sort as the times do."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds")


def stored_documents(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> Iterator[StoredDocument]:
    """In import order, a batch at a time."""
    ours = select(DocumentRow.id).where(DocumentRow.project_id == project_id, *conditions)
    ids = session.exec(ours.order_by(col(DocumentRow.id))).all()
    for start in range(0, len(ids), _BATCH):
        yield from _batch(session, ids[start : start + _BATCH])


def stored_document(session: Session, project_id: int, document_id: int) -> StoredDocument:
    found = next(stored_documents(session, project_id, col(DocumentRow.id) == document_id), None)
    if found is None:
        raise InputError("That document is not in this project.")
    return found


def stored_parse(session: Session, document_id: int, document: Document) -> Parse:
    record = session.exec(select(ParseRow.record).where(ParseRow.document_id == document_id)).one()
    return Parse.from_record(document.text, record)


def read_chains(records: Sequence[dict[str, Any]], text: str) -> tuple[Chain, ...]:
    return tuple(chain_from_record(record, text) for record in records)


def _batch(session: Session, ids: Sequence[int]) -> Iterator[StoredDocument]:
    pairs = _by_document(session, PairRow, ids)
    judgements = _by_document(session, JudgementRow, ids)
    adjudications = _by_document(session, AdjudicationRow, ids)
    names = dict(session.exec(select(AccountRow.id, AccountRow.name)).all())
    query = select(DocumentRow.id, DocumentRow.split, DocumentRow.record).where(col(DocumentRow.id).in_(ids))
    for key, split, record in session.exec(query.order_by(col(DocumentRow.id))).all():
        imported = from_record(record)
        given = {pair.spans: pair for pair in imported.pairs}
        spans = {
            row.id: (Span(row.mention_start, row.mention_end), Span(row.anaphor_start, row.anaphor_end))
            for row in pairs[key]
        }
        document = replace(
            imported,
            pairs=tuple(
                replace(given.get(spans[row.id]) or Pair(*spans[row.id]), label=row.label) for row in pairs[key]
            ),
            **_judgements(judgements[key], names, spans, imported.text),
            **_adjudications(adjudications[key], names, spans, imported.text),
        )
        yield StoredDocument(key, cast(Split, split), imported, document, {at: pair for pair, at in spans.items()})


def _by_document(session: Session, model: Any, ids: Sequence[int]) -> dict[int, list[Any]]:
    """Plain rows, oldest first: they load several times faster than model objects."""
    found = defaultdict(list)
    table = model.__table__
    for row in session.connection().execute(table.select().where(table.c.document_id.in_(ids)).order_by(table.c.id)):
        found[row.document_id].append(row)
    return found


def _judgements(rows: list[Any], names: Mapping[int, str], spans: Mapping[int, Spans], text: str) -> dict[str, Any]:
    answers, edits = [], []
    for row in rows:
        who, when = names[row.account_id], iso_time(row.created)
        if row.pair_id is None:
            edits.append(
                ChainJudgement(who, read_chains(row.chains, text), row.finished, row.hinted, when, row.is_check)
            )
        else:
            answer = cast(Answer, row.answer)
            answers.append(
                Judgement(who, *spans[row.pair_id], answer, row.note, row.hinted, when, row.basis, row.is_check)
            )
    return {"judgements": tuple(answers), "chain_judgements": tuple(edits)}


def _adjudications(rows: list[Any], names: Mapping[int, str], spans: Mapping[int, Spans], text: str) -> dict[str, Any]:
    labels, chains = [], []
    for row in rows:
        who, when = names[row.account_id], iso_time(row.created)
        if row.pair_id is None:
            chains.append(ChainAdjudication(who, read_chains(row.chains, text), row.reason, when))
        else:
            labels.append(Adjudication(who, *spans[row.pair_id], row.label, row.reason, when))
    return {"adjudications": tuple(labels), "chain_adjudications": tuple(chains)}
