"""Downloads of an analysis of opinions."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from annotations.labelling.wire import RowId
from annotations.people.rights import Member
from annotations.surveys.downloads import write_download
from webapp.api.sign_in import require_visitor

router = APIRouter()


@router.get("/opinions/{survey_id}/{name}")
def download_opinions(
    request: Request,
    project_id: RowId,
    survey_id: RowId,
    name: str,
    by: Annotated[tuple[str, ...], Query()] = (),
    column: str | None = None,
    value: str | None = None,
) -> FileResponse:
    member, folder = Member(require_visitor(request), project_id), TemporaryDirectory()
    path = write_download(member, survey_id, name, Path(folder.name), by, (column, value) if column and value else None)
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))
