"""Moving a run's model: to a file, from a file, and from another project."""

import re
from pathlib import PurePath

from annotations.documents.exports import Download, offer_download
from annotations.documents.uploads import Upload, file_name, stage
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import list_projects
from annotations.runs.finished import LONGEST_NAME, Run, is_builtin, list_runs, model_row
from annotations.typed_text import required
from core.errors import InputError
from core.models.packing import pack_run

UPLOAD, COPY = "upload_run", "copy_run"
_RECIPE = ("data", "config", "knowledge")


def download_run(member: Member, run_id: int) -> Download:
    """Unpacked, the file is a folder that the command and the Python API load."""
    with member.reading("adjudicator") as session:
        run = model_row(session, member, run_id)
    if is_builtin(run.manifest):
        raise InputError("The built-in model comes with every Corefdesk, so there is nothing to download.")
    words = re.findall(r"[a-z0-9]+", run.name.lower())
    name = "-".join(["run", str(run.id), *words])[:60].rstrip("-") + ".zip"
    return offer_download(member, name, lambda path: pack_run(member.workspace.artefacts.fetch(run.artefact), path))


def upload_run(member: Member, upload: Upload | None, name: str = "") -> int:
    """Only an admin may, because a run names the encoder that the worker will fetch."""
    member.require("admin")
    if upload is None:
        raise InputError("Choose the zip file of a run.")
    name = required(name.strip() or PurePath(file_name(upload)).stem, "a name for the run", LONGEST_NAME)
    return submit(member, "admin", UPLOAD, f"Add {name}", upload=stage(member, [upload]), name=name)


def runs_elsewhere(member: Member) -> dict[int, tuple[str, Run]]:
    """Gives the models of the person's other projects by their run's id, each with its project's name."""
    return {
        run.id: (name, run)
        for name, other in _other_projects(member)
        for run in list_runs(other)
        if run.can_predict and not run.is_builtin
    }


def use_run(member: Member, run_id: int) -> int:
    """Copies another project's run into this one, where a job scores it. Deleting either leaves the other whole."""
    for name, other in _other_projects(member):
        for run in list_runs(other):
            if run.id == run_id and run.can_predict and not run.is_builtin:
                copy = f"{run.name}, from {name}"[:LONGEST_NAME]
                _refuse_a_second_copy(member, run, copy)
                arguments = {"project_id": other.project_id, "run_id": run.id, "name": copy}
                return submit(member, "adjudicator", COPY, f"Add {copy}", **arguments)
    raise InputError(f"None of your other projects has a model in run {run_id}. It may have been deleted.")


def _refuse_a_second_copy(member: Member, source: Run, name: str) -> None:
    """A run that was trained again keeps its name, so the data and the settings have to match too."""
    for run in list_runs(member):
        if run.name == name and all(run.manifest.get(part) == source.manifest.get(part) for part in _RECIPE):
            raise InputError(f"This project already has that model, as run {run.id}. Rename it to get another copy.")


def _other_projects(member: Member) -> list[tuple[str, Member]]:
    members = ((project.name, Member(member.person, project.id)) for project in list_projects(member.person))
    return [
        (name, other) for name, other in members if other.project_id != member.project_id and other.can("adjudicator")
    ]
