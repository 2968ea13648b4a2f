"""The named pair resolvers: ours, the review paper's, its baselines (Table 3) and its ablations (Table 4)."""

from dataclasses import dataclass
from typing import Literal

from core.knowledge.lookup import Source

SpanAttention = Literal["syntax", "mean", "dot", "learnt"]

_PAPER = ("F_C", "F_K", "F_SK")
_C2F = ("mention", "coarse", "fine")
_ALL: tuple[Source, ...] = ("domain", "user", "general", "affect")


@dataclass(frozen=True)
class Variant:
    """`parts` are the scores that a network adds up, and `without` the knowledge sources that it is denied."""

    name: str
    title: str
    description: str
    table: Literal[3, 4] | None = None
    method: Literal["transformer", "word vectors", "trees", "rules"] = "transformer"
    parts: tuple[str, ...] = _PAPER
    span_attention: SpanAttention = "syntax"
    without: tuple[Source, ...] = ()
    # Whether it also learns from the further pairs that a document's chains imply.
    implied_pairs: bool = False

    @property
    def reads_phrases(self) -> bool:
        return not {"F_K", "F_SK", "general"}.isdisjoint(self.parts)


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant(
            "default",
            "Corefdesk",
            "The paper's model plus F_L, which reads the encoder's attention maps and grammatical cues.",
            parts=(*_PAPER, "F_L"),
            implied_pairs=True,
        ),
        Variant("paper", "The paper's model", "The knowledge-aware classifier of equations 1-20: F_C + F_K + F_SK."),
        Variant("rules", "Rules", "Agreement, head match and distance. Needs no labels.", method="rules", parts=()),
        Variant(
            "review-cr",
            "Review CR",
            "Boosted trees on linguistic and opinion features.",
            table=3,
            method="trees",
            parts=(),
            without=("general", "affect"),
        ),
        Variant(
            "review-cr-bert",
            "Review CR + BERT",
            "Review CR's features beside F_C.",
            table=3,
            parts=("F_C", "features"),
            without=("general", "affect"),
        ),
        Variant(
            "c2f",
            "C2f-Coref",
            "The coarse-to-fine antecedent scorer over a BiLSTM on static word vectors.",
            table=3,
            method="word vectors",
            parts=_C2F,
            span_attention="learnt",
            without=_ALL,
        ),
        Variant(
            "c2f-bert",
            "C2f-Coref + BERT",
            "The coarse-to-fine antecedent scorer over the transformer.",
            table=3,
            parts=_C2F,
            span_attention="learnt",
            without=_ALL,
        ),
        Variant(
            "knowledge-bert",
            "Knowledge + BERT",
            "Attention over general knowledge, with plurality, animacy and selectional preference.",
            table=3,
            parts=("mention", "general"),
            span_attention="learnt",
            without=("domain", "user", "affect"),
        ),
        Variant("no-omcs", "Without OMCS", "No general knowledge triples.", 4, without=("general",)),
        Variant("no-domain", "Without domain knowledge", "No mined or added phrases.", 4, without=("domain", "user")),
        Variant("no-senticnet", "Without SenticNet", "No affective vectors.", 4, without=("affect",)),
        Variant("no-knowledge", "Without all knowledge", "No source at all, so F_K and F_SK are 0.", 4, without=_ALL),
        Variant("no-context", "Without F_C", "No contextual score.", 4, parts=("F_K", "F_SK")),
        Variant("no-knowledge-score", "Without F_K", "No knowledge score.", 4, parts=("F_C", "F_SK")),
        Variant("no-phrase-score", "Without F_SK", "No score for syntax-related phrases.", 4, parts=("F_C", "F_K")),
        Variant(
            "no-syntax-attention", "Without syntax attention", "A span's words count alike.", 4, span_attention="mean"
        ),
        Variant(
            "dot-attention", "With dot attention", "Scaled dot attention in place of eq. 4-6.", 4, span_attention="dot"
        ),
    )
}
