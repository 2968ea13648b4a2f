"""A document's chains, as what they say about each candidate span."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Document
from core.models.chains.inputs import Inputs
from core.models.chains.spans import word_places
from core.models.chains.word_features import Integers

NO_CHAIN = NO_KIND = -1


class Targets(NamedTuple):
    """Each is [spans]. `is_labelled` includes mentions that stand alone, and counts where the text `has_singletons`."""

    chain: Integers
    kind: Integers
    is_labelled: NDArray[np.bool_]
    has_singletons: NDArray[np.bool_]


def has_singletons(document: Document) -> bool:
    if document.singletons is not None:
        return document.singletons
    return any(len(chain.mentions) == 1 for chain in document.chains or ())


def read_targets(document: Document, inputs: Inputs, kinds: Sequence[str]) -> Targets:
    """A chain of one mention is no chain, as in OntoNotes."""
    count = len(inputs.spans.first)
    chains, kind, is_labelled = np.full(count, NO_CHAIN), np.full(count, NO_KIND), np.zeros(count, dtype=bool)
    for number, chain in enumerate(document.chains or ()):
        spans = inputs.spans.numbers(word_places(inputs.parse, chain.mentions))
        spans = spans[spans >= 0]
        is_labelled[spans] = True
        if len(chain.mentions) > 1:
            chains[spans] = number
        if chain.kind in kinds:
            kind[spans] = kinds.index(chain.kind)
    return Targets(chains, kind, is_labelled, np.full(count, has_singletons(document)))


def join_targets(targets: Sequence[Targets]) -> Targets:
    """For a batch. Chains keep their numbers, as no span is compared with another document's."""
    return Targets._make(map(np.concatenate, zip(*targets, strict=True)))
