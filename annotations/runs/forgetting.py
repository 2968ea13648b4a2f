"""Taking deleted documents out of runs' manifests, which list the counts of each document that was scored."""

import json
import secrets
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from sqlmodel import col, select, update

from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.runs import RunRow
from core.models.runs import MANIFEST, write_json


def forget_in_manifests(member: Member, names: Collection[str]) -> None:
    """Leaves the runs' totals as they were measured. Scoring a run again brings those up to date."""
    finished = select(RunRow).filter_by(project_id=member.project_id).where(col(RunRow.manifest).is_not(None))
    with member.reading("admin") as session:
        runs = session.exec(finished).all()
    for run in runs:
        manifest, key = without_documents(run.manifest, names.__contains__), _rewritten(member, run.artefact, names)
        if (manifest, key) != (run.manifest, run.artefact):
            with member.writing("admin") as session:
                session.exec(update(RunRow).filter_by(id=run.id).values(manifest=manifest, artefact=key))
        if key != run.artefact:
            member.workspace.artefacts.delete(run.artefact)


def without_documents(record: Any, is_gone: Callable[[str], bool] = lambda _: True) -> Any:
    """Drops, at any depth, the list items that have the id of such a document."""
    if isinstance(record, dict):
        return {name: without_documents(value, is_gone) for name, value in record.items()}
    if isinstance(record, list):
        kept = (item for item in record if not (isinstance(item, dict) and "id" in item and is_gone(item["id"])))
        return [without_documents(item, is_gone) for item in kept]
    return record


def copy_run(source: Path, target: Path, is_gone: Callable[[str], bool] = lambda _: True) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True)
    write_json(target / MANIFEST, without_documents(json.loads((source / MANIFEST).read_bytes()), is_gone))


def _rewritten(member: Member, key: str, names: Collection[str]) -> str:
    """Gives the key of an artefact without those names: a new one if need be, as an artefact never changes."""
    artefacts = member.workspace.artefacts
    if not key.startswith(artefact_key(member, "runs")) or not artefacts.exists(key):
        return key
    saved = next((json.load(file) for name, file in artefacts.files(key) if name == MANIFEST), None)
    if without_documents(saved, names.__contains__) == saved:
        return key
    new = f"{key.partition('-')[0]}-{secrets.token_hex(4)}"
    copy_run(artefacts.fetch(key), artefacts.draft(new), names.__contains__)
    artefacts.publish(new)
    return new
