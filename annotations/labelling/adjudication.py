"""What needs a decision, making decisions, and their history."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import WAS_JUDGED, StoredDocument, batches, head_finder, ids_in_project, in_project
from annotations.documents.stored import document_ids as stored_ids
from annotations.labelling.case import Case, read_cases
from annotations.labelling.held_back import REASONS, reason_column
from annotations.labelling.judgements import check_nesting, checked_chains
from annotations.labelling.referrals import IS_REFERRED
from annotations.labelling.summaries import read_tallies, refresh_summaries, summarised
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import AdjudicationRow, SummaryRow
from annotations.typed_text import required
from core.documents import Adjudication, Chain, ChainAdjudication, Document, Spans
from core.errors import InputError
from core.formats.native import chain_to_record
from core.labels.gold import keeps_singletons
from core.labels.labelling import counted_chains
from core.labels.links import labels_by_heads

HISTORY_DOCUMENTS = 100
# Scheme alignment knows its own decisions by these reasons, so they are part of the stored format.
ALIGNED = "Aligned with the OntoNotes scheme."
UNDONE = "The alignment with the OntoNotes scheme was undone."
_HISTORY_ROWS = 20_000
_REASON_LIMIT = 5000
_RECENT_REASONS, _RECENT_ROWS = 9, 2000
_ACCEPTED = "Accepted in bulk: nobody disagreed."
_NOT_TYPED = ("", _ACCEPTED, ALIGNED, UNDONE)
# Few at a time, so that annotators never wait long.
_ACCEPTED_AT_ONCE = 10

_LISTINGS: dict[str, list[ColumnElement[bool]]] = {
    "disputed": [col(SummaryRow.disputed) > 0],
    "open_pairs": [col(SummaryRow.open_pairs) > 0],
    "judged": [col(SummaryRow.judged) > 0],
    "all": [],
} | {reason: [reason_column(needs_review=True) == reason] for reason in REASONS}


class OutdatedError(InputError):
    """Someone labelled or decided while the adjudicator was looking."""


class Workload(NamedTuple):
    """`judged` and `disputed` count documents."""

    judged: int = 0
    disputed: int = 0
    open_pairs: int = 0
    unanimous_pairs: int = 0


class PairVerdict(NamedTuple):
    """`stamp` is the case's for this pair, as the adjudicator saw it."""

    label: int
    stamp: str


@dataclass(frozen=True)
class Decision:
    document: Document
    document_id: int
    made: Adjudication | ChainAdjudication
    stands: bool
    is_contradicted: bool = False

    @property
    def standing(self) -> str:
        if self.stands:
            return "stands"
        return "held back: it contradicts other labels" if self.is_contradicted else "replaced or reopened"


def workload(member: Member) -> Workload:
    member.require("adjudicator")
    return Workload(**{name: count for (name,), count in read_tallies(member, "workload")["workload"].items()})


def listed_documents(
    member: Member, listing: str, name_part: str = "", after: int = 0, limit: int | None = None
) -> dict[int, str]:
    """Names by id, in import order. `listing` is "disputed", "open_pairs", "judged", "all" or a held-back reason."""
    member.require("adjudicator")
    conditions = [*_LISTINGS[listing], col(SummaryRow.document_id) > after]
    return dict(map(tuple, summarised(member, [DocumentRow.id, DocumentRow.name], conditions, name_part, limit)))


def cases(member: Member, document_ids: Iterable[int] | None = None) -> list[Case]:
    """Those documents in import order, or else every one that someone has judged or sent back."""
    with member.reading("adjudicator") as session:
        if document_ids is None:
            ids = stored_ids(session, member.project_id, or_(WAS_JUDGED, IS_REFERRED))
        else:
            ids = ids_in_project(session, member.project_id, document_ids)
        return [case for _, case in read_cases(session, ids)]


def read_case(session: Session, member: Member, document_id: int) -> tuple[StoredDocument, Case]:
    for stored, case in read_cases(session, ids_in_project(session, member.project_id, [document_id])):
        return stored, case
    raise InputError("That document is not in this project. It may have been deleted.")


