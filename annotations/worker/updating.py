"""Applying a file to documents that the project already has. What people labelled and decided here stays."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, delete, insert, select, update

from annotations.campaigns.campaign import campaign_of, refresh_open
from annotations.documents.differences import has_other_labels, new_histories
from annotations.documents.editing import take_on_fields
from annotations.documents.stored import StoredDocument, documents_by_id, stored_parse
from annotations.people.accounts import account_named
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import PairRow, SummaryRow
from annotations.worker.storing import Prepared, prepare, store_histories
from core.documents import Document, Spans
from core.formats.native import to_record
from core.labels.histories import has_histories, operations_of
from core.labels.links import labels_from_chains
from core.text.parses import Parse


def update_documents(member: Member, documents: Sequence[Document]) -> int:
    """Returns how many of them the project still has."""
    arriving = {document.id: document for document in documents}
    ours = select(DocumentRow).where(DocumentRow.project_id == member.project_id, col(DocumentRow.name).in_(arriving))
    with member.writing("admin") as session:
        rows = {row.id: row for row in session.exec(ours)}
        for stored in list(documents_by_id(session, list(rows))):
            row = rows[stored.id]
            if has_other_labels(stored, arriving[row.name]):
                _take_on_labels(session, row, stored, arriving[row.name])
            take_on_fields(session, row, arriving[row.name])
        # No trigger can compare two records, as PostgreSQL has no equality of JSON.
        marked = update(SummaryRow).where(col(SummaryRow.document_id).in_(rows))
        session.connection().execute(marked.values(changes=SummaryRow.changes + 1))
        refresh_open(session, campaign_of(session, member.project_id), col(DocumentRow.id).in_(rows))
    return len(rows)


def _take_on_labels(session: Session, row: DocumentRow, stored: StoredDocument, arriving: Document) -> None:
    parse = stored_parse(session, row.id, stored.imported)
    prepared = prepare(arriving, parse)
    given, labels = prepared.document, dict.fromkeys(prepared.pairs, None) | _labels(stored, prepared, parse)
    for spans in labels.keys() & stored.pair_ids.keys() if given.is_labelled else ():
        session.connection().execute(update(PairRow).filter_by(id=stored.pair_ids[spans]).values(label=labels[spans]))
    if added := [spans for spans in labels if spans not in stored.pair_ids]:
        values = [{"document_id": row.id, "label": labels[spans], **span_columns(*spans)} for spans in added]
        session.connection().execute(insert(PairRow), values)
    if given.is_labelled:
        row.record = to_record(_relabelled(stored.imported, given, labels))
        row.came_labelled, row.for_labelling = True, row.for_labelling and None in labels.values()
    if has_histories(histories := new_histories(stored, given)):
        people = [account_named(session, name[:200]).id for name in {op.annotator for op in operations_of(histories)}]
        held = delete(AssignmentRow).filter_by(document_id=row.id).where(col(AssignmentRow.account_id).in_(people))
        session.connection().execute(held)
        store_histories(session, row.id, histories)


def _labels(stored: StoredDocument, prepared: Prepared, parse: Parse) -> dict[Spans, int | None]:
    """New chains answer every pair anew. A file with pairs alone changes only those that it labels."""
    labels = {pair.spans: pair.label for pair in stored.document.pairs}
    if (chains := prepared.document.chains) is not None:
        labels = dict(zip(labels, labels_from_chains(chains, list(labels), parse), strict=True))
    return labels | {spans: label for spans, label in prepared.pairs.items() if label is not None}


def _relabelled(before: Document, given: Document, labels: dict[Spans, int | None]) -> Document:
    pairs = {pair.spans: replace(pair, label=labels[pair.spans]) for pair in (*before.pairs, *given.pairs)}
    after = replace(before, pairs=tuple(pairs.values()))
    if given.chains is None:
        return after
    return replace(
        after, chains=given.chains, singletons=given.singletons, tokens=given.tokens, sentences=given.sentences
    )
