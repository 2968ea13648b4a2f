"""Saving what an annotator sends. Each operation has an id from the browser, so sending it again is harmless."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, insert, select

from annotations.campaigns import queue
from annotations.campaigns.campaign import Campaign
from annotations.documents.stored import StoredDocument, read_chains, stored_document, stored_parse
from annotations.people.rights import Member
from annotations.storage.tables.labels import JudgementRow, PairRow
from core.documents import Answer, Chain
from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.native import chain_to_record
from core.labels.links import labels_from_chains

RowId = Annotated[int, Field(ge=1, lt=2**31)]

# Built once, because they run for every label and building a query costs more than running it.
_OWN = select(JudgementRow.operation, JudgementRow.answer).where(JudgementRow.account_id == bindparam("person"))
_BY_OPERATION = _OWN.where(JudgementRow.operation == bindparam("operation"))
# The addition keeps the database from walking back through all of the person's judgements for their order.
_LATEST = _OWN.order_by((col(JudgementRow.id) + 0).desc()).limit(1)
_LATEST_ANSWER = _LATEST.where(JudgementRow.pair_id == bindparam("pair"))
_LATEST_EDIT = _LATEST.where(JudgementRow.document_id == bindparam("document"), col(JudgementRow.chains).is_not(None))
_PAIRS = select(PairRow.id).where(PairRow.document_id == bindparam("document"))
_PAIR = _PAIRS.where(PairRow.id == bindparam("pair"))
_UNANSWERED = _PAIRS.where(~_OWN.where(JudgementRow.pair_id == PairRow.id).exists()).limit(1)
_APPEND = insert(JudgementRow)


class _Operation(BaseModel):
    """`after` is the last operation on the same item that the sending tab knew of."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    document: RowId
    after: str | None = None
    hinted: bool = False


class PairAnswer(_Operation):
    pair: RowId
    answer: Answer
    basis: Literal["pair", "entity", "new", "not_referring", "implied"] = "pair"
    note: str = Field("", max_length=5000)


class ChainEdit(_Operation):
    chains: list[dict[str, Any]]
    finished: bool = False


def save_operation(
    session: Session, member: Member, campaign: Campaign, operation: PairAnswer | ChainEdit
) -> str | None:
    """Returns a notice if it overrides what the same person said in another tab. Raises before it writes anything."""
    connection, about = session.connection(), {"person": member.person.id, "document": operation.document}
    if connection.execute(_BY_OPERATION, {**about, "operation": operation.id}).first() is not None:
        return None
    assignment = queue.own_assignment(session, member, operation.document)
    if assignment is None:
        raise InputError("That document was not given to you.")
    if isinstance(operation, PairAnswer):
        previous = connection.execute(_LATEST_ANSWER, about | {"pair": operation.pair}).first()
        notice = _save_answer(session, member, assignment, operation, _unseen(previous, operation))
        is_done = connection.scalar(_UNANSWERED, about) is None
    else:
        previous = connection.execute(_LATEST_EDIT, about).first()
        notice = _save_chains(session, member, assignment, operation, _unseen(previous, operation))
        is_done = operation.finished
    if is_done and not assignment.finished:
        queue.finish(session, member, campaign, operation.document)
    return notice


def checked_chains(records: Sequence[dict[str, Any]], stored: StoredDocument) -> tuple[Chain, ...]:
    chains = read_chains(records, stored.document.text)
    mentions = [span for chain in chains for span in chain.mentions]
    if len(mentions) != len(set(mentions)):
        raise InputError("A mention can belong to one chain only.")
    return chains


def _unseen(previous: Row[Any] | None, operation: _Operation) -> Row[Any] | None:
    return previous if previous is not None and previous.operation != operation.after else None


def _judgement(assignment: Row[Any], operation: _Operation, suffix: str = "", **content: Any) -> dict[str, Any]:
    return content | {
        "operation": operation.id + suffix,
        "document_id": assignment.document_id,
        "account_id": assignment.account_id,
        "hinted": operation.hinted,
        "is_check": assignment.is_check,
    }


def _save_answer(
    session: Session, member: Member, assignment: Row[Any], answer: PairAnswer, unseen: Row[Any] | None
) -> str | None:
    connection = session.connection()
    if connection.scalar(_PAIR, {"pair": answer.pair, "document": answer.document}) is None:
        raise InputError("That pair is not in that document.")
    content = {"answer": answer.answer, "basis": answer.basis, "note": storable(answer.note)}
    connection.execute(_APPEND, _judgement(assignment, answer, pair_id=answer.pair, **content))
    if unseen is None or unseen.answer == answer.answer:
        return None
    text = stored_document(session, member.project_id, answer.document).document.text
    mention, anaphor = (span.of(text) for span in session.get_one(PairRow, answer.pair).spans)
    return (
        f"In another tab you said {unseen.answer} to “{anaphor}” and “{mention}”. "
        f"Both answers are kept, and the latest counts: {answer.answer}."
    )


def _save_chains(
    session: Session, member: Member, assignment: Row[Any], edit: ChainEdit, unseen: Row[Any] | None
) -> str | None:
    """Finished chains also answer every candidate pair, so all ways of labelling meet in the same records."""
    stored = stored_document(session, member.project_id, edit.document)
    chains, answers = checked_chains(edit.chains, stored), []
    if edit.finished:
        labels = labels_from_chains(chains, list(stored.pair_ids), stored_parse(session, stored.id, stored.document))
        said = {(j.mention, j.anaphor): j for j in stored.document.judgements if j.annotator == member.person.name}
        for (spans, pair_id), label in zip(stored.pair_ids.items(), labels, strict=True):
            answer, before = "yes" if label else "no", said.get(spans)
            if before is None or before.answer != answer:
                content = {"answer": answer, "basis": "chains", "note": before.note if before else ""}
                answers.append(_judgement(assignment, edit, f".{pair_id}", pair_id=pair_id, **content))
    if answers:
        session.connection().execute(_APPEND, answers)
    records = list(map(chain_to_record, chains))
    session.connection().execute(_APPEND, _judgement(assignment, edit, chains=records, finished=edit.finished))
    if unseen is None:
        return None
    return "You also edited this document in another tab. Both versions are kept, and the latest counts."
