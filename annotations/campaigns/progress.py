"""How far a project and each of its annotators have got."""

import math
import time
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from sqlalchemy import bindparam, literal
from sqlmodel import Session, case, col, exists, func, or_, select

from annotations.campaigns.campaign import WANTED, campaign_of
from annotations.campaigns.queue import IN_OPEN_ROUND, IS_WAITING, open_rounds
from annotations.documents.stored import in_project
from annotations.labelling.summaries import read_tallies
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, BookmarkRow, RoundDocumentRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import JudgementRow, SummaryRow
from annotations.storage.tables.people import AccountRow

_PACE_SAMPLE, _DOCUMENT_SAMPLE = 500, 50
# A longer gap between two labels, or two finished documents, is a break, not work.
_BREAK_SECONDS, _DOCUMENT_BREAK_SECONDS = 120, 1800
# Faster than this is no pace: imported labels that have no times all get that of the import.
_MOST_PER_SECOND = 20
_OPEN_AND_FINISHED = (col(DocumentRow.is_open), col(AssignmentRow.finished))

_LARGE, _STALE_SECONDS = 2000, 30
_places: dict[tuple[object, int, int], tuple[float, dict[str, int]]] = {}
_IS_OWN = col(AssignmentRow.account_id) == bindparam("person")
_DONE = select(func.count()).select_from(AssignmentRow).join(DocumentRow)
_DONE = _DONE.where(_IS_OWN, col(AssignmentRow.finished), in_project(bindparam("project")))
_GIVEN = select(func.count()).select_from(AssignmentRow).join(DocumentRow)
_GIVEN = _GIVEN.where(_IS_OWN, col(AssignmentRow.given), IS_WAITING, in_project(bindparam("project")))
_IS_PAST_OR_GIVEN = exists().where(
    col(AssignmentRow.document_id) == DocumentRow.id,
    _IS_OWN,
    col(AssignmentRow.finished) | col(AssignmentRow.skipped) | col(AssignmentRow.given),
)
_OPEN = select(func.count()).select_from(DocumentRow).where(col(DocumentRow.is_open), ~_IS_PAST_OR_GIVEN)
_LEFT = _OPEN.where(DocumentRow.project_id == bindparam("project"), ~IN_OPEN_ROUND)
_LEFT_IN_ROUNDS = _OPEN.join(RoundDocumentRow).where(
    col(RoundDocumentRow.round_id).in_(bindparam("rounds", expanding=True))
)


@dataclass(frozen=True)
class ProjectProgress:
    """`passes` counts one for each person who should label a document."""

    documents: int
    came_labelled: int
    for_labelling: int
    passes_wanted: int
    passes_done: int
    domains: list[str]


@dataclass(frozen=True)
class PersonProgress:
    """`pace` is pairs per minute of work, and `document_pace` documents with complete chains per hour.

    `minutes_left` assumes that the work is shared.
    """

    name: str
    documents: int
    pairs: int
    pace: float | None
    document_pace: float | None
    minutes_left: float | None


def has_queue(member: Member) -> bool:
    """Whether any document is in the queue, or was given to this person."""
    queued = select(DocumentRow.id).filter_by(project_id=member.project_id, for_labelling=True)
    theirs = select(DocumentRow.id).where(in_project(member.project_id)).join(AssignmentRow)
    with member.reading("annotator") as session:
        queries = (queued, theirs.filter_by(account_id=member.person.id))
        return any(session.exec(query.limit(1)).first() is not None for query in queries)


def own_place(session: Session, member: Member) -> dict[str, int]:
    """How many documents this person has finished, and how many they could still label.

    Each open page asks every few seconds, so a large project's figures are counted again only now and then.
    """
    key = (member.workspace, member.project_id, member.person.id)
    until, place = _places.get(key, (0.0, {}))
    if (now := time.monotonic()) >= until:
        connection, rounds = session.connection(), open_rounds(session, member)
        done = connection.scalar(_DONE, member.ids) or 0
        left = connection.scalar(_LEFT_IN_ROUNDS if rounds else _LEFT, member.ids | {"rounds": rounds}) or 0
        left += connection.scalar(_GIVEN, member.ids) or 0  # Also outside their rounds, or no longer in the queue
        place = {"done": done, "left": left}
        if done + left > _LARGE:
            _places[key] = (now + _STALE_SECONDS, place)
    return place


def project_progress(member: Member) -> ProjectProgress:
    sizes = read_tallies(member, "documents")["documents"]
    with member.reading("annotator") as session:
        ours, overlap = (
            DocumentRow.project_id == member.project_id,
            campaign_of(session, member.project_id).overlap_values,
        )
        passes = select(func.count(), func.coalesce(func.sum(WANTED), 0)).where(ours).params(overlap)
        for_labelling, all_passes = session.exec(passes.where(col(DocumentRow.for_labelling))).one()
        _, of_open = session.exec(passes.where(col(DocumentRow.is_open))).one()
        finished = select(func.count()).select_from(DocumentRow).join(AssignmentRow).where(ours, *_OPEN_AND_FINISHED)
        done_of_open = session.exec(finished.where(~col(AssignmentRow.is_check))).one()
    return ProjectProgress(
        documents=sizes.total(),
        came_labelled=sum(count for (_, labelled), count in sizes.items() if labelled),
        for_labelling=for_labelling,
        passes_wanted=all_passes,
        passes_done=all_passes - of_open + done_of_open,
        domains=sorted({domain for domain, _ in sizes}),
    )


