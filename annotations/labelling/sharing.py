"""Threads that begin with the same posts share a person's labels of those posts.

The labels are copied as operations of their own, so each thread's gold still follows from its own rows.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import bindparam
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, insert, select

from annotations.campaigns import queue
from annotations.campaigns.siblings import shared_beginnings
from annotations.labelling.operation_rows import row_values
from annotations.labelling.own_labels import LAST_OPERATION, own_labelling, pair_ids_of
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import IS_SHARED, JudgementRow
from core.documents import Judgement, Span
from core.labels.labelling import Edit, Labelling, Mention

_THIS = aliased(DocumentRow)
# Built once, because it runs for every label. A copy's operation is named "shared.SOURCE.…".
_COPIES = (
    select(JudgementRow.document_id, JudgementRow.operation)
    .join(DocumentRow)
    .join(
        _THIS, (col(_THIS.project_id) == DocumentRow.project_id) & (col(_THIS.conversation) == DocumentRow.conversation)
    )
    .where(_THIS.id == bindparam("document"), JudgementRow.account_id + 0 == bindparam("person"))
    .where(IS_SHARED)
)


def inherit(member: Member, document_id: int) -> bool:
    """Start a labelling that is still empty from the finished thread that shares the most. Returns whether it did."""
    about = {"document": document_id, "person": member.person.id}
    with member.workspace.reading() as session:
        siblings = shared_beginnings(session, member.project_id, document_id, member.person.id)
    if not siblings:
        return False
    with member.writing("annotator") as session:
        assignment = queue.own_assignment(session, member, document_id)
        if assignment is None or assignment.is_check or session.connection().execute(LAST_OPERATION, about).first():
            return False
        return _copy(session, member, siblings[0].id, document_id, siblings[0].end)


def sharing_threads(session: Session, member: Member, document_id: int) -> set[int]:
    """The other threads of its conversation to or from which this person's labels were copied."""
    threads = set()
    for target, operation in session.connection().execute(_COPIES, {"document": document_id, **member.ids}):
        threads.add(target)
        if operation.startswith("shared."):
            threads.add(int(operation.split(".")[1]))
    return threads - {document_id} if document_id in threads else set()


def pass_on(member: Member, document_id: int, threads: set[int], first_change: int) -> list[int]:
    """Repeat a correction, which begins at offset `first_change`, in the threads that share it. Returns those."""
    with member.workspace.reading() as session:
        siblings = shared_beginnings(session, member.project_id, document_id)
    if not (affected := [sibling for sibling in siblings if sibling.id in threads and first_change < sibling.end]):
        return []
    with member.writing("annotator") as session:
        theirs = (sibling for sibling in affected if queue.own_assignment(session, member, sibling.id))
        return [sibling.id for sibling in theirs if _copy(session, member, document_id, sibling.id, sibling.end)]


def _copy(session: Session, member: Member, source_id: int, target_id: int, end: int) -> bool:
    source, target = (own_labelling(session, member, key).labelling for key in (source_id, target_id))
    pair_ids = pair_ids_of(session, target_id)

    def append(operation: Edit | Judgement) -> None:
        whose = {"document_id": target_id, "account_id": member.person.id, "basis": "shared"}
        name = {"operation": f"shared.{source_id}.{secrets.token_hex(8)}"}
        session.connection().execute(insert(JudgementRow), row_values(operation, pair_ids) | whose | name)

    edit = _edit_to_match(source, target, end) if source.edited else None
    if edit is not None:
        append(edit)
        target = own_labelling(session, member, target_id).labelling
    answers = [
        said
        for spans, said in source.answers.items()
        if spans in pair_ids and max(span.end for span in spans) <= end
        if spans not in target.answers or target.answers[spans].answer != said.answer
    ]
    for said in sorted(answers, key=lambda said: said.answer == "yes"):
        append(replace(said, check=False))
    return edit is not None or bool(answers)


def _edit_to_match(source: Labelling, target: Labelling, end: int) -> Edit | None:
    """The target's entities keep their ids, so that its later mentions stay with them."""
    put, kinds, taken = {}, {}, set[str | None]()
    for entity_id, spans in _groups(source, end):
        key = target.mentions.get(spans[0], Mention()).entity
        if key in taken or source.mentions[spans[0]].state == "not_referring":
            key = None
        if entity_id is not None:
            key, kind = key or f"c{secrets.token_hex(6)}", source.entities[entity_id].kind
            if kind != (target.entities[key].kind if key in target.entities else None):
                kinds[key] = kind
        taken.add(key)
        for span in spans:
            mention = Mention(key, source.mentions[span].state or ("passed" if source.complete else None))
            present = target.mentions.get(span)
            if present is None or present._replace(state=present.state or (mention.state and "passed")) != mention:
                put[span] = mention
    drop = tuple(span for span in source.dropped - target.dropped if span.end <= end)
    gone = tuple(span for span in target.mentions.keys() - source.mentions.keys() - set(drop) if span.end <= end)
    if not (put or kinds or drop or gone):
        return None
    return Edit(source.annotator, put, drop, gone, kinds, hinted=source.hinted, suggested_by=source.suggested_by)


def _groups(labelling: Labelling, end: int) -> Iterator[tuple[str | None, list[Span]]]:
    """The mentions before `end` by entity, in text order. Each that stands alone is a group of its own."""
    groups = defaultdict(list)
    for span, mention in sorted(labelling.mentions.items()):
        if span.end <= end:
            groups[mention.entity or span].append(span)
    return ((key if isinstance(key, str) else None, spans) for key, spans in groups.items())
