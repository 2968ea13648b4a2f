"""The routes of the Adjudicate page. A decision that came too late is answered with `outdated`, which says why."""

from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from annotations.labelling.adjudication import OutdatedError, PairVerdict, decide_document, decide_pairs
from annotations.labelling.case_tasks import differences_task, pairs_task
from annotations.labelling.wire import Offsets, RowId
from annotations.people.rights import Member
from core.documents import Span
from webapp.api.sign_in import require_visitor

router = APIRouter(prefix="/adjudication/{document_id}")


class Opening(BaseModel):
    view: Literal["differences", "pairs"]
    hide_names: bool = False


class ChainsDecision(BaseModel):
    stamp: str
    chains: list[dict[str, Any]]
    reason: str = ""


class _Verdict(BaseModel):
    mention: Offsets
    anaphor: Offsets
    label: Literal[0, 1]
    stamp: str


class PairsDecision(BaseModel):
    verdicts: list[_Verdict] = Field(max_length=10_000)
    reason: str = ""


@router.post("")
def open_document(request: Request, project_id: RowId, document_id: RowId, body: Opening) -> JSONResponse:
    read = pairs_task if body.view == "pairs" else differences_task
    return JSONResponse(read(Member(require_visitor(request), project_id), document_id, body.hide_names))


@router.post("/chains")
def save_chains(request: Request, project_id: RowId, document_id: RowId, body: ChainsDecision) -> JSONResponse:
    try:
        decide_document(Member(require_visitor(request), project_id), document_id, body.stamp, body.chains, body.reason)
    except OutdatedError as error:
        return JSONResponse({"outdated": str(error)})
    return JSONResponse({"outdated": None})


@router.post("/pairs")
def save_pairs(request: Request, project_id: RowId, document_id: RowId, body: PairsDecision) -> JSONResponse:
    verdicts = {(Span(*v.mention), Span(*v.anaphor)): PairVerdict(v.label, v.stamp) for v in body.verdicts}
    try:
        decide_pairs(Member(require_visitor(request), project_id), document_id, verdicts, body.reason)
    except OutdatedError as error:
        return JSONResponse({"outdated": str(error)})
    return JSONResponse({"outdated": None})
