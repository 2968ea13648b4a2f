"""Adapting a trained model to a few documents without undoing what it knows."""

from collections.abc import Sequence
from dataclasses import replace

from core.documents import Chain, Document, Span
from core.evaluation.metrics.chain_metrics import ChainCounts
from core.models.chains.measuring import count_found
from core.predictions import Resolved
from core.text.parses import Parse

# So much evidence halves the learning rate. Ten novels in another scheme give 700, and five familiar reviews 1.
_HALF_RATE_EVIDENCE = 250
# Five familiar reviews give up to 2.5 by chance. Steps on so little only flip near ties, so the rate falls off steeply.
_CHANCE_EVIDENCE = 5


def completed(document: Document, parse: Parse, resolved: Resolved) -> Document:
    """Gives a document that has only labelled pairs the model's own chains, changed as little as the pairs demand.

    So an unjudged pair is no negative: it keeps the model's answer, which holds the model in place there.
    """
    if document.chains is not None:
        return document
    chains = [*resolved.chains, *resolved.singletons]
    by_head = {parse.head(span): span for chain in reversed(chains) for span in chain.mentions}
    known = {span for chain in chains for span in chain.mentions}
    for pair in sorted((pair for pair in document.pairs if pair.label is not None), key=lambda pair: pair.label or 0):
        mention, anaphor = (span if span in known else by_head.get(parse.head(span), span) for span in pair.spans)
        if mention != anaphor:
            chains = _agreeing(chains, mention, anaphor, bool(pair.label))
    return replace(document, chains=tuple(chains), singletons=bool(resolved.singletons))


def rate_share(documents: Sequence[Document], answers: Sequence[Resolved]) -> float:
    """Gives the share of the learning rate that these labels justify: more when they are many and the model is off.

    A few labels that it nearly gets right would only teach it their accidents.
    """
    counts = sum(map(count_found, documents, (resolved.chains for resolved in answers)), ChainCounts())
    evidence = max(counts.mentions.in_key, 1) * (1 - (counts.conll or 0)) ** 2
    return evidence / (evidence + _HALF_RATE_EVIDENCE) / (1 + (_CHANCE_EVIDENCE / max(evidence, 0.01)) ** 3)


def _agreeing(chains: list[Chain], mention: Span, anaphor: Span, is_link: bool) -> list[Chain]:
    """Merges the two chains, or takes the anaphor out on its own, if the label demands it."""
    first, second = (next((c for c in chains if span in c.mentions), Chain((span,))) for span in (mention, anaphor))
    if (first is second) == is_link:
        return chains
    others = [chain for chain in chains if chain is not first and chain is not second]
    if is_link:
        return [*others, Chain(tuple(sorted({*first.mentions, *second.mentions})), first.kind or second.kind)]
    return [*others, Chain(tuple(span for span in first.mentions if span != anaphor), first.kind), Chain((anaphor,))]
