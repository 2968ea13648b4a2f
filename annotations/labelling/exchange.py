"""One round trip of the Annotate page: save the browser's outbox, then hand it the next document."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlmodel import Session

from annotations.campaigns import queue
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.labelling.judgements import ChainEdit, PairAnswer, RowId, save_operation
from annotations.labelling.tasks import build_task
from annotations.people.rights import Member
from core.errors import InputError, NotAllowedError


class Exchange(BaseModel):
    """`have` lists the documents that the tab holds. `want` asks for another: one to work on "now", one "ahead" of
    need, the "previous" one finished, or one of the person's own by its id. `account` is whose outbox this is.
    """

    account: RowId
    operations: list[PairAnswer | ChainEdit] = Field([], max_length=2000)
    have: list[RowId] = Field([], max_length=10_000)
    want: Literal["now", "ahead", "previous"] | RowId | None = None
    editing: bool = False


def exchange(member: Member, request: Exchange) -> dict[str, Any]:
    """The reply acknowledges every operation: it is saved, or else listed in `refused` and never will be."""
    if request.account != member.person.id:
        raise NotAllowedError(
            "Someone else has signed in in this browser. Your labels wait here until you sign in again."
        )
    notices, refused = [], {}
    with member.writing("annotator") as session:
        campaign = campaign_of(session, member.project_id)
        held = queue.held_documents(session, member, campaign)
        for operation in request.operations:
            try:
                notices.append(save_operation(session, member, campaign, operation))
            except InputError as error:
                refused[operation.id] = str(error)
        document_id = _wanted(session, member, campaign, request, held)
    task = None
    if document_id is not None:
        with member.workspace.reading() as session:
            task = build_task(session, member, campaign, document_id, request.editing)
    return {"refused": refused, "notices": list(filter(None, notices)), "held": held, "task": task}


def _wanted(session: Session, member: Member, campaign: Campaign, request: Exchange, held: list[int]) -> int | None:
    if request.want is None:
        return None
    if isinstance(request.want, int):
        return request.want if queue.own_assignment(session, member, request.want) else None
    if request.want == "previous":
        return queue.last_finished(session, member, request.have)
    if request.operations:  # They may have finished a document.
        held = queue.held_documents(session, member, campaign)
    waiting = next((document_id for document_id in held if document_id not in request.have), None)
    return waiting or queue.reserve(session, member, campaign, ahead=request.want == "ahead")
