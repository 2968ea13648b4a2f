"""Rounds: named sets of documents, each with its people, its overlap and a version of the guidelines."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlmodel import Session, case, col, delete, exists, func, insert, select, update
from sqlmodel.sql.expression import SelectOfScalar

from annotations.campaigns.assigning import account_ids, queue_documents
from annotations.campaigns.campaign import FINISHED_BY, Campaign, campaign_of, refresh_open
from annotations.campaigns.queue import rewind_bookmarks
from annotations.campaigns.suggestions import keep_ahead
from annotations.documents.stored import batches, ids_in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, RoundDocumentRow, RoundPersonRow, RoundRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.people import AccountRow
from annotations.typed_text import required
from core.errors import InputError

_IN_A_ROUND = exists().where(col(RoundDocumentRow.document_id) == DocumentRow.id)
_WAS_BEGUN = exists().where(
    col(AssignmentRow.document_id) == DocumentRow.id, ~col(AssignmentRow.looking), ~col(AssignmentRow.skipped)
)
_IS_FRESH = (col(DocumentRow.is_open), ~_IN_A_ROUND, ~_WAS_BEGUN)


@dataclass(frozen=True)
class Round:
    """`wanted` and `done` count one for each person who should label a document."""

    id: int
    name: str
    is_open: bool
    people: list[str]
    overlap: float
    annotators: int
    guidelines_version: int
    created: float
    documents: int
    wanted: int
    done: int


def list_rounds(member: Member) -> list[Round]:
    """Oldest first."""
    ours, wanted = col(RoundRow.project_id) == member.project_id, col(RoundDocumentRow.wanted)
    named = select(RoundPersonRow.round_id, AccountRow.name).join(AccountRow).join(RoundRow).where(ours)
    still_wanted = case((col(DocumentRow.is_open), wanted - FINISHED_BY), else_=0)
    sums = select(RoundDocumentRow.round_id, func.count(), func.sum(wanted), func.sum(still_wanted))
    sums = sums.select_from(RoundDocumentRow).join(RoundRow).join(DocumentRow).where(ours)
    with member.reading("adjudicator") as session:
        people = defaultdict(list)
        for round_id, name in session.exec(named.order_by(AccountRow.name_key)):
            people[round_id].append(name)
        sizes = {
            key: (count, int(passes), int(passes - left))
            for key, count, passes, left in session.exec(sums.group_by(col(RoundDocumentRow.round_id)))
        }
        return [
            Round(
                *(row.id, row.name, row.closed is None, people[row.id], row.overlap, row.annotators),
                *(row.guidelines_version, row.created, *sizes.get(row.id, (0, 0, 0))),
            )
            for row in session.exec(select(RoundRow).where(ours).order_by(col(RoundRow.id)))
        ]


def document_ids_query(round_id: int) -> SelectOfScalar[int]:
    return select(RoundDocumentRow.document_id).where(RoundDocumentRow.round_id == round_id)


def count_fresh(member: Member) -> int:
    """How many queued documents a new round can draw from: those in no round that nobody has begun."""
    fresh = select(func.count()).where(DocumentRow.project_id == member.project_id, *_IS_FRESH)
    with member.reading("admin") as session:
        return session.exec(fresh).one()


def start_round(
    member: Member,
    name: str,
    people: Collection[str],
    overlap: float,
    annotators: int,
    document_ids: Collection[int] | None = None,
    size: int | None = None,
    at_random: bool = False,
    guidelines_version: int | None = None,
) -> int:
    """With these documents, or else with `size` fresh ones. A share `overlap` of them goes to `annotators` people."""
    name = required(name, "a name for the round")
    with member.writing("admin") as session:
        campaign, accounts = campaign_of(session, member.project_id), account_ids(session, member, people)
        if session.exec(select(RoundRow).filter_by(project_id=member.project_id, name=name)).first():
            raise InputError(f"There is already a round named “{name}”.")
        _check_overlap(overlap, annotators, len(accounts))
        ids = (
            _fresh(session, member, size, at_random) if document_ids is None else _chosen(session, member, document_ids)
        )
        version = _known_version(campaign, guidelines_version)
        row = RoundRow(
            project_id=member.project_id, name=name, overlap=overlap, annotators=annotators, guidelines_version=version
        )
        session.add(row)
        session.flush()
        session.add_all(RoundPersonRow(round_id=row.id, account_id=account) for account in accounts)
        shared = _overlapping(session, ids, overlap)
        places = [
            {"document_id": key, "round_id": row.id, "position": position, "wanted": annotators if key in shared else 1}
            for position, key in enumerate(ids)
        ]
        session.connection().execute(insert(RoundDocumentRow), places)
        queue_documents(session, member, ids, True)
    keep_ahead(member)
    return row.id


def change_round(member: Member, round_id: int, people: Collection[str], guidelines_version: int) -> None:
    with member.writing("admin") as session:
        row, accounts = _round_row(session, member, round_id), account_ids(session, member, people)
        if row.closed is not None:
            raise InputError(f"The round “{row.name}” is closed, so it cannot be changed.")
        _check_overlap(row.overlap, row.annotators, len(accounts))
        row.guidelines_version = _known_version(campaign_of(session, member.project_id), guidelines_version)
        session.exec(delete(RoundPersonRow).filter_by(round_id=round_id))
        session.add_all(RoundPersonRow(round_id=round_id, account_id=account) for account in accounts)


def close_round(member: Member, round_id: int) -> int:
    """The documents that nobody finished go back to the common queue, and their number is returned.

    The others stay in the round with the labels that they have.
    """
    with member.writing("admin") as session:
        row, campaign = _round_row(session, member, round_id), campaign_of(session, member.project_id)
        row.closed = row.closed or time.time()
        places = select(DocumentRow.id, FINISHED_BY).join(RoundDocumentRow).filter_by(round_id=round_id)
        short = defaultdict(list)
        for document_id, finished in session.exec(places.where(col(RoundDocumentRow.wanted) > FINISHED_BY)):
            short[finished].append(document_id)
        for finished, ids in short.items():
            for batch in batches(ids):
                change = update(RoundDocumentRow).values(wanted=finished) if finished else delete(RoundDocumentRow)
                session.connection().execute(change.where(col(RoundDocumentRow.document_id).in_(batch)))
                refresh_open(session, campaign, col(DocumentRow.id).in_(batch))
        rewind_bookmarks(session, member.project_id)
    keep_ahead(member)
    return len(short[0])


def _round_row(session: Session, member: Member, round_id: int) -> RoundRow:
    row = session.get(RoundRow, round_id)
    if row is None or row.project_id != member.project_id:
        raise InputError(f"This project has no round {round_id}.")
    return row


def _check_overlap(overlap: float, annotators: int, people: int) -> None:
    if not 0 <= overlap <= 1 or annotators < 2:
        raise InputError("The overlap is a share from 0 to 100% of the documents, each labelled by at least 2 people.")
    if overlap and annotators > people:
        raise InputError(
            f"{annotators} people should label the overlap, but the round has only {people}. Add people, or set the "
            "overlap to 0."
        )


def _known_version(campaign: Campaign, version: int | None) -> int:
    if version is not None and not 1 <= version <= campaign.guidelines_version:
        raise InputError(f"The guidelines have no version {version}.")
    return version or campaign.guidelines_version


def _fresh(session: Session, member: Member, size: int | None, at_random: bool) -> list[int]:
    fresh = select(DocumentRow.id).where(DocumentRow.project_id == member.project_id, *_IS_FRESH)
    order = col(DocumentRow.shuffle if at_random else DocumentRow.priority)
    ids = list(session.exec(fresh.order_by(order, col(DocumentRow.id)).limit(size and max(size, 0))))
    if not ids:
        raise InputError("No document is left for a round. Import more, or close a round that has not used its own.")
    return ids


def _chosen(session: Session, member: Member, document_ids: Collection[int]) -> list[int]:
    ids = ids_in_project(session, member.project_id, document_ids)
    if not ids:
        raise InputError("Choose at least one document.")
    taken = select(DocumentRow.name, RoundRow.name).select_from(RoundDocumentRow).join(DocumentRow).join(RoundRow)
    for batch in batches(ids):
        if clash := session.exec(taken.where(col(DocumentRow.id).in_(batch))).first():
            raise InputError(f"The document “{clash[0]}” is already in the round “{clash[1]}”.")
    return ids


def _overlapping(session: Session, ids: list[int], overlap: float) -> set[int]:
    """Exactly that share, and at least one document if it is not 0."""
    drawn = select(DocumentRow.draw, DocumentRow.id)
    draws = sorted(
        (draw, key) for batch in batches(ids) for draw, key in session.exec(drawn.where(col(DocumentRow.id).in_(batch)))
    )
    return {key for _, key in draws[: max(1, round(overlap * len(ids))) if overlap else 0]}
