"""A person's own labelling of one document, as the Annotate page shows it. Callers have checked that it is theirs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from annotations.documents.stored import head_finder, pair_spans
from annotations.labelling.operation_rows import as_operations, operations_query, stream_rows
from annotations.labelling.sightings import seen_help
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import JudgementRow, PairRow
from core.documents import Spans
from core.errors import InputError
from core.labels.folding import fold
from core.labels.labelling import Labelling, Mention

# Built once, because they run for every label and building a query costs more than running it.
_IS_OWN = (
    col(JudgementRow.document_id) == bindparam("document"),
    col(JudgementRow.account_id) == bindparam("person"),
)
_OPERATIONS = operations_query(*_IS_OWN)
LAST_OPERATION = (
    select(JudgementRow.operation, JudgementRow.basis).where(*_IS_OWN).order_by(col(JudgementRow.id).desc()).limit(1)
)
_TEXT = select(col(DocumentRow.record)["text"].as_string()).where(DocumentRow.id == bindparam("document"))
_PAIRS = select(PairRow).where(PairRow.document_id == bindparam("document"))


class OwnLabelling(NamedTuple):
    """`record` is the labelling as JSON for the browser."""

    labelling: Labelling
    record: dict[str, Any]


def own_labelling(session: Session, member: Member, document_id: int) -> OwnLabelling:
    about = {"document": document_id, "person": member.person.id}
    labelling, pair_ids = Labelling(member.person.name), {}
    if (last := session.connection().execute(LAST_OPERATION, about).first()) is not None:
        text, pair_ids = document_text(session, document_id), pair_ids_of(session, document_id)
        rows = stream_rows(session, _OPERATIONS, about)
        pairs = {key: spans for spans, key in pair_ids.items()}
        operations = as_operations(rows, {member.person.id: member.person.name}, pairs, text)
        labelling = fold(operations, pair_ids, head_finder(session, document_id, text))
    seen = seen_help(session, member, document_id)
    record = labelling_record(labelling, pair_ids) | {
        "after": last and last.operation,
        "seen": sorted(seen.pairs),
        "suggested_by": seen.suggested_by,
    }
    return OwnLabelling(labelling, record)


def labelling_record(labelling: Labelling, pair_ids: Mapping[Spans, int]) -> dict[str, Any]:
    """The editor shows the anaphor of a pair that was answered with "unsure" as unsure too."""
    mentions = dict(labelling.mentions)
    for span in labelling.doubted:
        if span in mentions or not any(span.crosses(other) for other in labelling.mentions):
            mentions[span] = mentions.get(span, Mention())._replace(state="unsure")
    return {
        "complete": labelling.complete,
        "edited": labelling.edited,
        "note": labelling.note,
        "mentions": [
            {"span": list(span), **mentions[span]._asdict()}
            for span in sorted(mentions, key=lambda span: (span.start, -span.end))
        ],
        "entities": {key: {"kind": entity.kind, "number": entity.number} for key, entity in labelling.entities.items()},
        "dropped": sorted(map(list, labelling.dropped)),
        "answers": {
            pair_ids[spans]: {"answer": said.answer, "basis": said.basis, "note": said.note}
            for spans, said in labelling.answers.items()
        },
    }


def document_text(session: Session, document_id: int) -> str:
    if (text := session.connection().scalar(_TEXT, {"document": document_id})) is None:
        raise InputError("That document has been deleted.")
    return text


def pair_ids_of(session: Session, document_id: int) -> dict[Spans, int]:
    return {pair_spans(row): row.id for row in session.connection().execute(_PAIRS, {"document": document_id}).all()}