def decide_pair(member: Member, case: Case, spans: Spans, label: int, reason: str = "") -> None:
    stamp = case.stamp(spans) if spans in case.gold.pairs else ""
    decide_pairs(member, case.id, {spans: PairVerdict(label, stamp)}, reason)


def decide_pairs(member: Member, document_id: int, verdicts: Mapping[Spans, PairVerdict], reason: str = "") -> None:
    """Refused if one of the pairs has changed since its stamp. The same decision sent twice is stored once."""
    with member.writing("adjudicator") as session:
        reason = _checked_reason(session, member, reason)
        stored, case = read_case(session, member, document_id)
        labels = {}
        for spans, (label, stamp) in verdicts.items():
            if spans not in stored.pair_ids or label not in (0, 1):
                raise InputError("A decision is yes or no, about one of the document's pairs.")
            state = case.gold.pairs[spans]
            made, stands = state.decision, state.status == "adjudicated" and state.label == label
            is_contradicted = state.status == "contradiction"
            is_repeat = made and (made.adjudicator, made.label, made.reason) == (member.person.name, label, reason)
            if is_repeat and (stands or is_contradicted):
                continue
            if stamp != case.stamp(spans):
                raise _outdated("pair", made if state.status == "adjudicated" or is_contradicted else None)
            labels[spans] = label
        # A "no" frees the anaphor before a "yes" links it.
        record_decision(session, member, stored, reason, dict(sorted(labels.items(), key=lambda item: item[1])))


def decide_chains(member: Member, case: Case, records: Sequence[dict[str, Any]], reason: str = "") -> None:
    decide_document(member, case.id, case.stamp(), records, reason)


def decide_document(
    member: Member, document_id: int, stamp: str, records: Sequence[dict[str, Any]], reason: str = ""
) -> None:
    """Settle the chains, and with them every pair. Refused if the document has changed since `stamp`."""
    with member.writing("adjudicator") as session:
        reason = _checked_reason(session, member, reason)
        stored, case = read_case(session, member, document_id)
        chains, text = _chains_to_decide(case, records), case.document.text
        latest = next(iter(decisions_of(case)), None)
        made = latest.made if latest and latest.stands else None
        is_whole = isinstance(made, ChainAdjudication) and not case.needs_decision
        if made and is_whole and made == ChainAdjudication(member.person.name, chains, reason, made.time):
            return
        if stamp != case.stamp():
            raise _outdated("document", made)
        labels = labels_by_heads(chains, list(stored.pair_ids), head_finder(session, stored.id, text))
        record_decision(session, member, stored, reason, dict(zip(stored.pair_ids, labels, strict=True)), chains)


def accept_unanimous(member: Member) -> int:
    """Turn every undisputed label into a decision. Returns how many pairs that was."""
    member.require("adjudicator")
    waits = or_(col(SummaryRow.unanimous_pairs) > 0, col(SummaryRow.unreviewed) > 0)
    accepted = 0
    for batch in batches([key for (key,) in summarised(member, [SummaryRow.document_id], [waits])], _ACCEPTED_AT_ONCE):
        with member.writing("adjudicator") as session:
            for stored, case in list(read_cases(session, batch)):
                gold = case.gold
                chains = gold.chains if gold.chain_status == "unanimous" else None
                labels = {spans: int(bool(gold.pairs[spans].label)) for spans in case.unanimous_pairs}
                record_decision(session, member, stored, _ACCEPTED, labels, chains)
                accepted += len(case.unanimous_pairs)
        refresh_summaries(member)
    return accepted


def recent_reasons(member: Member) -> list[str]:
    """This person's own in this project, the latest first."""
    theirs = select(AdjudicationRow.reason).join(DocumentRow).where(in_project(member.project_id))
    theirs = theirs.where(
        AdjudicationRow.account_id == member.person.id, col(AdjudicationRow.reason).not_in(_NOT_TYPED)
    )
    with member.reading("adjudicator") as session:
        reasons = session.exec(theirs.order_by(col(AdjudicationRow.id).desc()).limit(_RECENT_ROWS))
        return list(dict.fromkeys(reasons))[:_RECENT_REASONS]


