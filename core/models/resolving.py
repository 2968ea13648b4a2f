"""From parsed text to chains, by a trained run or by the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path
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


def load_run(folder: Path | None, device: str = "auto") -> "Resolver | None":
    """Here and below, None stands for the rules."""
    if folder is None:
        return None
    from core.models.runs import read_manifest

    read_manifest(folder)  # A wrong folder is refused before the slow import.
    from core.models.pairs.resolver import load_resolver

    return load_resolver(folder, device)


def resolve_parsed(resolver: "Resolver | None", parsed: Iterable[Parsed], own_pairs: bool = False) -> Iterator[Parsed]:
    """Each document with predicted chains and pairs. The pairs are proposed, unless `own_pairs` and it has some."""
    examples, to_score = tee(
        (document, parse, document.pairs if own_pairs and document.pairs else propose_pairs(document, parse))
        for document, parse in parsed
    )
    scored = resolver.predict_many(to_score) if resolver else (rules.predict(*example) for example in to_score)
    for (document, parse, _), predictions in zip(examples, scored, strict=True):
        pairs = tuple(Pair(found.mention, found.anaphor, found.label, found.probability) for found in predictions)
        yield replace(document, chains=predicted_chains(pairs), pairs=pairs), parse


def resolve_documents(
    resolver: "Resolver | None", documents: Iterable[Document], own_pairs: bool = False
) -> Iterator[Parsed]:
    from core.parsing import parse_documents

    documents, to_parse = tee(documents)
    return resolve_parsed(resolver, zip(documents, parse_documents(to_parse), strict=True), own_pairs)
