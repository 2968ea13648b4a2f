"""Each document's summary and their totals, which let a page show a large project's figures without deriving them all.

They cannot be read stale: a trigger marks a summary in the transaction that changes its document, and both ways of
reading here first derive the marked ones again. Callers have checked the right to see what they ask for.
"""

import json
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, bindparam
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, col, delete, func, select, update

from annotations.documents.stored import batches, head_finder
from annotations.labelling.counting import Counts, Setting, Summary, summarise
from annotations.labelling.sibling_cases import judged_siblings, read_with_siblings
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, RoundDocumentRow
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.labels import SummaryRow, TallyRow
from annotations.storage.tables.people import AccountRow
from core.formats.io.decoding import storable

# Few at a time, so that annotators never wait long for the database.
_BATCH = 25
# The most that labelling leaves for the next page to derive.
_BEHIND_DOCUMENTS, _BEHIND_CHANGES = 100, 3000
_catching_up = threading.Lock()

_IS_BEHIND = col(SummaryRow.changes) > 0
_PUBLISHED = select(CorpusRow.id).where(
    CorpusRow.project_id == bindparam("project"), col(CorpusRow.report).is_not(None)
)
_BACKLOG = select(func.count(), func.coalesce(func.sum(SummaryRow.changes), 0)).where(
    _IS_BEHIND, col(SummaryRow.corpus_id).in_(_PUBLISHED)
)
_AS_SEEN = (col(SummaryRow.document_id) == bindparam("document"), col(SummaryRow.version) == bindparam("seen_version"))
_REWRITE = (
    update(SummaryRow)
    .where(*_AS_SEEN)
    .values(changes=SummaryRow.changes - bindparam("seen_changes"), version=SummaryRow.version + 1)
)
_REMOVE = delete(SummaryRow).where(*_AS_SEEN)


class _Seen(NamedTuple):
    document_id: int
    corpus_id: int
    version: int
    changes: int
    counts: list[list[Any]] | None


def read_tallies(member: Member, *topics: str) -> dict[str, Counts]:
    """The project's totals, by topic."""
    refresh_summaries(member)
    query = select(TallyRow.topic, TallyRow.key, func.sum(TallyRow.value))
    query = query.where(col(TallyRow.corpus_id).in_(_PUBLISHED), col(TallyRow.topic).in_(topics))
    tallies: dict[str, Counts] = {topic: Counter() for topic in topics}
    with member.reading("annotator") as session:
        for topic, key, value in session.exec(query.group_by(TallyRow.topic, TallyRow.key), params=member.ids):
            tallies[topic][tuple(json.loads(key))] = int(value)
    return tallies


def summarised(
    member: Member,
    columns: Sequence[Any],
    conditions: Sequence[ColumnElement[bool]],
    name_part: str = "",
    limit: int | None = None,
) -> Sequence[Row[Any]]:
    """Columns of the summaries and of their documents, in import order."""
    refresh_summaries(member)
    joined = select(SummaryRow).join(DocumentRow, col(DocumentRow.id) == SummaryRow.document_id)
    # The addition has SQLite read the summaries in order, and not sort them all before it can stop at the limit.
    query = joined.with_only_columns(*columns).where((col(SummaryRow.corpus_id) + 0).in_(_PUBLISHED), *conditions)
    if name_part:
        query = query.where(col(DocumentRow.name).icontains(storable(name_part), autoescape=True))
    with member.reading("annotator") as session:
        return session.connection().execute(query.order_by(col(SummaryRow.document_id)).limit(limit), member.ids).all()


def refresh_summaries(member: Member, corpus_id: int | None = None) -> None:
    """Of the project's documents, or of one import that is still under way. Call it after a change in bulk."""
    corpora = _PUBLISHED if corpus_id is None else [corpus_id]
    behind = select(SummaryRow.document_id).where(_IS_BEHIND, col(SummaryRow.corpus_id).in_(corpora))
    with member.reading("annotator") as session:
        ids = session.exec(behind, params=member.ids).all()
    for batch in batches(ids, _BATCH):
        while batch:
            batch = _refresh(member, batch)


