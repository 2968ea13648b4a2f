"""One document with its derived gold, as an adjudicator sees it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlmodel import Session

from annotations.documents.stored import Spans, StoredDocument, batches, documents_by_id
from annotations.labelling.gold import NEEDS_DECISION, Gold, derive_gold
from annotations.labelling.referrals import open_referrals
from core.documents import Chain, Document
from core.labels.links import partial_chains


@dataclass(frozen=True)
class Case:
    """`referrals` say who sent a pair back, and why."""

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


def read_cases(session: Session, document_ids: Sequence[int]) -> Iterator[tuple[StoredDocument, Case]]:
    for ids in batches(document_ids):
        referrals = open_referrals(session, ids)
        for stored in documents_by_id(session, ids):
            gold, own = derive_gold(stored.document), referrals.get(stored.id, {})
            doubted = {at: replace(gold.pairs[at], status="sent back") for at in own if at not in gold.open_pairs}
            yield stored, Case(stored.id, stored.document, replace(gold, pairs={**gold.pairs, **doubted}), own)
