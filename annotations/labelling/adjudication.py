"""What needs a decision, making decisions, and their history."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select

from annotations.documents.stored import (
    WAS_JUDGED,
    Spans,
    StoredDocument,
    batches,
    ids_in_project,
    in_project,
    stored_document,
    stored_parse,
)
from annotations.documents.stored import document_ids as stored_ids
from annotations.labelling.case import Case, read_cases
from annotations.labelling.gold import entities
from annotations.labelling.judgements import checked_chains
from annotations.labelling.referrals import IS_REFERRED
from annotations.labelling.summaries import read_tallies, refresh_summaries, summarised
from annotations.labelling.tasks import editor_for_browser, text_for_browser, with_proposals
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import AdjudicationRow, SummaryRow
from annotations.typed_text import required
from core.documents import Adjudication, Chain, ChainAdjudication, Document
from core.errors import InputError
from core.formats.native import chain_to_record
from core.labels.links import labels_from_chains

Listing = Literal["open_pairs", "judged"]

HISTORY_DOCUMENTS = 100
_HISTORY_ROWS = 20_000
_REASON_LIMIT = 5000
# Few at a time, so that annotators never wait long.
_ACCEPTED_AT_ONCE = 10


class Workload(NamedTuple):
    """`judged` and `disputed` count documents."""

    judged: int = 0
    disputed: int = 0
    open_pairs: int = 0
    unanimous_pairs: int = 0


@dataclass(frozen=True)
class Decision:
    document: Document
    document_id: int
    made: Adjudication | ChainAdjudication
    stands: bool


def workload(member: Member) -> Workload:
    member.require("adjudicator")
    return Workload(**{name: count for (name,), count in read_tallies(member, "workload")["workload"].items()})


def listed_documents(member: Member, listing: Listing, name_part: str = "") -> list[int]:
    """The ids of the documents that have open pairs, or that were judged. Those that need a decision come first."""
    member.require("adjudicator")
    conditions: list[ColumnElement[bool]] = [getattr(SummaryRow, listing) > 0]
    rows = summarised(member, [SummaryRow.document_id, SummaryRow.disputed], conditions, name_part)
    return [row.document_id for row in sorted(rows, key=lambda row: not row.disputed)]


def cases(member: Member, document_ids: Iterable[int] | None = None) -> list[Case]:
    """Those documents in import order, or else every one that someone has judged or sent back."""
    with member.reading("adjudicator") as session:
        if document_ids is None:
            ids = stored_ids(session, member.project_id, or_(WAS_JUDGED, IS_REFERRED))
        else:
            ids = ids_in_project(session, member.project_id, document_ids)
        return [case for _, case in read_cases(session, ids)]


def decide_pair(member: Member, case: Case, spans: Spans, label: int, reason: str) -> None:
    reason = required(reason, "a reason for the decision", _REASON_LIMIT)
    with member.writing("adjudicator") as session:
        stored = _unchanged(session, member, case, spans)
        if spans not in stored.pair_ids or label not in (0, 1):
            raise InputError("A decision is yes or no, about one of the document's pairs.")
        record_decision(session, member, stored, reason, {spans: label})


def editor_task(member: Member, case: Case, start: Sequence[Chain]) -> dict[str, Any]:
    """What the chain editor needs in order to work on a document, beginning from `start`."""
    with member.reading("adjudicator") as session:
        parse = stored_parse(session, case.id, stored_document(session, member.project_id, case.id).document)
    chains = with_proposals(case.document, parse, start, case.gold.pairs)
    return text_for_browser(case.id, case.document) | editor_for_browser(parse, chains)


def decide_chains(member: Member, case: Case, records: Sequence[dict[str, Any]], reason: str) -> None:
    """Settle the document's chains, and with them every one of its pairs."""
    reason = required(reason, "a reason for the decision", _REASON_LIMIT)
    with member.writing("adjudicator") as session:
        stored = _unchanged(session, member, case)
        chains = entities(checked_chains(records, stored))
        labels = labels_from_chains(chains, list(stored.pair_ids), stored_parse(session, stored.id, stored.document))
        record_decision(session, member, stored, reason, dict(zip(stored.pair_ids, labels, strict=True)), chains)


def accept_unanimous(member: Member) -> int:
    """Turn every undisputed label into a decision. Returns how many pairs that was."""
    member.require("adjudicator")
    ids = [key for (key,) in summarised(member, [SummaryRow.document_id], [col(SummaryRow.unanimous_pairs) > 0])]
    accepted = 0
    for batch in batches(ids, _ACCEPTED_AT_ONCE):
        with member.writing("adjudicator") as session:
            for stored, case in list(read_cases(session, batch)):
                labels = {spans: int(bool(case.gold.pairs[spans].label)) for spans in case.unanimous_pairs}
                chains = case.gold.chains if case.gold.chain_status == "unanimous" else None
                record_decision(session, member, stored, "Accepted in bulk: nobody disagreed.", labels, chains)
                accepted += len(labels)
        refresh_summaries(member)
    return accepted


def history(member: Member) -> list[Decision]:
    """On the documents last decided, newest first. Pair decisions that came with chains are not listed apart."""
    ours = select(AdjudicationRow.document_id).join(DocumentRow).where(in_project(member.project_id))
    with member.reading("adjudicator") as session:
        latest = dict.fromkeys(session.exec(ours.order_by(col(AdjudicationRow.created).desc()).limit(_HISTORY_ROWS)))
        found = read_cases(session, list(latest)[:HISTORY_DOCUMENTS])
        decisions = [decision for _, case in found for decision in _decisions(case)]
    return sorted(decisions, key=lambda decision: decision.made.time or "", reverse=True)


def _decisions(case: Case) -> list[Decision]:
    document, gold = case.document, case.gold
    found = [
        Decision(
            document, case.id, made, made is document.chain_adjudications[-1] and gold.chain_status == "adjudicated"
        )
        for made in document.chain_adjudications
    ]
    whole = {made.time for made in document.chain_adjudications}
    latest = {(made.mention, made.anaphor): made for made in document.adjudications}
    for made in document.adjudications:
        spans = made.mention, made.anaphor
        if made.time not in whole:
            stands = made is latest[spans] and gold.pairs[spans].status == "adjudicated"
            found.append(Decision(document, case.id, made, stands))
    return found


def _unchanged(session: Session, member: Member, case: Case, spans: Spans | None = None) -> StoredDocument:
    """A decision on a pair, or else on the document, is refused if there are judgements that its maker has not seen."""

    def evidence(document: Document) -> int:
        answers = sum(spans in (None, (judgement.mention, judgement.anaphor)) for judgement in document.judgements)
        return answers if spans else answers + len(document.chain_judgements)

    stored = stored_document(session, member.project_id, case.id)
    if evidence(stored.document) != evidence(case.document):
        raise InputError("Someone labelled this while you were deciding. Look at it again, then decide.")
    return stored


def record_decision(
    session: Session,
    member: Member,
    stored: StoredDocument,
    reason: str,
    labels: dict[Spans, int],
    chains: Sequence[Chain] | None = None,
) -> None:
    common: dict[str, Any] = {
        "document_id": stored.id,
        "account_id": member.person.id,
        "reason": reason,
        "created": time.time(),
    }
    session.add_all(AdjudicationRow(pair_id=stored.pair_ids[at], label=label, **common) for at, label in labels.items())
    if chains is not None:
        session.add(AdjudicationRow(chains=list(map(chain_to_record, chains)), **common))
