"""What each part of the score is given, and what it gives back."""

from typing import NamedTuple

from torch import Tensor

from core.models.pairs.collating import Batch


class Scene(NamedTuple):
    """Encoded passages, end to end. The sides are the pairs' mentions and anaphors."""

    inputs: Batch
    tokens: Tensor  # [pieces, width]
    spans: Tensor  # [spans, width]
    mentions: Tensor  # [pairs, width]
    anaphors: Tensor  # [pairs, width]
    knowledge: Tensor  # [sides, knowledge, width], valid where inputs.knowledge is
    links: Tensor | None  # [pairs, link features]

    @property
    def sides(self) -> Tensor:
        """[sides, width]"""
        return self.spans[: len(self.knowledge)]


class Part(NamedTuple):
    """One of the scores that add up, with any attention behind it."""

    score: Tensor  # [pairs]
    context: Tensor | None = None  # [sides, pieces of the longest passage]
    knowledge: Tensor | None = None  # [pairs, knowledge and then any facts], for the mention