def keep_up(member: Member) -> None:
    """Refresh if labelling has left many summaries behind, unless another thread is at it."""
    if _catching_up.acquire(blocking=False):
        try:
            with member.workspace.reading() as session:
                documents, changes = session.connection().execute(_BACKLOG, member.ids).one()
            if documents >= _BEHIND_DOCUMENTS or changes >= _BEHIND_CHANGES:
                refresh_summaries(member)
        finally:
            _catching_up.release()


def _refresh(member: Member, ids: Sequence[int]) -> list[int]:
    """Derives without the write lock, so a change that comes meanwhile leaves its mark.

    Returns the documents whose summaries someone else rewrote first, perhaps from older rows. Agreement
    counts once what threads share, so a thread's siblings are derived with it.
    """
    marked = select(*(getattr(SummaryRow, name) for name in _Seen._fields))
    with member.workspace.reading() as session:
        seen = list(map(_Seen._make, session.exec(marked.where(col(SummaryRow.document_id).in_(ids), _IS_BEHIND))))
        if others := judged_siblings(session, [row.document_id for row in seen]):
            seen += map(_Seen._make, session.exec(marked.where(col(SummaryRow.document_id).in_(others))))
        fresh = _derive(session, [row.document_id for row in seen])
    overtaken: list[int] = []
    differences: Counts = Counter()
    with member.writing("annotator") as session:
        for row in seen:
            summary = fresh.get(row.document_id)
            if _store(session, row, summary):
                differences.subtract({(row.corpus_id, *key): count for *key, count in row.counts or ()})
                differences.update({(row.corpus_id, *key): n for key, n in summary.counts.items()} if summary else {})
            else:
                overtaken.append(row.document_id)
        _add_to_tallies(session, differences)
    return overtaken


def _derive(session: Session, ids: Sequence[int]) -> dict[int, Summary]:
    finishers = defaultdict(list)
    named = select(AssignmentRow.document_id, AccountRow.name).join(AccountRow).where(col(AssignmentRow.finished))
    for key, name in session.exec(named.where(col(AssignmentRow.document_id).in_(ids))):
        finishers[key].append(name)
    in_round = select(RoundDocumentRow.document_id, RoundDocumentRow.round_id)
    rounds = dict(session.exec(in_round.where(col(RoundDocumentRow.document_id).in_(ids))).all())
    return {
        case.id: summarise(
            stored,
            case,
            Setting(finishers[case.id], rounds.get(case.id), siblings),
            head_finder(session, case.id, case.document.text),
        )
        for stored, case, siblings in read_with_siblings(session, ids)
    }


def _store(session: Session, seen: _Seen, summary: Summary | None) -> bool:
    which = {"document": seen.document_id, "seen_version": seen.version}
    if summary is None:
        return bool(session.connection().execute(_REMOVE, which).rowcount)
    values = summary.columns | {"counts": [[*key, count] for key, count in summary.counts.items()]}
    return bool(session.connection().execute(_REWRITE, which | values | {"seen_changes": seen.changes}).rowcount)


def _add_to_tallies(session: Session, differences: Counts) -> None:
    rows = [
        {"corpus_id": corpus_id, "topic": topic, "key": json.dumps(key, ensure_ascii=False), "value": value}
        for (corpus_id, topic, *key), value in differences.items()
        if value
    ]
    if not rows:
        return
    connection = session.connection()
    new = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(TallyRow)
    added = {"value": TallyRow.value + new.excluded.value}
    connection.execute(new.on_conflict_do_update(index_elements=["corpus_id", "topic", "key"], set_=added), rows)
    if lowered := {row["corpus_id"] for row in rows if row["value"] < 0}:
        connection.execute(delete(TallyRow).where(col(TallyRow.corpus_id).in_(lowered), col(TallyRow.value) == 0))
