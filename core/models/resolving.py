"""From parsed text to chains, by a trained run or by the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from core.documents import Document, Pair
from core.labels.links import predicted_chains
from core.models.chains.config import TASK as CHAINS
from core.models.chains.pair_answers import answer_pairs, linking_pairs
from core.models.rules import resolver as rules
from core.predictions import Prediction
from core.proposals.candidates import propose_pairs
from core.text.parses import Parse

if TYPE_CHECKING:  # The rules need no transformers, which take seconds to import.
    from core.models.chains.resolver import ChainResolver
    from core.models.pairs.resolver import Resolver

RULES_TITLE = "the rule-based resolver"

Parsed = tuple[Document, Parse]
AnyResolver: TypeAlias = "Resolver | ChainResolver"


def load_run(folder: Path | None, device: str = "auto") -> "AnyResolver | None":
    """None stands for the rules, here and in the functions that take a resolver."""
    return None if folder is None else load_trained(folder, device)


def load_trained(folder: Path, device: str = "auto") -> AnyResolver:
    from core.models.runs import read_manifest

    if read_manifest(folder)["task"] == CHAINS:  # A wrong folder is refused before the slow import.
        from core.models.chains.resolver import load_chain_resolver

        return load_chain_resolver(folder, device)
    from core.models.pairs.resolver import load_resolver

    return load_resolver(folder, device)


def resolve_parsed(
    resolver: "AnyResolver | None", parsed: Iterable[Parsed], own_pairs: bool = False
) -> Iterator[Parsed]:
    """Each document with predicted chains and pairs. With `own_pairs`, one that has pairs is asked about those."""
    if resolver is not None and resolver.finds_chains is True:
        return _by_chains(resolver, parsed, own_pairs)
    return _by_pairs(resolver, parsed, own_pairs)


def resolve_documents(
    resolver: "AnyResolver | None", documents: Iterable[Document], own_pairs: bool = False
) -> Iterator[Parsed]:
    from core.text.parsing import parse_documents

    documents, to_parse = tee(documents)
    return resolve_parsed(resolver, zip(documents, parse_documents(to_parse), strict=True), own_pairs)


def _by_chains(resolver: "ChainResolver", parsed: Iterable[Parsed], own_pairs: bool) -> Iterator[Parsed]:
    parsed, to_resolve = tee(parsed)
    for (document, parse), resolved in zip(parsed, resolver.resolve_many(to_resolve), strict=True):
        asked = document.pairs if own_pairs and document.pairs else linking_pairs(resolved)
        yield replace(document, chains=resolved.chains, pairs=_as_pairs(answer_pairs(resolved, parse, asked))), parse


def _by_pairs(resolver: "Resolver | None", parsed: Iterable[Parsed], own_pairs: bool) -> Iterator[Parsed]:
    examples, to_score = tee(
        (document, parse, document.pairs if own_pairs and document.pairs else propose_pairs(document, parse))
        for document, parse in parsed
    )
    scored = resolver.predict_many(to_score) if resolver else (rules.predict(*example) for example in to_score)
    for (document, parse, _), predictions in zip(examples, scored, strict=True):
        yield replace(document, chains=predicted_chains(predictions), pairs=_as_pairs(predictions)), parse


def _as_pairs(predictions: Iterable[Prediction]) -> tuple[Pair, ...]:
    return tuple(Pair(found.mention, found.anaphor, found.label, found.probability) for found in predictions)
