"""How much people have to correct in a model's suggestions, document by document and over time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, func, select, update

from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, SuggestedRow
from annotations.storage.tables.documents import DocumentRow
from core.documents import Chain, Span
from core.proposals.corrections import Corrections, count_corrections

_MOST_POINTS = 30
_FEWEST_MENTIONS = 50


@dataclass(frozen=True)
class Stretch:
    """Some documents finished one after another. `finished` counts all up to the last of them."""

    finished: int
    documents: int
    corrections: Corrections
    model: str


def record_effort(session: Session, member: Member, document_id: int, chains: Sequence[Chain]) -> None:
    """A later edit of a finished document changes its count, but not its place in time."""
    theirs = update(AssignmentRow).filter_by(document_id=document_id, account_id=member.person.id)
    session.connection().execute(theirs.values(completed=func.coalesce(AssignmentRow.completed, time.time())))
    records = session.exec(select(SuggestedRow.chains).where(SuggestedRow.document_id == document_id)).first()
    if records is not None:
        suggested = [Chain(tuple(Span(*span) for span in chain["mentions"]), chain.get("kind")) for chain in records]
        counted = count_corrections(suggested, chains)
        measured = theirs.filter_by(assisted=True).values(corrections=counted.made, mentions=counted.mentions)
        session.connection().execute(measured)


def effort_over_time(member: Member) -> list[Stretch]:
    """The documents that were labelled with suggestions, in stretches long enough for a rate to mean something."""
    query = select(AssignmentRow.corrections, AssignmentRow.mentions, SuggestedRow.title).select_from(AssignmentRow)
    query = query.join(DocumentRow).join(SuggestedRow).where(DocumentRow.project_id == member.project_id)
    with member.reading("adjudicator") as session:
        measured = query.where(col(AssignmentRow.corrections).is_not(None)).order_by(col(AssignmentRow.completed))
        rows = [(Corrections(count or 0, mentions or 0), title) for count, mentions, title in session.exec(measured)]
    enough = max(_FEWEST_MENTIONS, sum(counted.mentions for counted, _ in rows) / _MOST_POINTS)
    stretches, start, total = [], 0, Corrections()
    for number, (counted, title) in enumerate(rows, 1):
        total = total.plus(counted)
        if total.mentions >= enough or number == len(rows):
            stretches.append(Stretch(number, number - start, total, title))
            start, total = number, Corrections()
    return stretches
