"""What changed between two releases."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlmodel import Session, col, select

from annotations.documents.releases import release_documents, release_row
from annotations.documents.stored import batches
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow, ReleasedDocumentRow
from core.documents import DEFAULT_DOMAIN, Document

Kind = Literal["Added", "Changed", "Dropped"]

_COMPARED = ("split", "domain", "chains_digest", "pairs_digest", "fields_digest")


class Change(NamedTuple):
    document_id: int
    kind: Kind
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Changes:
    """A document is "Dropped" if it had gold in the earlier release and none in the later one."""

    changes: list[Change]
    unchanged: int


def changes_between(member: Member, earlier_id: int, later_id: int) -> Changes:
    """Lists the changed documents first, then the dropped and the added, each in import order."""
    with member.reading("adjudicator") as session:
        earlier, later = (_compared(session, member, key) for key in (earlier_id, later_id))
    both = sorted(earlier.keys() & later.keys())
    changed = [Change(key, "Changed", _parts(earlier[key], later[key])) for key in both if earlier[key] != later[key]]
    dropped = [Change(key, "Dropped") for key in sorted(earlier.keys() - later.keys())]
    added = [Change(key, "Added") for key in sorted(later.keys() - earlier.keys())]
    return Changes(changed + dropped + added, len(both) - len(changed))


def changed_names(member: Member, changes: list[Change]) -> dict[int, str]:
    ours = select(DocumentRow.id, DocumentRow.name).where(col(DocumentRow.project_id) + 0 == member.project_id)
    with member.reading("adjudicator") as session:
        return {
            key: name
            for ids in batches([change.document_id for change in changes])
            for key, name in session.exec(ours.where(col(DocumentRow.id).in_(ids)))
        }


def released_version(member: Member, release_id: int, name: str) -> Document | None:
    return next((document for document in release_documents(member, release_id) if document.id == name), None)


def _compared(session: Session, member: Member, release_id: int) -> dict[int, tuple[Any, ...]]:
    columns = select(*(getattr(ReleasedDocumentRow, name) for name in ("document_id", *_COMPARED)))
    rows = session.connection().execute(columns.filter_by(release_id=release_row(session, member, release_id).id))
    return {row[0]: row[1:] for row in rows.all()}


def _parts(earlier: tuple[Any, ...], later: tuple[Any, ...]) -> tuple[str, ...]:
    titles = (
        f"split, from {earlier[0]} to {later[0]}",
        f"domain, from {earlier[1] or DEFAULT_DOMAIN} to {later[1] or DEFAULT_DOMAIN}",
        "chains",
        "pair labels",
        "columns",
    )
    return tuple(title for title, before, after in zip(titles, earlier, later, strict=True) if before != after)
