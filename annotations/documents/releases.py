"""Releases: gold frozen under a name. A document that is deleted for good leaves every release too."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlmodel import Session, col, delete, func, insert, select

from annotations.documents.release_facts import facts_today, origins
from annotations.documents.stored import batches
from annotations.people.rights import Member
from annotations.runs.training_requests import SNAPSHOT_FILE, freeze, stream_gold
from annotations.storage.tables.documents import CorpusRow, DocumentRow, ReleasedDocumentRow, ReleaseRow
from annotations.storage.tables.runs import SnapshotRow
from annotations.typed_text import required
from core.corpora.counts import CorpusCounts, Counts, Part, add_parts, count_document
from core.documents import Document
from core.errors import InputError
from core.formats.reading import read_documents

_LONGEST_NOTE = 5000
_SUMMED = [part.name for part in fields(Counts) if part.name != "documents"]


@dataclass(frozen=True)
class Release:
    """`documents` counts those that it has now, and `deleted` those that it has lost."""

    id: int
    name: str
    note: str
    snapshot_id: int
    documents: int
    deleted: int
    created: float


@dataclass(frozen=True)
class Make:
    """What a release is made of. `sources` counts its documents by import, and `origins` by how they were labelled."""

    counts: CorpusCounts
    sources: Counter[str]
    origins: Counter[str]
    facts: dict[str, Any]


def create_release(member: Member, name: str, note: str = "") -> int:
    name = required(name, "a name for the release", 100)
    note = required(note, "a note", _LONGEST_NOTE) if note.strip() else ""
    with member.reading("admin") as session:
        _require_free(session, member, name)
    facts, origin, described = facts_today(member), origins(member), dict[str, dict[str, Any]]()

    def describing(documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            described[document.id] = _describe(document) | {"origin": origin(document.id)}
            yield document
        if not described:
            raise InputError("No document has gold labels yet, so there is nothing to release.")

    snapshot = freeze(member, describing(stream_gold(member)))
    with member.writing("admin") as session:
        _require_free(session, member, name)
        release = ReleaseRow(
            project_id=member.project_id,
            snapshot_id=snapshot.id,
            name=name,
            note=note,
            documents=len(described),
            facts=facts,
        )
        session.add(release)
        session.flush()
        _store_documents(session, release, described)
    return release.id


def list_releases(member: Member) -> list[Release]:
    """Returns the newest first."""
    left = select(func.count()).where(ReleasedDocumentRow.release_id == ReleaseRow.id).scalar_subquery()
    ours = select(ReleaseRow, left).where(ReleaseRow.project_id == member.project_id)
    with member.reading("adjudicator") as session:
        return [
            Release(row.id, row.name, row.note, row.snapshot_id, size, row.documents - size, row.created)
            for row, size in session.exec(ours.order_by(col(ReleaseRow.id).desc()))
        ]


def find_release(member: Member, which: int | str) -> Release:
    """Finds it by its id or by its name."""
    releases = list_releases(member)
    for release in releases:
        if which in (release.id, release.name):
            return release
    names = ", ".join(repr(release.name) for release in releases)
    raise InputError(f"This project has no release {which!r}. It has {names or 'none'}.")


def release_documents(member: Member, release_id: int) -> Iterator[Document]:
    """Gives what `stream_gold` gave on its day."""
    release = find_release(member, release_id)
    if not release.documents:
        return iter(())
    with member.reading("adjudicator") as session:
        key = session.get_one(SnapshotRow, release.snapshot_id).artefact
    return read_documents(member.workspace.artefacts.fetch(key) / SNAPSHOT_FILE)


def release_make(member: Member, release_id: int) -> Make:
    released = ReleasedDocumentRow.__table__.columns  # type: ignore[attr-defined]
    groups = [released[name] for name in ("corpus_id", "origin", "split", "genre", "domain")]
    columns: list[Any] = [*groups, func.count(), *(func.sum(released[name]) for name in _SUMMED)]
    sums = select(*columns)
    parts, sources, by_origin = [], Counter[str](), Counter[str]()
    with member.reading("adjudicator") as session:
        facts = release_row(session, member, release_id).facts
        names = dict(session.exec(select(CorpusRow.id, CorpusRow.name).filter_by(project_id=member.project_id)).all())
        rows = session.exec(sums.where(released.release_id == release_id).group_by(*groups).order_by(*groups))
        for corpus_id, origin, split, genre, domain, *numbers in rows:
            parts.append(Part(split, genre, domain, counts := Counts(*map(int, numbers))))
            sources[names[corpus_id]] += counts.documents
            by_origin[origin] += counts.documents
    return Make(add_parts(parts), sources, by_origin, facts)


def delete_release(member: Member, release_id: int) -> None:
    """The project's documents and labels stay, and so do the runs that were trained on it."""
    with member.writing("admin") as session:
        session.exec(delete(ReleaseRow).filter_by(id=release_row(session, member, release_id).id))


def release_row(session: Session, member: Member, release_id: int) -> ReleaseRow:
    release = session.get(ReleaseRow, release_id)
    if release is None or release.project_id != member.project_id:
        raise InputError("That release is no longer in this project.")
    return release


def _require_free(session: Session, member: Member, name: str) -> None:
    if session.exec(select(ReleaseRow.id).filter_by(project_id=member.project_id, name=name)).first():
        raise InputError(f"There is already a release named {name!r}. A release never changes, so choose another name.")


def _describe(document: Document) -> dict[str, Any]:
    chains = document.chains and sorted((sorted(chain.mentions), chain.kind or "") for chain in document.chains)
    digested = {
        "chains_digest": chains,
        "pairs_digest": sorted((*pair.spans, pair.label) for pair in document.pairs),
        "fields_digest": [document.genre, dict(document.extra)],
    }
    counts = asdict(count_document(document))
    return (
        {"domain": document.domain, "genre": document.genre, "split": document.split}
        | {name: counts[name] for name in _SUMMED}
        | {name: _digest(value) for name, value in digested.items()}
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _store_documents(session: Session, release: ReleaseRow, described: dict[str, dict[str, Any]]) -> None:
    ours = select(DocumentRow.name, DocumentRow.id, DocumentRow.corpus_id).filter_by(project_id=release.project_id)
    for names in batches(list(described)):
        rows = [
            described[name] | {"release_id": release.id, "document_id": key, "corpus_id": corpus_id}
            for name, key, corpus_id in session.exec(ours.where(col(DocumentRow.name).in_(names)))
        ]
        if len(rows) < len(names):
            raise InputError("Someone deleted documents meanwhile, so no release was made. Try again.")
        session.connection().execute(insert(ReleasedDocumentRow), rows)
