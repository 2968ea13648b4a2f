"""From parsed reviews to findings, with one pass of a resolver."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from core.models.contract import Model, Parsed
from core.opinions.cues import find_cues
from core.opinions.extraction import Review, gather_findings
from core.opinions.findings import Findings
from core.opinions.learnt.judging import learnt_cues
from core.predictions import without_labels


def read_opinions(model: Model, parsed: Iterable[Parsed], product_column: str | None = None) -> Findings:
    """An empty `product_column` means that there is none."""
    return gather_findings(resolved_reviews(model, parsed), product_column)


def resolved_reviews(model: Model, parsed: Iterable[Parsed]) -> Iterator[Review]:
    """The learnt head reads the states of a resolver that has the built-in encoder. With any other, the rules read."""
    bare, to_resolve = tee((without_labels(replace(document, pairs=())), parse) for document, parse in parsed)
    for (document, parse), resolved in zip(bare, model.resolve(to_resolve, states=True), strict=True):
        linked = replace(document, chains=resolved.chains)
        if resolved.states is None:
            yield Review(linked, parse, list(find_cues(parse)))
        else:
            yield Review(linked, parse, learnt_cues(parse, resolved.states), is_learnt=True)
