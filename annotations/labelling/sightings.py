"""Which of a model's hints and suggestions a person has had on screen. Whatever they label afterwards is not blind."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, insert, select

from annotations.people.rights import Member
from annotations.storage.tables.labels import SightingRow

_SEEN = (
    select(SightingRow.pair_id, SightingRow.suggested_by)
    .where(SightingRow.document_id == bindparam("document"), SightingRow.account_id == bindparam("person"))
    .order_by(col(SightingRow.id))
)


class SeenHelp(NamedTuple):
    """The ids of the pairs whose hints were shown, and the sources of the suggestions that were."""

    pairs: set[int]
    suggested_by: list[str]


def seen_help(session: Session, member: Member, document_id: int) -> SeenHelp:
    rows = session.connection().execute(_SEEN, {"document": document_id, "person": member.person.id}).all()
    return SeenHelp({pair for pair, _ in rows if pair}, [source for _, source in rows if source])


def record_sighting(
    session: Session, member: Member, document_id: int, pairs: Collection[int], sources: Collection[str]
) -> SeenHelp:
    """Returns all that the person has now seen in that document."""
    seen = seen_help(session, member, document_id)
    new_pairs, new_sources = set(pairs) - seen.pairs, [name for name in sources if name not in seen.suggested_by]
    rows: list[dict[str, object]] = [{"pair_id": key, "suggested_by": None} for key in sorted(new_pairs)]
    rows += [{"pair_id": None, "suggested_by": name} for name in new_sources]
    if rows:
        whose = {"document_id": document_id, "account_id": member.person.id}
        session.connection().execute(insert(SightingRow), [row | whose for row in rows])
    return SeenHelp(seen.pairs | new_pairs, seen.suggested_by + new_sources)
