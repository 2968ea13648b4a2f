"""How far a project and each of its annotators have got."""

import math
from dataclasses import dataclass
from itertools import pairwise

from sqlmodel import Session, case, col, exists, func, select

from annotations.labelling.campaign import FINISHED_BY, campaign_of
from annotations.people.rights import Member
from annotations.storage.tables import AccountRow, AssignmentRow, DocumentRow, JudgementRow, PairRow

_PACE_SAMPLE = 500
# A longer gap between two labels is a break, not work.
_BREAK_SECONDS = 120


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
    """`pace` is pairs per minute of work, over the latest labels. `minutes_left` assumes that the work is shared."""

    name: str
    documents: int
    pairs: int
    pace: float | None
    minutes_left: float | None


def project_progress(member: Member) -> ProjectProgress:
    with member.reading("annotator") as session:
        ours, wanted = DocumentRow.project_id == member.project_id, campaign_of(session, member.project_id).wanted
        queued = select(
            func.count(), func.sum(wanted), func.sum(case((wanted > FINISHED_BY, FINISHED_BY), else_=wanted))
        )
        for_labelling, passes, done = session.exec(queued.where(ours, col(DocumentRow.for_labelling))).one()
        groups = select(DocumentRow.domain, DocumentRow.came_labelled, func.count()).where(ours)
        rows = session.exec(groups.group_by(DocumentRow.domain, col(DocumentRow.came_labelled))).all()
    return ProjectProgress(
        documents=sum(count for _, _, count in rows),
        came_labelled=sum(count for _, labelled, count in rows if labelled),
        for_labelling=for_labelling,
        passes_wanted=passes or 0,
        passes_done=done or 0,
        domains=sorted({domain for domain, _, _ in rows}),
    )


def everyones_progress(member: Member) -> list[PersonProgress]:
    with member.reading("adjudicator") as session:
        people = _people(session, member.project_id)
        return [_progress(session, member.project_id, key, name, len(people)) for key, name in people.items()]


def own_progress(member: Member) -> PersonProgress:
    with member.reading("annotator") as session:
        people = {member.person.id, *_people(session, member.project_id)}
        return _progress(session, member.project_id, member.person.id, member.person.name, len(people))


def _people(session: Session, project_id: int) -> dict[int, str]:
    """Those who have been handed a document."""
    handed = select(AssignmentRow.account_id).join(DocumentRow).where(DocumentRow.project_id == project_id)
    query = select(AccountRow.id, AccountRow.name).where(col(AccountRow.id).in_(handed)).order_by(AccountRow.name_key)
    return dict(session.exec(query).all())


def _progress(session: Session, project_id: int, account_id: int, name: str, people: int) -> PersonProgress:
    ours = DocumentRow.project_id == project_id
    done = (col(AssignmentRow.account_id) == account_id, col(AssignmentRow.finished))
    documents = session.exec(select(func.count()).select_from(AssignmentRow).join(DocumentRow).where(ours, *done)).one()
    theirs = (ours, JudgementRow.account_id == account_id)
    answered = select(func.count(col(JudgementRow.pair_id).distinct())).join(DocumentRow).where(*theirs)
    pace = _pace(session, project_id, account_id)

    size = select(func.count()).where(PairRow.document_id == DocumentRow.id).scalar_subquery()
    wanted = campaign_of(session, project_id).wanted - FINISHED_BY
    not_by_them = ~exists().where(col(AssignmentRow.document_id) == DocumentRow.id, *done)
    waiting = select(func.sum(size * wanted), func.sum(case((not_by_them, size), else_=0)))
    for_everyone, for_them = session.exec(waiting.where(ours, col(DocumentRow.is_open))).one()
    left = min(math.ceil(int(for_everyone or 0) / people), int(for_them or 0))
    return PersonProgress(name, documents, session.exec(answered).one(), pace, pace and left / pace)


def _pace(session: Session, project_id: int, account_id: int) -> float | None:
    latest = select(JudgementRow.created, JudgementRow.pair_id).join(DocumentRow).order_by(col(JudgementRow.id).desc())
    theirs = (DocumentRow.project_id == project_id, JudgementRow.account_id == account_id)
    rows = session.exec(latest.where(*theirs).limit(_PACE_SAMPLE)).all()
    steps = [(later - earlier, pair_id) for (later, pair_id), (earlier, _) in pairwise(rows)]
    worked = [(seconds, pair_id) for seconds, pair_id in steps if 0 <= seconds < _BREAK_SECONDS]
    seconds, pairs = sum(seconds for seconds, _ in worked), sum(pair_id is not None for _, pair_id in worked)
    return 60 * pairs / seconds if pairs >= 5 and seconds >= 1 else None
