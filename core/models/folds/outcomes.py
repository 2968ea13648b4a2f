"""What one fold's model said about the documents held out from it. An outcome holds no text and no weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import BaseModel

from core.documents import Chain, Document, Pair, Span, Split
from core.predictions import Prediction, Resolved


class Answer(NamedTuple):
    mention: Span
    anaphor: Span
    gold: int | None
    label: int
    probability: float


class HeldOutDocument(BaseModel):
    """`position` is the document's among those that were dealt into folds."""

    position: int
    split: Split
    answers: list[Answer]
    chains: list[tuple[Span, ...]]

    @classmethod
    def of(cls, position: int, document: Document, resolved: Resolved) -> "HeldOutDocument":
        answers = [
            Answer(*pair.spans, pair.label, answer.label, round(answer.probability, 5))
            for pair, answer in zip(document.pairs, resolved.answers, strict=True)
        ]
        chains = [chain.mentions for chain in resolved.chains]
        return cls(position=position, split=document.split or "train", answers=answers, chains=chains)


class FoldOutcome(BaseModel):
    """`metrics` are the fold's training's, without its scores."""

    metrics: dict[str, Any]
    held_out: list[HeldOutDocument]

    def scored(self, documents: Sequence[Document], split: Split) -> Iterator[tuple[Document, Resolved]]:
        """Gives the fold's documents of that split, each with the gold pairs that were asked and the model's result."""
        for held in self.held_out:
            if held.split == split:
                pairs = tuple(Pair(answer.mention, answer.anaphor, answer.gold) for answer in held.answers)
                answers = tuple(Prediction(a.mention, a.anaphor, a.probability, a.label) for a in held.answers)
                resolved = Resolved(tuple(map(Chain, held.chains)), answers=answers)
                yield replace(documents[held.position], pairs=pairs), resolved
