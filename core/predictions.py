"""What a resolver says about a pair or a mention, and why. Pages draw these and never see a model."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from core.documents import Chain, Document, Pair, Span

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_UNLABELLED = ("id", "text", "domain", "genre", "split", "turns", "tokens", "sentences", "conversation", "extra")


class WordWeight(NamedTuple):
    """Attention on a word of the document."""

    start: int
    end: int
    weight: float


class PhraseWeight(NamedTuple):
    """Attention on a knowledge phrase, with the source that it came from."""

    phrase: str
    source: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """A resolver fills in the fields that it has.

    `parts` are named scores, such as F_C, F_K and F_SK, that add up to the score before calibration.
    `mention_words` and `anaphor_words` are the attention inside each span (eq. 6), the two contexts the attention over
    the document (eq. 11), and `knowledge` the attention over the mention's phrases (eq. 14). `reasons` are plain
    sentences, for resolvers that have rules in place of weights.
    """

    parts: dict[str, float] = field(default_factory=dict)
    mention_words: tuple[WordWeight, ...] = ()
    anaphor_words: tuple[WordWeight, ...] = ()
    mention_context: tuple[WordWeight, ...] = ()
    anaphor_context: tuple[WordWeight, ...] = ()
    knowledge: tuple[PhraseWeight, ...] = ()
    reasons: tuple[str, ...] = ()

    def to_record(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Explanation":
        words = ("mention_words", "anaphor_words", "mention_context", "anaphor_context")
        return cls(
            parts=record.get("parts", {}),
            knowledge=tuple(map(PhraseWeight._make, record.get("knowledge", ()))),
            reasons=tuple(record.get("reasons", ())),
            **{name: tuple(map(WordWeight._make, record.get(name, ()))) for name in words},
        )


@dataclass(frozen=True)
class Prediction:
    mention: Span
    anaphor: Span
    probability: float
    label: int
    explanation: Explanation | None = None


class Antecedent(NamedTuple):
    """Having no antecedent scores 0. `probability` is among all of the mention's choices, that one included."""

    span: Span
    score: float
    probability: float


class MentionChoice(NamedTuple):
    """A span that a chain resolver weighed, its score as a mention, and its likeliest antecedents, best first."""

    span: Span
    score: float
    antecedents: tuple[Antecedent, ...]

    def to_record(self) -> dict[str, Any]:
        antecedents = [
            {"span": list(span), "score": round(score, 3), "probability": round(probability, 4)}
            for span, score, probability in self.antecedents
        ]
        return {"span": list(self.span), "score": round(self.score, 3), "antecedents": antecedents}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "MentionChoice":
        antecedents = (
            Antecedent(Span(*one["span"]), one["score"], one["probability"]) for one in record["antecedents"]
        )
        return cls(Span(*record["span"]), record["score"], tuple(antecedents))


class Resolved(NamedTuple):
    """A model's result for one document. Every chain has two mentions or more.

    `choices` has every span that a chain resolver weighed, in text order, in a chain or not. `singletons` are the
    objects and attributes that are mentioned once, each as a chain of its own. `answers` has one prediction for each
    of the document's pairs, and `proposed` one for each pair that the model put to itself to find the chains.

    `mention_chances` has the chance that a weighed span is a mention to label, if only once, and `kind_chances` the
    chance of a chain's kind, by its first mention.
    """

    chains: tuple[Chain, ...] = ()
    choices: tuple[MentionChoice, ...] = ()
    singletons: tuple[Chain, ...] = ()
    answers: tuple[Prediction, ...] = ()
    proposed: tuple[Prediction, ...] = ()
    states: "NDArray[np.float32] | None" = None  # [words, width]
    mention_chances: tuple[tuple[Span, float], ...] = ()
    kind_chances: tuple[tuple[Span, float], ...] = ()


def without_labels(document: Document) -> Document:
    """Keeps only what a model may see, so that a field of labels added later is dropped too."""
    pairs = tuple(Pair(*pair.spans, extra=pair.extra) for pair in document.pairs)
    return Document(**{name: getattr(document, name) for name in _UNLABELLED}, pairs=pairs)
