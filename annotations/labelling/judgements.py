"""Saving what an annotator sends. Nothing here reads their earlier edits, so a save always costs the same."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, func, insert, select

from annotations.documents.stored import head_finder, read_chains
from annotations.labelling.operation_rows import row_values
from annotations.labelling.own_labels import LAST_OPERATION, document_text, pair_ids_of
from annotations.labelling.sightings import SeenHelp, record_sighting, seen_help
from annotations.labelling.wire import Offsets, Sent, SentAnswer, SentChains, SentEdit, SentSighting
from annotations.people.rights import Member
from annotations.storage.tables.labels import JudgementRow, PairRow
from core.documents import Chain, ChainJudgement, Span
from core.errors import InputError
from core.formats.io.values import checked_span
from core.labels.labelling import Edit, Mention
from core.labels.links import crossing_spans, labels_by_heads

# Built once, because they run for every label and building a query costs more than running it.
_OWN = select(JudgementRow.id, JudgementRow.operation, JudgementRow.answer).where(
    JudgementRow.account_id == bindparam("person")
)
_BY_OPERATION = _OWN.where(JudgementRow.operation == bindparam("operation"))
# The addition keeps the database from walking back through all of the person's judgements for their order.
_LATEST_ANSWER = _OWN.where(JudgementRow.pair_id == bindparam("pair")).order_by((col(JudgementRow.id) + 0).desc())
_LAST_ANSWERS = select(func.max(JudgementRow.id)).where(
    JudgementRow.account_id == bindparam("person"), JudgementRow.document_id == bindparam("document")
)
_ANSWERS = select(JudgementRow.pair_id, JudgementRow.answer, JudgementRow.note).where(
    col(JudgementRow.id).in_(_LAST_ANSWERS.group_by(col(JudgementRow.pair_id)))
)
_PAIRS = select(PairRow.id).where(PairRow.document_id == bindparam("document"))
_PAIR_START = _PAIRS.with_only_columns(col(PairRow.anaphor_start)).where(col(PairRow.id) == bindparam("pair"))
_UNANSWERED = _PAIRS.where(~_OWN.where(JudgementRow.pair_id == PairRow.id).exists()).limit(1)
_APPEND = insert(JudgementRow)

_OTHER_TAB = "You also edited this document in another tab. Both edits are kept, and the later one counts."


class Saving:
    """Saves one person's operations on one document, in one transaction. It raises before it writes anything.

    Afterwards `is_stale` says that the sending tab has missed something, `is_done` that the person has nothing left to
    do here, and `completes` that they said that their chains are complete. `first_change` is the earliest offset that
    a new operation may have affected.
    """

    def __init__(self, session: Session, member: Member, assignment: Row[Any]) -> None:
        self.assignment = assignment
        self.notices: list[str] = []
        self.is_stale = self.is_done = self.completes = False
        self.first_change: int | None = None
        self._session, self._member, self._connection = session, member, session.connection()
        self._about = {"person": member.person.id, "document": assignment.document_id}
        self._seen = SeenHelp(set(), [])
        if assignment.has_seen_help:
            self._seen = seen_help(session, member, assignment.document_id)
        if assignment.assisted and not self._seen.suggested_by:
            self._see((), [assignment.suggested_by or "a model"])

    def save(self, sent: Sent) -> None:
        if isinstance(sent, SentSighting):
            self._see(sent.pairs, [sent.suggested_by] if sent.suggested_by else [])
            return
        if self._connection.execute(_BY_OPERATION, {**self._about, "operation": sent.id}).first() is None:
            if isinstance(sent, SentAnswer):
                self._answer(sent)
            elif isinstance(sent, SentEdit):
                self._edit(sent)
            elif isinstance(sent, SentChains):
                self._whole_chains(sent)
        if (isinstance(sent, SentEdit) and sent.complete) or (isinstance(sent, SentChains) and sent.finished):
            self.is_done = self.completes = True

    @cached_property
    def _text(self) -> str:
        return document_text(self._session, self.assignment.document_id)

    def _see(self, pairs: Iterable[int], sources: Sequence[str]) -> None:
        ours = set(pairs).intersection(self._connection.scalars(_PAIRS, self._about))
        self._seen = record_sighting(self._session, self._member, self.assignment.document_id, ours, sources)

    def _answer(self, sent: SentAnswer) -> None:
        about = self._about | {"pair": sent.pair}
        if (start := self._connection.scalar(_PAIR_START, about)) is None:
            raise InputError("That pair is not in that document.")
        self._changes_from(start)
        if sent.type is None or self._missed(sent):
            self._warn_of_other_answer(sent, self._connection.execute(_LATEST_ANSWER, about).first())
        content = {"pair_id": sent.pair, "answer": sent.answer, "basis": sent.basis, "note": sent.note}
        self._append(sent.id, content, hinted=sent.hinted or sent.pair in self._seen.pairs)
        if not self.assignment.finished:
            self.is_done |= sent.last or self._connection.scalar(_UNANSWERED, self._about) is None

    def _warn_of_other_answer(self, sent: SentAnswer, previous: Row[Any] | None) -> None:
        if previous is None or previous.answer == sent.answer or previous.operation == sent.after:
            return
        known = self._connection.execute(_BY_OPERATION, {**self._about, "operation": sent.after}).first()
        if known is None or known.id < previous.id:
            mention, anaphor = (span.of(self._text) for span in self._session.get_one(PairRow, sent.pair).spans)
            self.notices.append(
                f"In another tab you said {previous.answer} to “{anaphor}” and “{mention}”. "
                f"Both answers are kept, and the latest counts: {sent.answer}."
            )

    def _edit(self, sent: SentEdit) -> None:
        put = {self._span(placed.span): Mention(placed.entity, placed.state) for placed in sent.put}
        if any(mention.entity and mention.state == "not_referring" for mention in put.values()):
            raise InputError("A mention that does not refer cannot be in a chain.")
        check_nesting(put, self._text)
        described = sent.entities.items()
        edit = Edit(
            self._member.person.name,
            put,
            tuple(map(self._span, sent.drop)),
            tuple(map(self._span, sent.restore)),
            {key: (e.kind or "").strip() or None for key, e in described if "kind" in e.model_fields_set},
            {key: entity.number for key, entity in described if entity.number},
            sent.complete,
            sent.note,
        )
        if edit.kinds or put or edit.drop or edit.restore:
            self._changes_from(0 if edit.kinds else min((*put, *edit.drop, *edit.restore)).start)
        if (missed := self._missed(sent)) and missed.basis != "shared":
            self.notices.append(_OTHER_TAB)
        self._append(sent.id, row_values(edit, {}), hinted=bool(self._seen.pairs))

    def _whole_chains(self, sent: SentChains) -> None:
        """Whole chains come with their answers, so finished ones answer every pair."""
        chains, hinted = checked_chains(sent.chains, self._text), sent.hinted or bool(self._seen.pairs)
        last_whole = _OWN.where(JudgementRow.document_id == sent.document, col(JudgementRow.pair_id).is_(None))
        previous = self._connection.execute(last_whole.order_by(col(JudgementRow.id).desc()).limit(1), self._about)
        if (row := previous.first()) is not None and row.operation != sent.after:
            self.notices.append(_OTHER_TAB)
        self._changes_from(0)
        if sent.finished:
            pair_ids = pair_ids_of(self._session, sent.document)
            labels = labels_by_heads(chains, list(pair_ids), head_finder(self._session, sent.document, self._text))
            said = {key: (answer, note) for key, answer, note in self._connection.execute(_ANSWERS, self._about)}
            for key, label in zip(pair_ids.values(), labels, strict=True):
                answer, (before, note) = "yes" if label else "no", said.get(key, (None, ""))
                if answer != before:
                    content = {"pair_id": key, "answer": answer, "basis": "chains", "note": note}
                    self._append(f"{sent.id}.{key}", content, hinted)
        self._append(sent.id, row_values(ChainJudgement(self._member.person.name, chains, sent.finished), {}), hinted)

    def _changes_from(self, offset: int) -> None:
        self.first_change = offset if self.first_change is None else min(offset, self.first_change)

    def _span(self, offsets: Offsets) -> Span:
        return checked_span(*offsets, self._text, "mention")

    def _missed(self, sent: Sent) -> Row[str, str] | None:
        """The last operation on this document, if the sending tab did not know of it."""
        last = self._connection.execute(LAST_OPERATION, self._about).first()
        if last is None or last.operation == sent.after:
            return None
        self.is_stale = True
        return last

    def _append(self, operation: str, content: dict[str, Any], hinted: bool) -> None:
        sources = self._seen.suggested_by
        marks = {"hinted": hinted or bool(sources), "suggested_by": sources or None}
        whose = {"document_id": self.assignment.document_id, "account_id": self.assignment.account_id}
        self._connection.execute(
            _APPEND, content | marks | whose | {"operation": operation, "is_check": self.assignment.is_check}
        )


def checked_chains(records: Sequence[dict[str, Any]], text: str) -> tuple[Chain, ...]:
    chains = read_chains(records, text)
    mentions = [span for chain in chains for span in chain.mentions]
    if len(mentions) != len(set(mentions)):
        raise InputError("A mention can belong to one chain only.")
    return chains


def check_nesting(spans: Iterable[Span], text: str, allowed: Iterable[Span] = ()) -> None:
    """Two mentions that are both `allowed` may cross, as some corpora's do."""
    exempt = set(allowed)
    for first, second in crossing_spans(spans):
        if not exempt.issuperset((first, second)):
            raise InputError(f"“{first.of(text)}” and “{second.of(text)}” cross. Mentions may nest, but not cross.")
