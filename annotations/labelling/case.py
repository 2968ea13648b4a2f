"""One document with its derived gold, as an adjudicator sees it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlmodel import Session

from annotations.documents.stored import StoredDocument, batches, documents_by_id
from annotations.labelling.referrals import open_referrals
from core.documents import Chain, Document, Spans
from core.labels.gold import NEEDS_DECISION, Gold
from core.labels.labelling import Labelling


@dataclass(frozen=True)
class Case:
    """`labellings` are by name. `referrals` say who sent a pair back, and why."""

    id: int
    document: Document
    gold: Gold
    labellings: Mapping[str, Labelling]
    referrals: Mapping[Spans, str] = field(default_factory=dict)

    @property
    def needs_decision(self) -> bool:
        return bool(self.gold.open_pairs) or self.gold.chain_status in NEEDS_DECISION

    @property
    def unanimous_pairs(self) -> list[Spans]:
        return [spans for spans, state in self.gold.pairs.items() if state.status == "unanimous"]

    @property
    def versions(self) -> dict[str, tuple[Chain, ...]]:
        """Each annotator's chains, complete or not. Check items are left out."""
        return {name: labelling.chains for name, labelling in self.labellings.items() if not labelling.check}

    def alias(self, annotator: str) -> str:
        """A stand-in for a name. The numbers fall differently in each document, so they do not give a person away."""
        names = sorted(self.labellings, key=lambda name: hashlib.sha256(f"{self.id} {name}".encode()).digest())
        return f"Annotator {names.index(annotator) + 1}"

    def stamp(self, spans: Spans | None = None) -> str:
        """Names the labels and decisions that someone who decides the pair, or else the document, has before them."""
        evidence: object
        if spans is None:
            changes = [labelling.changed for labelling in self.labellings.values() if not labelling.check]
            evidence = list(filter(None, changes)), len(self.document.adjudications), self.document.chain_adjudications
        else:
            state = self.gold.pairs[spans]
            evidence = state.decision, [(name, said.answer) for name, said in state.answers.items()]
        return hashlib.sha256(repr(evidence).encode()).hexdigest()[:16]


def read_cases(session: Session, document_ids: Sequence[int]) -> Iterator[tuple[StoredDocument, Case]]:
    for ids in batches(document_ids):
        referrals = open_referrals(session, ids)
        for stored in documents_by_id(session, ids):
            gold, referred = stored.gold, referrals.get(stored.id, {})
            doubted = {at: replace(gold.pairs[at], status="sent back") for at in referred.keys() - gold.open_pairs}
            gold = replace(gold, pairs={**gold.pairs, **doubted})
            yield stored, Case(stored.id, stored.document, gold, stored.labellings, referred)
