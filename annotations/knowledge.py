"""A project's knowledge: mined domains, uploaded knowledge bases, the cut-off and people's edits."""

import gzip
import json
import secrets
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, cast

from sqlmodel import Session, col, delete, func, select

from annotations.campaigns.suggestions import renew_suggestions
from annotations.documents.uploads import Upload, stage
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.knowledge import CurationRow, KnowledgeSourceRow
from annotations.storage.tables.projects import ProjectRow
from core.errors import InputError
from core.formats.io.decoding import storable
from core.knowledge.affect import Affect
from core.knowledge.curation import Action, Edit
from core.knowledge.general import GeneralKnowledge
from core.knowledge.indexed import open_index, read_general_index, write_general_index, write_index
from core.knowledge.lookup import Knowledge, bundle_knowledge
from core.knowledge.mining import MinedDomain
from core.knowledge.ranking import Cutoff
from core.text.words import keys_of

Base = Literal["general", "affect"]
_FILE = "knowledge.json.gz"
_INDEX, _GENERAL_INDEX = "mined.db", "general.db"


@dataclass(frozen=True)
class Sources:
    """Summaries of what there is. `outdated` says that documents have been imported since the last mining."""

    domains: list[str]
    mined: dict[str, str]
    bases: dict[str, str]
    outdated: bool


def list_sources(member: Member) -> Sources:
    with member.reading("adjudicator") as session:
        rows = source_rows(session, member.project_id)
        finished = (CorpusRow.project_id == member.project_id, col(CorpusRow.report).is_not(None))
        last_import = session.exec(select(func.max(CorpusRow.updated)).where(*finished)).one()
        domains = session.exec(select(DocumentRow.domain).filter_by(project_id=member.project_id).distinct()).all()
    mined = [row for row in rows if row.kind == "mined"]
    return Sources(
        domains=sorted(domains),
        mined={row.domain: row.summary for row in mined},
        bases={row.kind: row.summary for row in rows if row.kind != "mined"},
        outdated=any(row.created < (last_import or 0) for row in mined),
    )


def start_mining(member: Member) -> int:
    return submit(member, "adjudicator", "mine", "Mine domain knowledge")


def start_base_upload(member: Member, kind: Base, upload: Upload, min_confidence: float | None = None) -> int:
    key, title = stage(member, [upload]), storable(f"Read {upload.name}")
    return submit(member, "admin", "knowledge_base", title, upload=key, base=kind, min_confidence=min_confidence)


def remove_base(member: Member, kind: Base) -> None:
    _replace_source(member, kind, "", None)


def mined_domain(member: Member, domain: str) -> AbstractContextManager[MinedDomain]:
    with member.reading("adjudicator") as session:
        rows = [row for row in source_rows(session, member.project_id) if (row.kind, row.domain) == ("mined", domain)]
    if not rows:
        raise InputError(f"The domain {domain!r} has not been mined.")
    return open_index(member.workspace.artefacts.fetch(rows[0].artefact) / _INDEX)


def general_phrases(member: Member, mention: str) -> dict[str, list[str]]:
    """Gives each folded word of a typed mention with the phrases that the uploaded triples have for it."""
    with member.reading("adjudicator") as session:
        keys = [row.artefact for row in source_rows(session, member.project_id) if row.kind == "general"]
    if not keys:
        return {}
    folder, words = member.workspace.artefacts.fetch(keys[0]), keys_of(storable(mention))
    index = folder / _GENERAL_INDEX
    by_word = read_general_index(index, words) if index.exists() else _unindexed_general(folder).by_word
    return {word: [phrase.text for phrase in by_word.get(word, ())] for word in words}


def forget_mined(member: Member, domains: Iterable[str]) -> None:
    for domain in domains:
        _replace_source(member, "mined", domain, None)


def read_cutoff(member: Member) -> Cutoff:
    with member.reading("adjudicator") as session:
        return Cutoff(**session.get_one(ProjectRow, member.project_id).cutoff)


def save_cutoff(member: Member, cutoff: Cutoff) -> None:
    with member.writing("adjudicator") as session:
        session.get_one(ProjectRow, member.project_id).cutoff = asdict(cutoff)


