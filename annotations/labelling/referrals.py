"""Sending a gold label back to adjudication. It stays gold, and needs a decision until one is made."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlmodel import Session, col, exists, select

from annotations.documents import Spans
from annotations.people.rights import Member
from annotations.storage.tables import AccountRow, AdjudicationRow, DocumentRow, PairRow, ReferralRow, span_columns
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
        waiting = open_referrals(session, member.project_id)
        for name, spans, reason in referrals:
            named = select(PairRow.id).filter_by(**span_columns(*spans)).join(DocumentRow)
            pair_id = session.exec(named.filter_by(project_id=member.project_id, name=name)).first()
            if pair_id is None:
                raise InputError(f"This project has no such pair in a document {name}.")
            if spans not in waiting.get(name, ()):
                session.add(ReferralRow(pair_id=pair_id, account_id=member.person.id, reason=reason))


def looked_after(member: Member, since: float) -> dict[tuple[str, Spans], State]:
    """By document name and spans: the pairs that wait for a decision, and those decided after that time."""
    query = select(DocumentRow.name, PairRow).select_from(AdjudicationRow).join(PairRow)
    query = query.join(DocumentRow, col(DocumentRow.id) == PairRow.document_id)
    with member.reading("adjudicator") as session:
        decided = session.exec(
            query.where(DocumentRow.project_id == member.project_id, AdjudicationRow.created > since)
        )
        found: dict[tuple[str, Spans], State] = {(name, pair.spans): "decided" for name, pair in decided}
        for name, own in open_referrals(session, member.project_id).items():
            found.update({(name, spans): "waiting" for spans in own})
    return found


def open_referrals(session: Session, project_id: int) -> dict[str, dict[Spans, str]]:
    """By document name: the pairs that wait for a decision, each with who sent it and why."""
    query = select(DocumentRow.name, PairRow, AccountRow.name, ReferralRow.reason).select_from(ReferralRow)
    query = query.join(PairRow).join(DocumentRow).join(AccountRow).where(DocumentRow.project_id == project_id, _IS_OPEN)
    found: defaultdict[str, dict[Spans, str]] = defaultdict(dict)
    for name, pair, who, reason in session.exec(query):
        found[name][pair.spans] = f"Sent back by {who}. {reason}"
    return dict(found)
