"""Trained models that every project of the workspace may use, such as the starter model."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from annotations.jobs.requests import submit
from annotations.people.rights import Member, Person
from annotations.storage.tables.runs import RunRow, SharedModelRow
from annotations.storage.workspace import Workspace
from annotations.typed_text import required
from core.documents import Document
from core.errors import InputError, NotAllowedError
from core.models.chains.config import ChainConfig
from core.models.chains.datasets import data_hash
from core.models.manifest import finished_run

KIND = "add_model"


class SharedModel(NamedTuple):
    id: int
    name: str
    created: float
    manifest: dict[str, Any]


@contextmanager
def training_folder(workspace: Workspace, config: ChainConfig, documents: Iterable[Document]) -> Iterator[Path]:
    """The same one for the same settings and data, so that training resumes. It goes once all has succeeded."""
    folder = workspace.home / f"starter-{_digest([config.identity(), data_hash(documents)])}"
    yield folder
    shutil.rmtree(folder)


def share_model(person: Person, folder: Path, name: str) -> None:
    """Copies a finished chain run into the workspace. Sharing it again only renames it."""
    name, artefacts = required(name, "a name for the model"), person.workspace.artefacts
    with person.workspace.reading() as session:
        if not person.is_workspace_admin(session):
            raise NotAllowedError("Only an admin of the workspace can share a model.")
    manifest = finished_run(folder, "chains").to_record()
    key = f"shared/models/{_digest(manifest)}"
    if not artefacts.exists(key):
        shutil.copytree(folder, artefacts.draft(key), dirs_exist_ok=True)
        artefacts.publish(key)
    with person.workspace.writing() as session:
        row = session.exec(select(SharedModelRow).filter_by(artefact=key)).first()
        row = row or SharedModelRow(name=name, artefact=key, manifest=manifest)
        row.name = name
        session.add(row)


def models_on_offer(member: Member) -> list[SharedModel]:
    """Those that the project has not added yet, newest first."""
    added = select(RunRow.artefact).where(RunRow.project_id == member.project_id)
    offered = select(SharedModelRow).where(col(SharedModelRow.artefact).not_in(added))
    with member.reading("adjudicator") as session:
        rows = session.exec(offered.order_by(col(SharedModelRow.id).desc()))
        return [SharedModel(row.id, row.name, row.created, row.manifest) for row in rows]


def add_to_project(member: Member, model_id: int) -> int:
    """A job scores it on the project's dev and test, and it becomes one of the runs. Its weights are not copied."""
    with member.reading("adjudicator") as session:
        name = shared_row(session, model_id).name
    return submit(member, "adjudicator", KIND, f"Add {name}", model_id=model_id)


def shared_row(session: Session, model_id: int) -> SharedModelRow:
    if (model := session.get(SharedModelRow, model_id)) is None:
        raise InputError("That model is not shared in this workspace.")
    return model


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