def list_edits(member: Member) -> list[Edit]:
    with member.reading("adjudicator") as session:
        rows = session.exec(
            select(CurationRow).where(CurationRow.project_id == member.project_id).order_by(col(CurationRow.id))
        )
        return [Edit(row.domain, row.word, row.phrase, cast(Action, row.action)) for row in rows]


def edited_knowledge(member: Member) -> Knowledge:
    """Gives the knowledge that people's edits make alone, with nothing mined."""
    return bundle_knowledge({}, curation=list_edits(member))


def save_edit(member: Member, edit: Edit, replaces: bool = True) -> None:
    """Replaces an earlier edit of the same phrase. Without `replaces`, a different one raises InputError."""
    with member.writing("adjudicator") as session:
        if not replaces:
            _require_no_other(session, member, edit)
        session.exec(delete(CurationRow).filter_by(**_about(member, edit)))
        session.add(CurationRow(**_about(member, edit), action=edit.action))
    renew_suggestions(member)


def undo_edit(member: Member, edit: Edit) -> None:
    """Raises InputError if a different edit has taken its place."""
    with member.writing("adjudicator") as session:
        _require_no_other(session, member, edit)
        session.exec(delete(CurationRow).filter_by(**_about(member, edit)))
    renew_suggestions(member)


def source_rows(session: Session, project_id: int) -> list[KnowledgeSourceRow]:
    ours = select(KnowledgeSourceRow).where(KnowledgeSourceRow.project_id == project_id)
    return list(session.exec(ours.order_by(KnowledgeSourceRow.kind, KnowledgeSourceRow.domain)))


def store_mined(member: Member, domain: str, mined: MinedDomain) -> None:
    summary = f"{len(mined.documents):,} documents, {len(mined.sentences):,} sentences"
    _store(member, "mined", domain, summary, lambda folder: write_index(mined, folder / _INDEX))


def store_base(member: Member, base: GeneralKnowledge | Affect, summary: str) -> None:
    def write(folder: Path) -> None:
        (folder / _FILE).write_bytes(gzip.compress(json.dumps(base.to_record()).encode(), compresslevel=3))
        if isinstance(base, GeneralKnowledge):
            write_general_index(base, folder / _GENERAL_INDEX)

    _store(member, "general" if isinstance(base, GeneralKnowledge) else "affect", "", summary, write)


def read_source(folder: Path) -> dict[str, Any]:
    """Of a knowledge base."""
    return cast(dict[str, Any], json.loads(gzip.decompress((folder / _FILE).read_bytes())))


@lru_cache(maxsize=1)
def _unindexed_general(folder: Path) -> GeneralKnowledge:
    """Triples that were uploaded in format 1 have no index, and are read whole."""
    return GeneralKnowledge.from_record(read_source(folder))


def _store(member: Member, kind: str, domain: str, summary: str, write: Callable[[Path], object]) -> None:
    key, artefacts = artefact_key(member, "sources", secrets.token_hex(8)), member.workspace.artefacts
    write(artefacts.draft(key))
    artefacts.publish(key)
    row = KnowledgeSourceRow(project_id=member.project_id, kind=kind, domain=domain, artefact=key, summary=summary)
    _replace_source(member, kind, domain, row)


def _replace_source(member: Member, kind: str, domain: str, new: KnowledgeSourceRow | None) -> None:
    with member.writing("admin") as session:
        old = [row for row in source_rows(session, member.project_id) if (row.kind, row.domain) == (kind, domain)]
        for row in old:
            session.delete(row)
        session.flush()
        if new is not None:
            session.add(new)
    for row in old:
        member.workspace.artefacts.delete(row.artefact)


def _require_no_other(session: Session, member: Member, edit: Edit) -> None:
    action = session.exec(select(CurationRow.action).filter_by(**_about(member, edit))).first()
    if action and action != edit.action:
        done = {"pin": "pinned", "block": "blocked"}.get(action, "added")
        raise InputError(f"Someone has just {done} “{edit.phrase}” for “{edit.word}”, so nothing was changed.")


def _about(member: Member, edit: Edit) -> dict[str, Any]:
    word, phrase = storable(edit.word), storable(edit.phrase)
    return {"project_id": member.project_id, "domain": edit.domain, "word": word, "phrase": phrase}
