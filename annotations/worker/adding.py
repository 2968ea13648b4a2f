"""The jobs that add a model which was trained elsewhere, and score it on the project's gold."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotations.documents.uploads import staged
from annotations.people.rights import Member
from annotations.runs.finished import model_row
from annotations.runs.forgetting import copy_run, without_documents
from annotations.runs.shared_models import shared_row
from annotations.storage.tables.runs import RunRow
from annotations.worker.claims import Claim
from annotations.worker.models import curated_knowledge
from annotations.worker.results import begin_run
from annotations.worker.scoring import score_model
from core.errors import InputError
from core.models.loading import load_folder
from core.models.manifest import finished_run
from core.models.packing import unpack_run
from core.models.runs import MANIFEST, read_manifest, write_json

_NOTE = (
    "This model was trained outside the project. Its dev and test scores are on the project's gold, and are too high "
    "if it has learnt from those documents."
)


def add_shared(claim: Claim, model_id: int) -> str:
    """The run points to the shared weights only once it is whole, as an unfinished run's artefact gets discarded."""
    with claim.member.reading("adjudicator") as session:
        model = shared_row(session, model_id)
    return _score(claim, begin_run(claim, model.name, config=model.manifest["config"]), model.artefact)


def add_copy(claim: Claim, project_id: int, run_id: int, name: str) -> str:
    other = Member(claim.member.person, project_id)
    with other.reading("adjudicator") as session:
        source = model_row(session, other, run_id)
    claim.report("Copying the model")
    return _add(claim, name, lambda draft: copy_run(other.workspace.artefacts.fetch(source.artefact), draft))


def add_upload(claim: Claim, upload: str, name: str) -> str:
    (path,), _ = staged(claim.member, upload)

    def unpack(draft: Path) -> None:
        unpack_run(path, draft)
        write_json(draft / MANIFEST, without_documents(read_manifest(draft)))

    claim.report("Unpacking the run")
    return _add(claim, name, unpack)


def _add(claim: Claim, name: str, write: Callable[[Path], None]) -> str:
    artefacts, run = claim.member.workspace.artefacts, begin_run(claim, name)
    places = [artefacts.draft(run.artefact)]
    try:
        write(places[0])
        finished_run(places[0])
        artefacts.publish(run.artefact)
        places.append(artefacts.fetch(run.artefact))
        with claim.member.writing("adjudicator") as session:
            session.get_one(RunRow, run.id).config = finished_run(places[1]).config
        return _score(claim, run, run.artefact)
    except InputError as error:  # The server's paths would mean nothing to whoever sent the file.
        raise InputError(str(error).replace(str(places[-1]), f"“{name}”")) from None


def _score(claim: Claim, run: RunRow, artefact: str) -> str:
    claim.report("Loading the model")
    folder = claim.member.workspace.artefacts.fetch(artefact)
    model = load_folder(folder).knowing(curated_knowledge(claim.member))
    manifest: dict[str, Any] = without_documents(finished_run(folder).to_record())
    manifest["metrics"]["notes"] = [_NOTE]
    return f"Added as run {run.id}. {score_model(claim, run, model, manifest, artefact)}"
