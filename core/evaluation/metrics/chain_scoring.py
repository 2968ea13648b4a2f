"""Scoring a response's documents against a key's: chains by the CoNLL metrics, and the key's labelled pairs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from core.documents import Document, Pair, Span
from core.errors import InputError
from core.evaluation.metrics.chain_heads import chains_by_head
from core.evaluation.metrics.chain_metrics import ChainCounts, count_chains
from core.evaluation.metrics.pair_metrics import PairCounts, count_pairs
from core.formats.corpora.heads import needs_parse
from core.formats.span_transfer import align_documents
from core.text.parses import Parse

Parser = Callable[[Document], Parse]


@dataclass(frozen=True)
class ResponseScores:
    """`notes` say what could not be scored, and why."""

    documents: int
    chains: ChainCounts
    pairs: PairCounts
    notes: tuple[str, ...]

    def to_record(self) -> dict[str, Any]:
        return {**self.chains.to_record(), "pairs": self.pairs.to_record(), "documents": self.documents}


def pair_documents(keys: Iterable[Document], responses: Iterable[Document]) -> list[tuple[Document, Document]]:
    """Each key with its response on the same text. Raises InputError when the two do not hold the same documents."""
    keys, responses = list(keys), list(responses)
    if all(response.chains is None for response in responses):  # A table of pairs has no row for a document with none.
        given = {response.id for response in responses}
        responses += [replace(key, chains=None) for key in keys if not key.pairs and key.id not in given]
    aligned = align_documents(keys, responses)
    if not any(key.is_labelled for key, _ in aligned):
        raise InputError("The key has no chains and no labelled pairs. Give the gold labels first, then the response.")
    return aligned


def score_documents(
    keys: Iterable[Document], responses: Iterable[Document], *, singletons: bool = True, by_head: Parser | None = None
) -> ResponseScores:
    """An unlabelled key document is not scored.

    With `by_head`, mentions match by their heads; it parses the documents whose files do not give them all.
    """
    aligned = pair_documents(keys, responses)
    with_chains = [(key, response) for key, response in aligned if key.chains is not None]
    silent = sum(response.chains is None for _, response in with_chains)
    notes = []
    if unlabelled := sum(not key.is_labelled for key, _ in aligned):
        notes.append(f"Documents of the key that have no labels are not scored: {unlabelled:,}.")
    if silent == len(with_chains):
        notes.append(f"The {'response' if with_chains else 'key'} has no chains, so the chain metrics are undefined.")
        with_chains = []
    elif silent:
        notes.append(f"Documents of the response without chains count as having found none: {silent:,}.")
    chains = ChainCounts()
    for key, response in with_chains:
        if by_head is None:
            chains += count_document(key, response, singletons=singletons)
        else:
            parse = by_head(key) if needs_parse(key) or needs_parse(response) else None
            chains += count_chains(*chains_by_head(key, response, parse, singletons=singletons))
    pairs = PairCounts()
    if any(response.chains is not None or any(map(_is_answered, response.pairs)) for _, response in aligned):
        pairs = sum((_count_pairs(*both) for both in aligned), pairs)
    return ResponseScores(len(aligned), chains, pairs, tuple(notes))


def count_document(key: Document, response: Document, *, singletons: bool = True) -> ChainCounts:
    """For two documents with the same text."""
    key_chains, response_chains = ([chain.mentions for chain in side.chains or ()] for side in (key, response))
    return count_chains(key_chains, response_chains, singletons=singletons)


def _is_answered(pair: Pair) -> bool:
    return pair.label is not None or pair.probability is not None


def _count_pairs(key: Document, response: Document) -> PairCounts:
    """The response's answer is its own label for the pair, or else whether its chains join the two."""
    answers = {
        frozenset(pair.spans): int((pair.probability or 0) >= 0.5) if pair.label is None else pair.label
        for pair in response.pairs
        if _is_answered(pair)
    }
    chain_of: dict[Span, int] = {}
    for number, chain in enumerate(response.chains or () if key.pairs else ()):
        for mention in chain.mentions:
            chain_of.setdefault(mention, number)
    predicted = (
        answers.get(frozenset(pair.spans), chain_of.get(pair.mention, -1) == chain_of.get(pair.anaphor))
        for pair in key.pairs
    )
    return count_pairs((pair.label for pair in key.pairs), predicted)