def history(member: Member) -> list[Decision]:
    """On the documents last decided, newest first."""
    ours = select(AdjudicationRow.document_id).join(DocumentRow).where(in_project(member.project_id))
    with member.reading("adjudicator") as session:
        latest = dict.fromkeys(session.exec(ours.order_by(col(AdjudicationRow.created).desc()).limit(_HISTORY_ROWS)))
        decided = read_cases(session, list(latest)[:HISTORY_DOCUMENTS])
        decisions = [decision for _, case in decided for decision in decisions_of(case)]
    return sorted(decisions, key=lambda decision: decision.made.time or "", reverse=True)


def decisions_of(case: Case) -> list[Decision]:
    """Newest first. Pair decisions that came with chains are not listed apart."""
    document, gold = case.document, case.gold
    wholes, is_decided = document.chain_adjudications, gold.chain_status == "adjudicated"
    decisions = [Decision(document, case.id, made, is_decided and made is wholes[-1]) for made in wholes]
    with_chains = {made.time for made in wholes}
    for made in document.adjudications:
        if made.time not in with_chains:
            state = gold.pairs[made.mention, made.anaphor]
            stands = made is state.decision and state.status == "adjudicated" and state.label == made.label
            is_contradicted = made is state.decision and state.status == "contradiction"
            decisions.append(Decision(document, case.id, made, stands, is_contradicted))
    return sorted(decisions, key=lambda decision: decision.made.time or "")[::-1]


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
    if chains is not None:
        # These followed earlier decisions about other pairs, which whole chains put an end to.
        labels = {at: int(bool(stored.gold.pairs[at].label)) for at in stored.gold.following} | labels
    session.add_all(AdjudicationRow(pair_id=stored.pair_ids[at], label=label, **common) for at, label in labels.items())
    if chains is not None:
        session.add(AdjudicationRow(chains=list(map(chain_to_record, chains)), **common))


def _chains_to_decide(case: Case, records: Sequence[dict[str, Any]]) -> tuple[Chain, ...]:
    """A corpus's own singletons, crossing mentions and fields on chains stay as they are."""
    text, earlier = case.document.text, case.gold.decided or ()
    chains = checked_chains(records, text)
    check_nesting((s for chain in chains for s in chain.mentions), text, (s for c in earlier for s in c.mentions))
    kept = counted_chains(chains)
    if keeps_singletons(case.document):
        lone = (Chain(chain.mentions) for chain in chains if len(chain.mentions) == 1 and not chain.kind)
        kept = tuple(sorted((*kept, *lone), key=lambda chain: chain.mentions))
    fields = {min(chain.mentions): chain.extra for chain in earlier if chain.extra and chain.mentions}
    return tuple(replace(c, extra=next((fields[s] for s in c.mentions if s in fields), {})) for c in kept)


def _checked_reason(session: Session, member: Member, reason: str) -> str:
    if reason.strip():
        return required(reason, "a reason for the decision", _REASON_LIMIT)
    if campaign_of(session, member.project_id).reason_required:
        raise InputError("Give a reason for the decision. This campaign requires one.")
    return ""


def _outdated(what: str, made: Adjudication | ChainAdjudication | None) -> OutdatedError:
    if made is None:
        return OutdatedError(f"Someone labelled this {what} while you were deciding. Look at it again, then decide.")
    said = f" “{'yes' if made.label else 'no'}”" if isinstance(made, Adjudication) and what == "pair" else ""
    because = f" Their reason: {made.reason}" if made.reason else ""
    return OutdatedError(
        f"{made.adjudicator} made a decision{said} on this {what} while you were deciding, so yours was not saved. "
        f"Decide again to replace theirs.{because}"
    )
