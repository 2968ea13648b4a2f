"""Sending a gold label back to adjudication. It stays gold, and needs a decision until one is made."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from sqlmodel import Session, col, exists, select

from annotations.documents.stored import Spans, in_project
from annotations.people.rights import Member
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import AdjudicationRow, PairRow, ReferralRow
from annotations.storage.tables.people import AccountRow
from core.errors import InputError

State = Literal["waiting", "decided"]

_IS_OPEN = ~exists().where(
    col(AdjudicationRow.pair_id) == ReferralRow.pair_id, col(AdjudicationRow.created) >= ReferralRow.created
)
IS_REFERRED = col(DocumentRow.id).in_(select(PairRow.document_id).join(ReferralRow).where(_IS_OPEN))


class Referral(NamedTuple):
    """`document` is its name."""

    document: str
    spans: Spans
    reason: str


def refer(member: Member, referrals: Iterable[Referral]) -> None:
    """A pair that is already waiting is not sent again."""
    with member.writing("adjudicator") as session:
        for name, spans, reason in referrals:
            named = select(PairRow.id).filter_by(**span_columns(*spans)).join(DocumentRow)
            pair_id = session.exec(named.filter_by(project_id=member.project_id, name=name)).first()
            if pair_id is None:
                raise InputError(f"This project has no such pair in a document {name}.")
            if session.exec(select(ReferralRow.id).where(ReferralRow.pair_id == pair_id, _IS_OPEN)).first() is None:
                session.add(ReferralRow(pair_id=pair_id, account_id=member.person.id, reason=reason))


def looked_after(member: Member, since: float) -> dict[tuple[str, Spans], State]:
    """By document name and spans: the pairs that wait for a decision, and those decided after that time."""
    ours = select(DocumentRow.name, PairRow).join(PairRow).where(in_project(member.project_id))
    later = select(AdjudicationRow.pair_id).where(AdjudicationRow.created > since)
    waiting = ours.where(col(PairRow.id).in_(select(ReferralRow.pair_id).where(_IS_OPEN)))
    with member.reading("adjudicator") as session:
        decided = session.exec(ours.where(col(PairRow.id).in_(later)))
        states: dict[tuple[str, Spans], State] = {(name, pair.spans): "decided" for name, pair in decided}
        states.update({(name, pair.spans): "waiting" for name, pair in session.exec(waiting)})
    return states


def open_referrals(session: Session, document_ids: Collection[int]) -> dict[int, dict[Spans, str]]:
    """By document: the pairs that wait for a decision, each with who sent it and why."""
    query = select(PairRow, AccountRow.name, ReferralRow.reason).select_from(ReferralRow).join(PairRow).join(AccountRow)
    reasons: defaultdict[int, dict[Spans, str]] = defaultdict(dict)
    for pair, who, reason in session.exec(query.where(col(PairRow.document_id).in_(document_ids), _IS_OPEN)):
        reasons[pair.document_id][pair.spans] = f"Sent back by {who}. {reason}"
    return dict(reasons)
