"""Coarse-to-fine antecedent scores and higher-order inference (Lee, He and Zettlemoyer, 2018, sections 3 and 4)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.models.chains.config import ChainConfig
from core.models.chains.relations import CATEGORY_ROWS, MEASURES, Relations
from core.models.layers import rows, weighted_sum

# Stands for minus infinity, whose gradient is not a number.
IMPOSSIBLE = -1e4
_FINE_WIDTH = 128
# Adam moves a lone number too slowly for the weight that a string match deserves.
_LOOKUP_GAIN = 8.0


class Shortlist(NamedTuple):
    """For a run of kept spans, the antecedents that the coarse score leaves. Each tensor is [later, antecedents, …]."""

    earlier: Tensor
    scores: Tensor
    categories: Tensor
    measures: Tensor


class CoarseScorer(nn.Module):
    """A bilinear score and a few looked-up weights for every earlier span: cheap enough to try them all."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.antecedents = config.antecedents
        self.bilinear = nn.Linear(config.width, config.width)
        self.categories = nn.Parameter(torch.zeros(CATEGORY_ROWS))
        self.measures = nn.Parameter(torch.zeros(MEASURES))

    def forward(self, spans: Tensor, mentions: Tensor, relations: Relations, later: slice) -> tuple[Tensor, Shortlist]:
        """Also gives the scores of all spans up to the end of the run: [later, spans]."""
        numbers = torch.arange(later.stop, device=spans.device)
        categories, measures = relations.categories(later, numbers[None]), relations.measures(later)
        looked_up = rows(self.categories, categories).sum(dim=2) + (measures * self.measures).sum(dim=2)
        similarity = self.bilinear(spans[later]) @ spans[: later.stop].T / spans.shape[1] ** 0.5
        scores = mentions[later, None] + mentions[: later.stop] + similarity + _LOOKUP_GAIN * looked_up
        scores = scores.float().masked_fill(numbers >= numbers[later, None], IMPOSSIBLE)
        best, earlier = scores.topk(min(self.antecedents, len(spans), later.stop), dim=1)
        chosen = (table.take_along_dim(earlier[:, :, None], dim=1) for table in (categories, measures))
        return scores, Shortlist(earlier, best, *chosen)


class FineScorer(nn.Module):
    """A feed-forward layer over two spans, their product and their relation, added to the coarse score."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.sides = nn.Linear(config.width, 4 * _FINE_WIDTH)
        self.product = nn.Linear(_FINE_WIDTH, _FINE_WIDTH, bias=False)
        self.categories = nn.EmbeddingBag(CATEGORY_ROWS, _FINE_WIDTH, mode="sum")
        self.measures = nn.Linear(MEASURES, _FINE_WIDTH, bias=False)
        self.score = nn.Linear(_FINE_WIDTH, 1)
        nn.init.normal_(self.categories.weight, std=0.1)

    def forward(self, sides: Tensor, shortlist: Shortlist, later: slice) -> Tensor:
        """`sides` is `self.sides` of all kept spans. Gives [later, antecedents]."""
        as_anaphor, as_antecedent = sides.chunk(2, dim=1)
        own, own_factor = as_anaphor[later, None].chunk(2, dim=2)
        other, other_factor = rows(as_antecedent, shortlist.earlier).chunk(2, dim=2)
        relation = self.categories(shortlist.categories.flatten(0, 1)).view_as(other) + self.measures(
            shortlist.measures
        )
        hidden = own + other + self.product(own_factor * other_factor) + relation
        return shortlist.scores + self.score(hidden.relu())[:, :, 0]


class Refiner(nn.Module):
    """One round of higher-order inference: each span takes in, through a gate, the antecedent that it expects."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * config.width, config.width)

    def forward(self, spans: Tensor, earlier: Tensor, scores: Tensor, later: slice) -> Tensor:
        own, chances = spans[later], antecedent_chances(scores)
        expected = chances[:, :1] * own + weighted_sum(rows(spans, earlier), chances[:, 1:])
        kept = self.gate(torch.cat([own, expected], dim=1)).sigmoid()
        return kept * own + (1 - kept) * expected


def with_no_antecedent(scores: Tensor) -> Tensor:
    """Column 0 becomes the choice of no antecedent, whose score is always 0."""
    return nn.functional.pad(scores, (1, 0))


def antecedent_chances(scores: Tensor) -> Tensor:
    return with_no_antecedent(scores).softmax(dim=1)
