"""A project's documents, searched, filtered and sorted. An annotator gets only their own, in `own_work`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, exists, func, or_, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.search import matching
from annotations.documents.stored import in_project
from annotations.labelling.held_back import reason_column, state_column
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, FlagRow, RoundDocumentRow, SuggestedRow
from annotations.storage.tables.documents import CorpusRow, DocumentRow, FieldRow
from annotations.storage.tables.labels import JudgementRow, SummaryRow
from annotations.storage.tables.people import AccountRow
from core.formats.io.decoding import storable

STATES = {
    "unlabelled": "No labels",
    "partial": "Partly labelled",
    "held-back": "Held back from gold",
    "gold": "Gold",
    "queued": "In the queue",
    "not-queued": "Not in the queue",
}
SORTS = {
    "imported": "First imported",
    "newest": "Last imported",
    "id": "Id",
    "disagreement": "Most disagreement",
    "doubt": "Most doubted by the model",
}
ANY_FLAG = "any"
MOST_VALUES = 500

# A document that someone was only handed, and never touched, is not theirs.
IS_THEIRS = or_(
    col(AssignmentRow.finished),
    col(AssignmentRow.given),
    exists().where(
        col(JudgementRow.document_id) == AssignmentRow.document_id,
        col(JudgementRow.account_id) == AssignmentRow.account_id,
    ),
)


@dataclass(frozen=True)
class Filters:
    """`value` is one of the file's own `column`. Without it, any value will do."""

    query: str = ""
    corpus: int | None = None
    domain: str | None = None
    split: str | None = None
    state: str | None = None
    annotator: str | None = None
    flag: str | None = None
    round: int | None = None
    column: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class FilterChoices:
    corpora: dict[int, str]
    domains: list[str]
    annotators: list[str]
    columns: list[str]


@dataclass(frozen=True)
class Listed:
    """`state` is one of the first four STATES, and `held_back` the reason. `doubt` is None until a model reads it."""

    id: int
    name: str
    text: str
    domain: str
    split: str
    state: str
    held_back: str | None
    is_queued: bool
    disagreement: int
    doubt: float | None
    people: list[str]
    flags: list[str]


def find_documents(member: Member, filters: Filters, sort: str = "imported") -> list[int]:
    """Returns the ids of all that match, so that one query gives the count, any page, and a selection of all."""
    member.require("adjudicator")
    refresh_summaries(member)
    with member.reading("adjudicator") as session:
        ours = select(DocumentRow.id).where(DocumentRow.project_id == member.project_id)
        query = ours.where(*_conditions(session, member, filters))
        return list(session.connection().scalars(_sorted(query, sort)).all())


def describe_documents(member: Member, ids: Sequence[int]) -> list[Listed]:
    """Returns one page of them, in the order given."""
    with member.reading("adjudicator") as session:
        needs_review = campaign_of(session, member.project_id).needs_review
        columns: list[Any] = [DocumentRow, state_column(needs_review), reason_column(needs_review)]
        columns += [SummaryRow.disagreement, SuggestedRow.doubt]
        query = (
            select(*columns)
            .join(SummaryRow, col(SummaryRow.document_id) == DocumentRow.id)
            .outerjoin(SuggestedRow)
            .where(col(DocumentRow.id).in_(ids), in_project(member.project_id))
        )
        named = select(AssignmentRow.document_id, AccountRow.name).join(AccountRow).where(IS_THEIRS)
        people = _grouped(session, named.where(col(AssignmentRow.document_id).in_(ids)))
        reasons = select(FlagRow.document_id, FlagRow.reason).distinct()
        flags = _grouped(session, reasons.where(col(FlagRow.document_id).in_(ids)))
        listed = {
            row.id: Listed(
                id=row.id,
                name=row.name,
                text=row.record["text"],
                domain=row.domain,
                split=row.split,
                state=state.replace(" ", "-"),
                held_back=reason,
                is_queued=row.is_open,
                disagreement=disagreement,
                doubt=doubt,
                people=people[row.id],
                flags=flags[row.id],
            )
            for row, state, reason, disagreement, doubt in session.exec(query)
        }
    return [listed[key] for key in ids if key in listed]


