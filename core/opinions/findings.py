"""Opinions as plain data, which can be stored and shown without a parser."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from core.documents import Span

WHOLE = "(the product itself)"

# How the target is known: the sentence names it, a chain leads to it, or it is taken to be the product under review.
Basis = Literal["stated", "coreference", "assumed"]


class Opinion(NamedTuple):
    """`polarity` is 1, 0 or -1. `cue` and `target` are where the opinion words and what they are said of stand in the
    document, and `antecedent` is the noun phrase that the target refers to. A `rival` is a product that the review
    only compares its own with."""

    document: str
    product: str
    attribute: str
    words: str
    polarity: int
    basis: Basis
    sentence: Span
    cue: tuple[Span, ...]
    target: Span | None
    antecedent: Span | None
    rival: bool = False


@dataclass(frozen=True)
class Findings:
    """`texts` and `rewritten` have each document's text by id, as it was and with its pronouns replaced."""

    opinions: list[Opinion]
    texts: dict[str, str]
    rewritten: dict[str, str]

    @property
    def bases(self) -> Counter[Basis]:
        return Counter(opinion.basis for opinion in self.opinions)

    @property
    def summary(self) -> str:
        return (
            f"Opinions: {len(self.opinions):,}, of which {self.bases['coreference']:,} found only through coreference. "
            f"Documents: {len(self.texts):,}."
        )


def opinion_from_record(record: Sequence[Any]) -> Opinion:
    """JSON gives lists."""
    read = Opinion._make(record)
    return read._replace(
        sentence=Span(*read.sentence),
        cue=tuple(map(Span._make, read.cue)),
        target=read.target and Span(*read.target),
        antecedent=read.antecedent and Span(*read.antecedent),
    )
