"""The public REST API. A route or a field may be added here, but none may change: that would be a version 2."""

import asyncio
import json
import shutil
import time
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.background import BackgroundTask

from annotations import projects
from annotations.documents import exports, imports
from annotations.documents.uploads import explained_full_disk
from annotations.jobs import requests
from annotations.labelling.wire import RowId
from annotations.people.rights import Member, Person
from annotations.people.tokens import token_holder
from annotations.runs import finished, resolve_requests
from core.formats.io.options import ReadOptions
from webapp import server
from webapp.api.v1_models import Error, ExportQuery, ImportQuery, Job, NewProject, Project, Resolved, Run, Texts

_LOOK_SECONDS = 0.1
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(
    prefix="/v1",
    responses={"4XX": {"model": Error, "description": "What is wrong, and the remedy"}},
    generate_unique_id_function=lambda route: route.name,
)
_bearer = HTTPBearer(auto_error=False, description="From the Tokens page, or `corefdesk tokens create`.")


def _holder(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Person:
    """Cookies count for nothing here, so another site cannot act through a signed-in browser."""
    person = credentials and token_holder(server.workspace(), credentials.credentials)
    if not person:
        problem = "This token is wrong or has been revoked." if credentials else "Send `Authorization: Bearer TOKEN`."
        raise HTTPException(401, f"{problem} Create one on the Tokens page.", {"WWW-Authenticate": "Bearer"})
    return person


_Holder = Annotated[Person, Depends(_holder)]


def _member(person: _Holder, project_id: RowId) -> Member:
    if all(project.id != project_id for project in projects.list_projects(person)):
        raise HTTPException(404, f"You have no project {project_id}. /api/v1/projects lists yours.")
    return Member(person, project_id)


_Member = Annotated[Member, Depends(_member)]


@router.get("/projects")
def list_projects(person: _Holder) -> list[Project]:
    """The projects that the token's owner may open, newest first."""
    return [Project(id=project.id, name=project.name) for project in projects.list_projects(person)]


@router.post("/projects", status_code=201)
def create_project(person: _Holder, body: NewProject) -> Project:
    return Project(id=projects.create_project(person, body.name).project_id, name=body.name.strip())


@router.get("/projects/{project_id}/runs")
def list_runs(member: _Member) -> list[Run]:
    """Finished runs, newest first."""
    return [Run(id=run.id, name=run.name, can_predict=run.can_predict) for run in finished.list_runs(member)]


@dataclass(frozen=True)
class _Body:
    """A request's body as an upload."""

    name: str
    file: IO[bytes]

    def seek(self, offset: int, /) -> int:
        return self.file.seek(offset)

    def read(self, size: int = -1, /) -> bytes:
        return self.file.read(size)


@router.post("/projects/{project_id}/imports", status_code=202, openapi_extra={"requestBody": _BYTES})
async def import_file(member: _Member, request: Request, query: Annotated[ImportQuery, Query()]) -> Job:
    """The body is the file itself, in any format that Corefdesk reads."""
    await run_in_threadpool(member.require, "admin")  # Before any of the body is taken.
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not a form. In curl, use --data-binary @FILE.")
    named = {"text": query.text_column, "id": query.id_column}
    columns = {role: column or None for role, column in named.items() if column is not None}
    options = ReadOptions(query.format, columns, query.domain, query.genre, None, query.encoding, query.skip_bad_rows)
    options = replace(options, decode_markup=not query.keep_markup)
    with explained_full_disk(), TemporaryFile(dir=member.workspace.home) as file:
        async for chunk in request.stream():
            file.write(chunk)
        body = _Body(query.name, file)
        job_id = await run_in_threadpool(imports.start_import, member, [body], options, None, query.for_labelling)
    return await run_in_threadpool(_job, member, job_id)


@router.get("/projects/{project_id}/export", response_class=FileResponse, responses={200: _BYTES})
def export_project(member: _Member, query: Annotated[ExportQuery, Query()]) -> FileResponse:
    """The documents with their gold labels, or with a run's predictions.

    The header `Corefdesk-Left-Out` is a JSON list of what the format could not hold.
    """
    contents, folder = exports.Contents(query.judgements, query.unlabelled, query.run), exports.scratch_folder(member)
    try:
        path = folder / exports.file_name(query.format, contents)
        left_out = exports.export_project(member, path, query.format, contents)
    except BaseException:
        shutil.rmtree(folder)
        raise
    headers = {"Corefdesk-Left-Out": json.dumps([line[:300] for line in left_out])}
    return FileResponse(path, filename=path.name, headers=headers, background=BackgroundTask(shutil.rmtree, folder))


@router.post("/projects/{project_id}/predictions", status_code=202)
def predict(member: _Member, body: Texts) -> Job:
    """Resolve texts without adding them to the project. The job's `result` has their chains and pairs for a day."""
    records = [document.model_dump(exclude_none=True) for document in body.documents]
    return _job(member, resolve_requests.start_resolving(member, records, body.run, body.singletons))


@router.get("/projects/{project_id}/jobs")
def list_jobs(member: _Member) -> list[Job]:
    """The newest hundred, without their results."""
    return [Job.model_validate(job, from_attributes=True) for job in requests.latest_jobs(member, 100, routine=False)]


@router.get("/projects/{project_id}/jobs/{job_id}")
async def read_job(
    member: _Member,
    job_id: RowId,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for the job to end.")] = 0,
) -> Job:
    deadline = time.monotonic() + wait
    while (job := await run_in_threadpool(_job, member, job_id)).state in requests.ACTIVE:
        if time.monotonic() >= deadline:
            break
        await asyncio.sleep(_LOOK_SECONDS)
    return job


@router.post("/projects/{project_id}/jobs/{job_id}/cancel")
def cancel_job(member: _Member, job_id: RowId) -> Job:
    """A waiting job ends at once, and a running one at its next step."""
    requests.cancel(member, job_id)
    return _job(member, job_id)


def _job(member: Member, job_id: int) -> Job:
    stored = requests.find_job(member, job_id)
    if stored is None:
        raise HTTPException(404, f"This project has no job {job_id}. Predictions are kept for a day.")
    job, result = stored
    shown = Job.model_validate(job, from_attributes=True)
    return (
        shown.model_copy(update={"result": Resolved(**result)})
        if result and job.kind == resolve_requests.KIND
        else shown
    )
