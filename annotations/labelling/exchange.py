"""One round trip of the Annotate page: save the browser's outbox, then hand it the next document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlmodel import Session

from annotations.campaigns import queue
from annotations.campaigns.aside import set_aside
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.labelling import sharing
from annotations.labelling.judgements import Saving
from annotations.labelling.own_labels import own_labelling
from annotations.labelling.tasks import hand_out, news
from annotations.labelling.wire import RowId, SentAside, read_operation
from annotations.people.rights import Member
from core.errors import InputError, NotAllowedError
from core.formats.io.decoding import storable


class Exchange(BaseModel):
    """`have` lists the documents that the tab holds. `want` asks for another: one to work on "now", one "ahead" of
    need, the "previous" one finished, or one of the person's own by its id. `labellings` asks for the person's
    labellings of some documents, once the operations are saved. `account` is whose outbox this is. The page
    asks for `news`, and with them has its reservations renewed, only every few seconds, as that costs more than a
    label. Format 1's page said `editing` for the mode "document".

    The operations are checked one by one, so that a bad one does not take the others with it.
    """

    account: RowId
    operations: list[Any] = Field([], max_length=2000)
    have: list[RowId] = Field([], max_length=10_000)
    want: Literal["now", "ahead", "previous"] | RowId | None = None
    labellings: list[RowId] = Field([], max_length=20)
    mode: queue.Mode = "pair"
    news: bool = True
    editing: bool = False


@dataclass
class _Saved:
    """`stale` are the documents of which the tab's copy is out of date. `sharing` gives a thread's siblings."""

    refused: dict[str, str] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    documents: dict[int, Saving] = field(default_factory=dict)
    sharing: dict[int, set[int]] = field(default_factory=dict)


def exchange(member: Member, request: Exchange) -> dict[str, Any]:
    """The reply acknowledges every operation: it is saved, or else listed in `refused` and never will be."""
    if request.account != member.person.id:
        raise NotAllowedError(
            "Someone else has signed in in this browser. Your labels wait here until you sign in again."
        )
    mode = "document" if request.editing else request.mode
    working = any(isinstance(record, dict) and record.get("type") != "seen" for record in request.operations)
    with member.writing("annotator") as session:
        campaign = campaign_of(session, member.project_id)
        renews = working or request.want is not None
        held = queue.held_documents(session, member, campaign, renews, working) if request.news else None
        saved = _save(session, member, campaign, request.operations)
        document_id = queue.wanted_document(session, member, campaign, request.want, request.have, mode, working)
    _follow_up(member, campaign, saved)
    task = None if document_id is None else _task(member, campaign, document_id, mode)
    return {
        "refused": saved.refused,
        "notices": list(dict.fromkeys(notice for saving in saved.documents.values() for notice in saving.notices)),
        "stale": sorted(saved.stale),
        "labellings": _labellings(member, request.labellings),
        "held": held,
        "task": task,
        "news": news(member, request.have, request.want == "now" and task is None) if request.news else None,
    }


def _save(session: Session, member: Member, campaign: Campaign, records: Sequence[Any]) -> _Saved:
    saved = _Saved()
    for number, record in enumerate(records):
        try:
            sent = read_operation(record)
            if isinstance(sent, SentAside):
                reason = (sent.reason or "") if sent.aside == "flag" else None
                set_aside(session, member, sent.document, reason, sent.note)
                continue
            if sent.document not in saved.documents:
                if (assignment := queue.own_assignment(session, member, sent.document)) is None:
                    raise InputError("That document was not given to you, or has been deleted.")
                saved.documents[sent.document] = Saving(session, member, assignment)
            saved.documents[sent.document].save(sent)
        except InputError as error:
            fields = record if isinstance(record, dict) else {}
            saved.refused[storable(fields["id"]) if isinstance(fields.get("id"), str) else f"#{number}"] = str(error)
            if isinstance(fields.get("document"), int):
                saved.stale.add(fields["document"])
    for document_id, saving in saved.documents.items():
        if saving.is_stale:
            saved.stale.add(document_id)
        if saving.is_done and not saving.assignment.finished:
            queue.finish(session, member, campaign, document_id)
        if saving.first_change is not None and saving.assignment.conversation is not None:
            saved.sharing[document_id] = sharing.sharing_threads(session, member, document_id)
    return saved


def _follow_up(member: Member, campaign: Campaign, saved: _Saved) -> None:
    """What needs a person's whole labelling. It is folded without the write lock."""
    for document_id, saving in saved.documents.items():
        if saving.completes:
            with member.workspace.reading() as session:
                labelling = own_labelling(session, member, document_id).labelling
            with member.writing("annotator") as session:
                if queue.own_assignment(session, member, document_id) is not None:
                    queue.finish(session, member, campaign, document_id, labelling.chains)
        if threads := saved.sharing.get(document_id):
            saved.stale.update(sharing.pass_on(member, document_id, threads, saving.first_change or 0))


def _task(member: Member, campaign: Campaign, document_id: int, mode: queue.Mode) -> dict[str, Any] | None:
    has_inherited = sharing.inherit(member, document_id)
    task = hand_out(member, document_id, mode)
    if task and has_inherited and mode == "pair" and len(task["labelling"]["answers"]) == len(task["pairs"]):
        with member.writing("annotator") as session:
            queue.finish(session, member, campaign, document_id)
    return task


def _labellings(member: Member, document_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    if not document_ids:
        return {}
    with member.workspace.reading() as session:
        theirs = (key for key in document_ids if queue.own_assignment(session, member, key) is not None)
        return {key: own_labelling(session, member, key).record for key in theirs}
