"""From parsed text to chains, by a trained run or by the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import TYPE_CHECKING

from core.candidates import propose_pairs
from core.documents import Document, Pair
from core.links import predicted_chains
from core.models.pairs import rules
from core.parses import Parse

if TYPE_CHECKING:  # The rules need no transformers, which take seconds to import.
    from core.models.pairs.resolver import Resolver

RULES_TITLE = "the rule-based resolver"

Parsed = tuple[Document, Parse]


def resolve_parsed(resolver: "Resolver | None", parsed: Iterable[Parsed]) -> Iterator[Parsed]:
    """Each document with predicted chains and with proposed, scored pairs in place of its own. None means the rules."""
    examples, to_score = tee((document, parse, propose_pairs(document, parse)) for document, parse in parsed)
    scored = resolver.predict_many(to_score) if resolver else (rules.predict(*example) for example in to_score)
    for (document, parse, _), predictions in zip(examples, scored, strict=True):
        pairs = tuple(Pair(found.mention, found.anaphor, found.label, found.probability) for found in predictions)
        yield replace(document, chains=predicted_chains(pairs), pairs=pairs), parse


def resolve_documents(resolver: "Resolver | None", documents: Iterable[Document]) -> Iterator[Parsed]:
    from core.parsing import parse_documents

    documents, to_parse = tee(documents)
    return resolve_parsed(resolver, zip(documents, parse_documents(to_parse), strict=True))
