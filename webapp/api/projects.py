"""The routes of one project."""

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, JSONResponse
from starlette.background import BackgroundTask

from annotations.documents.exports import download_path
from annotations.labelling.exchange import Exchange, exchange
from annotations.labelling.summaries import keep_up
from annotations.labelling.wire import RowId
from annotations.people.rights import Member
from webapp.api import adjudication, opinions
from webapp.api.sign_in import require_visitor

router = APIRouter(prefix="/projects/{project_id}")
router.include_router(adjudication.router)
router.include_router(opinions.router)


@router.post("/exchange")
def exchange_labels(request: Request, project_id: RowId, body: Exchange) -> JSONResponse:
    member = Member(require_visitor(request), project_id)
    reply = exchange(member, body)
    return JSONResponse(reply, background=BackgroundTask(keep_up, member) if reply["task"] else None)


@router.get("/downloads/{token}")
def download(request: Request, project_id: RowId, token: str) -> FileResponse:
    """Streamlit's own downloads are open to anyone who has the address. This one checks who asks."""
    path = download_path(Member(require_visitor(request), project_id), token)
    return FileResponse(path, filename=path.name)
