"""Matching a response's mentions with a key's by their head words, as the CorefUD scorer does."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from core.documents import Document
from core.formats.corpora.heads import given_heads, with_heads
from core.formats.corpora.token_offsets import document_tokens, token_span
from core.text.parses import Parse

# Among equal overlaps, mentions that start and end earlier are matched first.
_TIE_BREAK = 1e-9


class _Mention(NamedTuple):
    """Token numbers."""

    first: int
    last: int
    head: int


def chains_by_head(
    key: Document, response: Document, parse: Parse | None, *, singletons: bool
) -> tuple[list[list[Hashable]], list[list[Hashable]]]:
    """Both sides' chains, in which a response's mention is the key's mention that it matches.

    Chains of one are dropped first. Mentions with the same words and head match. The others with the same head are
    paired one to one, so that as large a share as possible of the key's mentions' words is covered.
    """
    tokens = document_tokens(replace(key, chains=(*(key.chains or ()), *(response.chains or ()))))
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]

    def chains_of(document: Document) -> list[list[_Mention]]:
        chains = []
        for chain in with_heads(document, parse).chains or ():
            heads = given_heads(chain)
            spans = ((token_span(m, starts, ends), token_span(heads.get(m, m), starts, ends)) for m in chain.mentions)
            chains.append(list(dict.fromkeys(_Mention(*span, (head or span).first) for span, head in spans if span)))
        return [chain for chain in chains if singletons or len(chain) > 1]

    key_chains, response_chains = chains_of(key), chains_of(response)
    in_key, in_response = ({mention for chain in side for mention in chain} for side in (key_chains, response_chains))
    by_head: dict[int, tuple[list[_Mention], list[_Mention]]] = {}
    for mention in sorted(in_key ^ in_response):
        by_head.setdefault(mention.head, ([], []))[mention in in_response].append(mention)
    matched = {theirs: gold for sides in by_head.values() for gold, theirs in _assigned(*sides)}
    return [list(chain) for chain in key_chains], [[matched.get(m, m) for m in chain] for chain in response_chains]


def _assigned(keys: list[_Mention], responses: list[_Mention]) -> list[tuple[_Mention, _Mention]]:
    if len(keys) * len(responses) <= 1:
        return list(zip(keys, responses, strict=False))
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    shares = [
        [
            (min(key.last, other.last) - max(key.first, other.first) + 1) / (key.last - key.first + 1)
            - _TIE_BREAK * (row + column)
            for column, other in enumerate(responses)
        ]
        for row, key in enumerate(keys)
    ]
    return [
        (keys[row], responses[column])
        for row, column in zip(*linear_sum_assignment(shares, maximize=True), strict=True)
    ]
