"""What each part of the score is given, and what it gives back."""

from typing import NamedTuple

from torch import Tensor

from core.models.pairs.inputs import Inputs


class Scene(NamedTuple):
    """An encoded passage."""

    inputs: Inputs
    tokens: Tensor  # [pieces, width]
    spans: Tensor  # [spans, width]
    mentions: Tensor  # [pairs, width]
    anaphors: Tensor  # [pairs, width]
    knowledge: Tensor  # [mentions and anaphors, knowledge, width], valid where inputs.knowledge is
    links: Tensor | None  # [pairs, link features]

    @property
    def own_spans(self) -> Tensor:
        """[mentions and anaphors, width]"""
        return self.spans[: len(self.knowledge)]


class Part(NamedTuple):
    """One of the scores that add up, with any attention behind it."""

    score: Tensor  # [pairs]
    context: Tensor | None = None  # [mentions and anaphors, pieces]
    knowledge: Tensor | None = None  # [pairs, knowledge and then any facts], for the mention