def filter_choices(member: Member) -> FilterChoices:
    with member.reading("adjudicator") as session:
        imports = select(CorpusRow.id, CorpusRow.name).where(col(CorpusRow.id).in_(_corpora(member)))
        corpora = dict(session.exec(imports.order_by(col(CorpusRow.id).desc())).all())
        domains = select(DocumentRow.domain).where(DocumentRow.project_id == member.project_id).distinct()
        had_one = exists().where(
            col(AssignmentRow.account_id) == AccountRow.id,
            col(AssignmentRow.document_id) == DocumentRow.id,
            in_project(member.project_id),
        )
        people = select(AccountRow.name).where(had_one).order_by(AccountRow.name_key)
        columns = select(FieldRow.corpus_id, FieldRow.name).where(col(FieldRow.corpus_id).in_(corpora)).distinct()
        names = sorted({name for _, name in session.exec(columns)})
        return FilterChoices(corpora, sorted(session.exec(domains)), list(session.exec(people)), names)


def column_values(member: Member, column: str) -> dict[str, int]:
    """Returns the commonest values of one of the files' own columns, with the number of documents that have each."""
    counts = select(FieldRow.value, func.count()).where(*_in_column(member, column)).group_by(FieldRow.value)
    with member.reading("adjudicator") as session:
        return dict(session.exec(counts.order_by(func.count().desc(), FieldRow.value).limit(MOST_VALUES)).all())


def _conditions(session: Session, member: Member, filters: Filters) -> list[ColumnElement[bool]]:
    equal = ((DocumentRow.corpus_id, filters.corpus), (DocumentRow.domain, filters.domain))
    conditions = [
        col(field) == value for field, value in (*equal, (DocumentRow.split, filters.split)) if value is not None
    ]
    among: list[Any] = []
    if filters.state in ("queued", "not-queued"):
        conditions.append(col(DocumentRow.is_open) == (filters.state == "queued"))
    elif filters.state:
        state = state_column(campaign_of(session, member.project_id).needs_review)
        has_state = exists().where(
            col(SummaryRow.document_id) == DocumentRow.id, state == filters.state.replace("-", " ")
        )
        conditions.append(has_state.correlate(DocumentRow))
    if filters.annotator:
        theirs = select(AssignmentRow.document_id).join(AccountRow).where(AccountRow.name == filters.annotator)
        among.append(theirs.where(IS_THEIRS))
    if filters.flag:
        flagged = select(FlagRow.document_id)
        among.append(flagged if filters.flag == ANY_FLAG else flagged.where(FlagRow.reason == filters.flag))
    if filters.round is not None:
        among.append(select(RoundDocumentRow.document_id).where(RoundDocumentRow.round_id == filters.round))
    if filters.column:
        filled = select(FieldRow.document_id).where(*_in_column(member, filters.column))
        among.append(filled if filters.value is None else filled.where(FieldRow.value == storable(filters.value)))
    return conditions + [col(DocumentRow.id).in_(ids) for ids in among] + matching(session, filters.query)


def _sorted(query: Any, sort: str) -> Any:
    key = col(DocumentRow.id)
    if sort == "disagreement":
        summarised = query.join(SummaryRow, col(SummaryRow.document_id) == key)
        return summarised.order_by(col(SummaryRow.disagreement).desc(), key)
    if sort == "doubt":
        return query.outerjoin(SuggestedRow).order_by(col(SuggestedRow.doubt).desc().nulls_last(), key)
    return query.order_by({"newest": key.desc(), "id": col(DocumentRow.name)}.get(sort, key))


def _corpora(member: Member) -> Any:
    return select(CorpusRow.id).where(CorpusRow.project_id == member.project_id, col(CorpusRow.report).is_not(None))


def _in_column(member: Member, column: str) -> tuple[Any, ...]:
    return col(FieldRow.corpus_id).in_(_corpora(member).correlate(None)), col(FieldRow.name) == column


def _grouped(session: Session, query: Any) -> defaultdict[int, list[str]]:
    grouped = defaultdict[int, list[str]](list)
    for key, text in sorted(map(tuple, session.exec(query))):
        grouped[key].append(text)
    return grouped
