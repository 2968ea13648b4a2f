"""Saving what an annotator sends. Each operation has an id from the browser, so sending it again is harmless."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from annotations.documents import StoredDocument, read_chains, stored_document, stored_parse
from annotations.labelling.campaign import Campaign, refresh_open
from annotations.labelling.queue import own_assignment
from annotations.people.rights import Member
from annotations.storage.tables import AssignmentRow, DocumentRow, JudgementRow, PairRow
from core.documents import Answer, Chain
from core.errors import InputError
from core.formats.decoding import storable
from core.formats.native import chain_to_record
from core.links import labels_from_chains

RowId = Annotated[int, Field(ge=1, lt=2**31)]

# Built once, because they run for every label and building a query costs more than running it.
_OWN = select(JudgementRow).where(JudgementRow.account_id == bindparam("person"))
_BY_OPERATION = _OWN.where(JudgementRow.operation == bindparam("operation"))
_LATEST = _OWN.order_by(col(JudgementRow.id).desc()).limit(1)
_LATEST_ANSWER = _LATEST.where(JudgementRow.pair_id == bindparam("pair"))
_LATEST_EDIT = _LATEST.where(JudgementRow.document_id == bindparam("document"), col(JudgementRow.pair_id).is_(None))
_UNANSWERED = (
    select(PairRow.id)
    .where(PairRow.document_id == bindparam("document"), ~_OWN.where(JudgementRow.pair_id == PairRow.id).exists())
    .limit(1)
)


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
    about = {"person": member.person.id, "document": operation.document}
    if session.exec(_BY_OPERATION, params={**about, "operation": operation.id}).first() is not None:
        return None
    assignment = own_assignment(session, member, operation.document)
    if assignment is None:
        raise InputError("That document was not given to you.")
    if isinstance(operation, PairAnswer):
        previous = session.exec(_LATEST_ANSWER, params=about | {"pair": operation.pair}).first()
        notice = _save_answer(session, member, assignment, operation, _unseen(previous, operation))
        is_done = session.exec(_UNANSWERED, params=about).first() is None
    else:
        previous = session.exec(_LATEST_EDIT, params=about).first()
        notice = _save_chains(session, member, assignment, operation, _unseen(previous, operation))
        is_done = operation.finished
    if is_done and not assignment.finished:
        assignment.finished = True
        refresh_open(session, campaign, col(DocumentRow.id) == operation.document)
    return notice


def checked_chains(records: Sequence[dict[str, Any]], stored: StoredDocument) -> tuple[Chain, ...]:
    chains = read_chains(records, stored.document.text)
    mentions = [span for chain in chains for span in chain.mentions]
    if len(mentions) != len(set(mentions)):
        raise InputError("A mention can belong to one chain only.")
    return chains


def _unseen(previous: JudgementRow | None, operation: _Operation) -> JudgementRow | None:
    return previous if previous is not None and previous.operation != operation.after else None


def _judgement(assignment: AssignmentRow, operation: _Operation, suffix: str = "", **content: Any) -> JudgementRow:
    return JudgementRow(
        operation=operation.id + suffix,
        document_id=assignment.document_id,
        account_id=assignment.account_id,
        hinted=operation.hinted,
        is_check=assignment.is_check,
        **content,
    )


def _save_answer(
    session: Session, member: Member, assignment: AssignmentRow, answer: PairAnswer, unseen: JudgementRow | None
) -> str | None:
    pair = session.get(PairRow, answer.pair)
    if pair is None or pair.document_id != answer.document:
        raise InputError("That pair is not in that document.")
    note = storable(answer.note)
    session.add(_judgement(assignment, answer, pair_id=pair.id, answer=answer.answer, basis=answer.basis, note=note))
    if unseen is None or unseen.answer == answer.answer:
        return None
    text = stored_document(session, member.project_id, answer.document).document.text
    mention, anaphor = (span.of(text) for span in pair.spans)
    return (
        f"In another tab you said {unseen.answer} to “{anaphor}” and “{mention}”. "
        f"Both answers are kept, and the latest counts: {answer.answer}."
    )


def _save_chains(
    session: Session, member: Member, assignment: AssignmentRow, edit: ChainEdit, unseen: JudgementRow | None
) -> str | None:
    """Finished chains also answer every candidate pair, so all ways of labelling meet in the same records."""
    stored = stored_document(session, member.project_id, edit.document)
    chains = checked_chains(edit.chains, stored)
    if edit.finished:
        labels = labels_from_chains(chains, list(stored.pair_ids), stored_parse(session, stored.id, stored.document))
        said = {(j.mention, j.anaphor): j for j in stored.document.judgements if j.annotator == member.person.name}
        for (spans, pair_id), label in zip(stored.pair_ids.items(), labels, strict=True):
            answer, before = "yes" if label else "no", said.get(spans)
            if before is None or before.answer != answer:
                content = {"answer": answer, "basis": "chains", "note": before.note if before else ""}
                session.add(_judgement(assignment, edit, f".{pair_id}", pair_id=pair_id, **content))
    session.add(_judgement(assignment, edit, chains=list(map(chain_to_record, chains)), finished=edit.finished))
    if unseen is None:
        return None
    return "You also edited this document in another tab. Both versions are kept, and the latest counts."
