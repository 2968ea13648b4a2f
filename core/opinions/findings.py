"""Opinions as plain data, which can be stored and shown without a parser."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from core.documents import Span

WHOLE = "(the product itself)"
UNNAMED = "(product not named)"
POLARITIES = {1: "positive", 0: "neutral", -1: "negative"}

# How the target is known: the sentence names it, a chain leads to it, or it is taken to be the product under review.
Basis = Literal["stated", "coreference", "assumed"]


class Opinion(NamedTuple):
    """`polarity` is 1, 0 or -1. `cue` and `target` are where the opinion words and what they are said of stand in the
    document, and `antecedent` is the noun phrase that the target refers to. `naming` is where the words stand that
    name the attribute or the product. A `rival` is a product that the review only compares its own with."""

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
    naming: Span | None = None
    confidence: float = 1.0


@dataclass(frozen=True)
class Findings:
    """The mappings go by document id: its text as it was and with its pronouns replaced, its product, and its other
    columns."""

    opinions: list[Opinion]
    texts: dict[str, str]
    rewritten: dict[str, str]
    products: dict[str, str] = field(default_factory=dict)
    columns: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    is_learnt: bool = False

    def method(self, resolver: str) -> str:
        """Continues "Pronouns were resolved by"."""
        return f"{resolver}, and opinions were found by {'the built-in opinion model' if self.is_learnt else 'rules'}"

    @property
    def bases(self) -> Counter[Basis]:
        return Counter(opinion.basis for opinion in self.opinions)

    @property
    def summary(self) -> str:
        rivals = sum(opinion.rival for opinion in self.opinions)
        return (
            f"{counted(len(self.opinions), 'opinion')} in {counted(len(self.texts), 'review')}, duplicates included: "
            f"{self.bases['coreference']:,} found only through coreference, and {rivals:,} about other products."
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def opinion_from_record(record: Sequence[Any]) -> Opinion:
    """Restore the spans, which JSON gives as lists. Format 1 has no `naming` and no `confidence`."""
    read = Opinion(*record)
    return read._replace(
        sentence=Span(*read.sentence),
        cue=tuple(map(Span._make, read.cue)),
        target=read.target and Span(*read.target),
        antecedent=read.antecedent and Span(*read.antecedent),
        naming=read.naming and Span(*read.naming),
    )
