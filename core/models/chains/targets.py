"""A document's labels, as what they say about each candidate span."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Chain, Document, Span
from core.labels.links import partial_chains
from core.models.chains.batch import edges_of
from core.models.chains.inputs import Inputs
from core.models.chains.spans import word_places
from core.models.chains.word_features import Integers

NO_CHAIN = NO_KIND = -1


class Targets(NamedTuple):
    """Each array but `apart` is [spans].

    Where a span's document `is_complete`, two spans of different chains do not corefer. Elsewhere `chain` numbers the
    groups that positive pairs join, and only the groups in `apart` are known to differ. `is_labelled` includes
    mentions that stand alone, and counts where the document `has_singletons`.
    """

    chain: Integers
    kind: Integers
    is_labelled: NDArray[np.bool_]
    is_complete: NDArray[np.bool_]
    has_singletons: NDArray[np.bool_]
    apart: Integers  # [negative pairs, 2]

    @property
    def judged(self) -> Integers:
        """The spans of labelled pairs, which teach nothing if they are pruned."""
        return np.flatnonzero(~self.is_complete & (self.chain != NO_CHAIN))


def has_singletons(document: Document) -> bool:
    if document.singletons is not None:
        return document.singletons and document.chains is not None
    return any(len(chain.mentions) == 1 for chain in document.chains or ())


def read_targets(document: Document, inputs: Inputs, kinds: Sequence[str]) -> Targets:
    """A complete document's chain of one mention is no chain, as in OntoNotes."""
    count, is_complete = len(inputs.spans.first), document.chains is not None
    groups = _judged_groups(document) if document.chains is None else document.chains
    chain, kind, is_labelled = np.full(count, NO_CHAIN), np.full(count, NO_KIND), np.zeros(count, dtype=bool)
    for number, group in enumerate(groups):
        spans = inputs.spans.numbers(word_places(inputs.parse, group.mentions))
        spans = spans[spans >= 0]
        is_labelled[spans] = True
        if len(group.mentions) > 1 or not is_complete:
            chain[spans] = number
        if group.kind in kinds:
            kind[spans] = kinds.index(group.kind)
    group_of = {span: number for number, group in enumerate(groups) for span in group.mentions}
    negative = [] if is_complete else [pair.spans for pair in document.pairs if pair.label == 0]
    apart = np.array([[group_of[span] for span in spans] for spans in negative], dtype=np.int64).reshape(-1, 2)
    flags = (np.full(count, flag) for flag in (is_complete, has_singletons(document)))
    return Targets(chain, kind, is_labelled, next(flags), next(flags), apart)


def join_targets(targets: Sequence[Targets]) -> Targets:
    """For a batch, with the chains numbered through all its documents."""
    starts = edges_of([1 + max(one.chain.max(), one.apart.max(initial=NO_CHAIN)) for one in targets])
    shifted = [
        one._replace(chain=np.where(one.chain == NO_CHAIN, NO_CHAIN, one.chain + start), apart=one.apart + start)
        for one, start in zip(targets, starts, strict=False)
    ]
    return Targets._make(map(np.concatenate, zip(*shifted, strict=True)))


def _judged_groups(document: Document) -> tuple[Chain, ...]:
    joined = partial_chains(pair.spans for pair in document.pairs if pair.label)
    lone: set[Span] = {span for pair in document.pairs if pair.label == 0 for span in pair.spans}
    lone.difference_update(*(chain.mentions for chain in joined))
    return *joined, *(Chain((span,)) for span in sorted(lone))
