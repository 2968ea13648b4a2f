"""From parsed reviews to findings, with one pass of a resolver."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from core.models.contract import Model, Parsed
from core.opinions.cues import find_cues
from core.opinions.extraction import Review, gather_findings
from core.opinions.findings import Findings
from core.predictions import without_labels


def read_opinions(model: Model, parsed: Iterable[Parsed], product_column: str | None = None) -> Findings:
    """An empty `product_column` means that there is none."""
    return gather_findings(resolved_reviews(model, parsed), product_column)


def resolved_reviews(model: Model, parsed: Iterable[Parsed]) -> Iterator[Review]:
    bare, to_resolve = tee((without_labels(replace(document, pairs=())), parse) for document, parse in parsed)
    for (document, parse), resolved in zip(bare, model.resolve(to_resolve), strict=True):
        yield Review(replace(document, chains=resolved.chains), parse, list(find_cues(parse)))
