"""What needs a decision, making decisions, and their history."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmodel import Session, col, exists, or_

from annotations.documents import (
    WAS_JUDGED,
    Spans,
    StoredDocument,
    stored_document,
    stored_documents,
    stored_parse,
)
from annotations.labelling.gold import NEEDS_DECISION, Gold, derive_gold, entities
from annotations.labelling.judgements import checked_chains
from annotations.labelling.referrals import IS_REFERRED, open_referrals
from annotations.labelling.tasks import editor_for_browser, text_for_browser, with_proposals
from annotations.people.rights import Member
from annotations.storage.tables import AdjudicationRow, DocumentRow
from annotations.typed_text import required
from core.documents import Adjudication, Chain, ChainAdjudication, Document
from core.errors import InputError
from core.formats.native import chain_to_record
from core.links import labels_from_chains, partial_chains

_REASON_LIMIT = 5000


@dataclass(frozen=True)
class Case:
    """One document before the adjudicator. `referrals` say who sent a pair back, and why."""

    id: int
    document: Document
    gold: Gold
    referrals: Mapping[Spans, str] = field(default_factory=dict)

    @property
    def needs_decision(self) -> bool:
        return bool(self.gold.open_pairs) or self.gold.chain_status in NEEDS_DECISION

    @property
    def unanimous_pairs(self) -> list[Spans]:
        return [spans for spans, state in self.gold.pairs.items() if state.status == "unanimous"]

    @property
    def versions(self) -> dict[str, tuple[Chain, ...]]:
        """Each annotator's finished chains or, failing those, the partial chains that their pair answers give."""
        links: dict[str, list[Spans]] = {}
        for spans, state in self.gold.pairs.items():
            for annotator, judgement in state.answers.items():
                links.setdefault(annotator, []).extend([spans] * (judgement.answer == "yes"))
        partial = {annotator: partial_chains(found) for annotator, found in links.items()}
        return dict(sorted((partial | dict(self.gold.versions)).items()))

    def alias(self, annotator: str) -> str:
        """A stand-in for a name. The numbers fall differently in each document, so they do not give a person away."""
        names = sorted(self.versions, key=lambda name: hashlib.sha256(f"{self.id} {name}".encode()).digest())
        return f"Annotator {names.index(annotator) + 1}"

    @property
    def majority(self) -> tuple[Chain, ...]:
        """The chains that follow from gold labels and, where there is none, from more yes than no."""
        links = []
        for spans, state in self.gold.pairs.items():
            answers = [judgement.answer for judgement in state.answers.values()]
            if answers.count("yes") > answers.count("no") if state.label is None else state.label:
                links.append(spans)
        return partial_chains(links)


@dataclass(frozen=True)
class Decision:
    document: Document
    document_id: int
    made: Adjudication | ChainAdjudication
    stands: bool


def cases(member: Member) -> list[Case]:
    """Every document that someone has judged or sent back."""
    with member.reading("adjudicator") as session:
        referrals = open_referrals(session, member.project_id)
        found = stored_documents(session, member.project_id, or_(WAS_JUDGED, IS_REFERRED))
        return [_case(stored, referrals) for stored in found]


def decide_pair(member: Member, case: Case, spans: Spans, label: int, reason: str) -> None:
    reason = required(reason, "a reason for the decision", _REASON_LIMIT)
    with member.writing("adjudicator") as session:
        stored = _unchanged(session, member, case, spans)
        if spans not in stored.pair_ids or label not in (0, 1):
            raise InputError("A decision is yes or no, about one of the document's pairs.")
        _record(session, member, stored, reason, {spans: label})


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
        _record(session, member, stored, reason, dict(zip(stored.pair_ids, labels, strict=True)), chains)


def accept_unanimous(member: Member) -> int:
    """Turn every undisputed label into a decision. Returns how many pairs that was."""
    accepted = 0
    for document_id in [case.id for case in cases(member) if case.unanimous_pairs]:
        with member.writing("adjudicator") as session:  # One document at a time, so that annotators never wait long.
            stored = stored_document(session, member.project_id, document_id)
            gold = _case(stored, open_referrals(session, member.project_id)).gold
            unanimous = {at: state.label for at, state in gold.pairs.items() if state.status == "unanimous"}
            labels = {spans: label for spans, label in unanimous.items() if label is not None}
            chains = gold.chains if gold.chain_status == "unanimous" else None
            _record(session, member, stored, "Accepted in bulk: nobody disagreed.", labels, chains)
            accepted += len(labels)
    return accepted


def history(member: Member) -> list[Decision]:
    """Newest first. The pair decisions that a document's chains brought with them are not listed apart."""
    decided = exists().where(col(AdjudicationRow.document_id) == DocumentRow.id)
    decisions = []
    with member.reading("adjudicator") as session:
        for stored in stored_documents(session, member.project_id, decided):
            decisions += _decisions(_case(stored, {}))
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


def _case(stored: StoredDocument, referrals: Mapping[str, Mapping[Spans, str]]) -> Case:
    gold, own = derive_gold(stored.document), referrals.get(stored.document.id, {})
    doubted = {at: replace(gold.pairs[at], status="sent back") for at in own if at not in gold.open_pairs}
    return Case(stored.id, stored.document, replace(gold, pairs={**gold.pairs, **doubted}), own)


def _unchanged(session: Session, member: Member, case: Case, spans: Spans | None = None) -> StoredDocument:
    """A decision on a pair, or else on the document, is refused if there are judgements that its maker has not seen."""

    def evidence(document: Document) -> int:
        answers = sum(spans in (None, (judgement.mention, judgement.anaphor)) for judgement in document.judgements)
        return answers if spans else answers + len(document.chain_judgements)

    stored = stored_document(session, member.project_id, case.id)
    if evidence(stored.document) != evidence(case.document):
        raise InputError("Someone labelled this while you were deciding. Look at it again, then decide.")
    return stored


def _record(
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