def everyones_progress(member: Member) -> list[PersonProgress]:
    member.require("adjudicator")
    return _progress(member, is_own=False)


def own_progress(member: Member) -> PersonProgress:
    return _progress(member, is_own=True)[0]


def _progress(member: Member, is_own: bool) -> list[PersonProgress]:
    """Of those who have been handed a document or have labelled one."""
    work, project_id = read_tallies(member, "work")["work"], member.project_id
    handed = select(BookmarkRow.account_id).where(BookmarkRow.project_id == project_id, BookmarkRow.served > 0)
    begun = or_(col(AccountRow.id).in_(handed), col(AccountRow.name).in_({name for name, _ in work}))
    with member.reading("annotator") as session:
        people = dict(
            session.exec(select(AccountRow.id, AccountRow.name).where(begun).order_by(AccountRow.name_key)).all()
        )
        shown = {member.person.id: member.person.name} if is_own else people
        sharing = people.keys() | shown.keys()
        left = cache(
            lambda by_pair: _left(session, project_id, sharing, col(SummaryRow.pairs) if by_pair else literal(1))
        )
        rows = []
        for key, name in shown.items():
            pace, document_pace = _pace(session, project_id, key), _document_pace(session, project_id, key)
            minutes = left(True)[key] / pace if pace else document_pace and 60 * left(False)[key] / document_pace
            rows.append(
                PersonProgress(name, work[name, "documents"], work[name, "pairs"], pace, document_pace, minutes)
            )
    return rows


def _left(session: Session, project_id: int, people: set[int], size: Any) -> dict[int, int]:
    """An equal share of the work still wanted, but no more than each could still be given. `size` is a document's."""
    overlap = campaign_of(session, project_id).overlap_values

    def over_documents(*columns: Any) -> Any:
        sized = (
            select(*columns).select_from(DocumentRow).join(SummaryRow, col(SummaryRow.document_id) == DocumentRow.id)
        )
        return sized.where(DocumentRow.project_id == project_id)

    totals = over_documents(func.sum(size), func.sum(size * WANTED)).where(col(DocumentRow.is_open))
    pairs, answers = (int(total or 0) for total in session.exec(totals, params=overlap).one())
    counted = case((col(AssignmentRow.is_check), 0), else_=size)
    finished = over_documents(AssignmentRow.account_id, func.sum(size), func.sum(counted))
    finished = finished.join(AssignmentRow, col(AssignmentRow.document_id) == DocumentRow.id).where(*_OPEN_AND_FINISHED)
    rows = session.exec(finished.group_by(AssignmentRow.account_id)).all()
    had = {key: int(theirs) for key, theirs, _ in rows}
    answers -= sum(int(given) for *_, given in rows)
    return {key: min(math.ceil(answers / len(people)), pairs - had.get(key, 0)) for key in people}


def _pace(session: Session, project_id: int, account_id: int) -> float | None:
    latest = select(JudgementRow.created, JudgementRow.pair_id).join(DocumentRow).order_by(col(JudgementRow.id).desc())
    theirs = (in_project(project_id), JudgementRow.account_id == account_id)
    rows = session.exec(latest.where(*theirs).limit(_PACE_SAMPLE)).all()
    steps = [(later - earlier, pair_id) for (later, pair_id), (earlier, _) in pairwise(rows)]
    worked = [(seconds, pair_id) for seconds, pair_id in steps if 0 <= seconds < _BREAK_SECONDS]
    seconds, pairs = sum(seconds for seconds, _ in worked), sum(pair_id is not None for _, pair_id in worked)
    return 60 * pairs / seconds if pairs >= 5 and seconds >= max(1, pairs / _MOST_PER_SECOND) else None


def _document_pace(session: Session, project_id: int, account_id: int) -> float | None:
    completed = col(AssignmentRow.completed)
    theirs = select(completed).join(DocumentRow).where(in_project(project_id), AssignmentRow.account_id == account_id)
    times = session.exec(theirs.where(completed.is_not(None)).order_by(completed.desc()).limit(_DOCUMENT_SAMPLE)).all()
    worked = [later - earlier for later, earlier in pairwise(filter(None, times))]
    worked = [seconds for seconds in worked if seconds < _DOCUMENT_BREAK_SECONDS]
    return 3600 * len(worked) / sum(worked) if len(worked) >= 2 and sum(worked) >= 1 else None
