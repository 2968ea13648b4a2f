"""Several documents as one row of words and one row of spans, so that a step's operations do not grow with them."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.models.chains.inputs import Inputs
from core.models.chains.word_features import Integers


class Batch:
    """Words and spans are numbered through all documents. Document n has those from edge n up to edge n + 1."""

    def __init__(self, documents: Sequence[Inputs]) -> None:
        self.documents = documents
        self.word_edges = edges_of([len(inputs.words.keys) for inputs in documents])
        self.span_edges = edges_of([len(inputs.spans.first) for inputs in documents])
        starts = self.word_edges[:-1]
        self.places = np.concatenate(  # [spans, 3]: first, last and head word
            [np.stack(inputs.spans[:3], axis=1) + start for inputs, start in zip(documents, starts, strict=True)]
        )
        self.traits = self.joined(lambda inputs: inputs.spans.traits)
        self.tags = self.joined(lambda inputs: inputs.words.tags)
        self.document = np.repeat(np.arange(len(documents)), np.diff(self.word_edges))  # [words]
        self.genres = np.array([inputs.genre for inputs in documents])[self.document]

    def joined(self, column: Callable[[Inputs], ArrayLike]) -> NDArray:
        return np.concatenate([column(inputs) for inputs in self.documents])

    def neighbours(self) -> Integers:
        """[words, 3]: the word before, the word after and the parent in the tree; the word itself if there is none."""
        index = np.arange(len(self.document))
        first, last = self.word_edges[self.document], self.word_edges[self.document + 1] - 1
        parent = self.joined(lambda inputs: inputs.words.parent) + first
        return np.stack([np.maximum(index - 1, first), np.minimum(index + 1, last), parent], axis=1)


def edges_of(sizes: Sequence[int]) -> Integers:
    return np.concatenate([[0], np.cumsum(sizes)])
