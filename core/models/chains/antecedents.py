"""Coarse-to-fine antecedent scores and higher-order inference (Lee, He and Zettlemoyer, 2018, sections 3 and 4)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.models.chains.config import ChainConfig
from core.models.chains.relations import MEASURES, Relations, category_rows
from core.models.layers import rows, weighted_sum

# Stands for minus infinity, whose gradient is not a number.
IMPOSSIBLE = -1e4
_FINE_WIDTH = 128
# Adam moves a lone number too slowly for the weight that a string match deserves.
_LOOKUP_GAIN = 8.0


class Choices(NamedTuple):
    """A run of kept spans, the numbers of the kept spans that each may choose, and their scores."""

    later: slice
    earlier: Tensor  # [later, antecedents]
    scores: Tensor  # [later, antecedents]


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
        self.categories = nn.Parameter(torch.zeros(category_rows(config)))
        self.measures = nn.Parameter(torch.zeros(MEASURES))

    def forward(self, spans: Tensor, mentions: Tensor, relations: Relations, later: slice) -> tuple[Choices, Shortlist]:
        """Gives the scores of all earlier spans of the same document, and the best of them."""
        band = relations.band(later, self.antecedents)
        categories, measures = relations.categories(band), relations.measures(band)
        looked_up = rows(self.categories, categories).sum(dim=2) + (measures * self.measures).sum(dim=2)
        similarity = band.products(self.bilinear(spans[later]), spans) / spans.shape[1] ** 0.5
        scores = mentions[later, None] + rows(mentions, band.earlier) + similarity + _LOOKUP_GAIN * looked_up
        if (bonus := relations.stated_bonus(band)) is not None:
            scores = scores + bonus
        scores = scores.float().masked_fill(~band.is_real, IMPOSSIBLE)
        best, columns = scores.topk(self.antecedents, dim=1)
        chosen = (table.take_along_dim(columns[:, :, None], dim=1) for table in (categories, measures))
        return Choices(later, band.earlier, scores), Shortlist(band.earlier.gather(1, columns), best, *chosen)


class FineScorer(nn.Module):
    """A feed-forward layer over two spans, their product and their relation, added to the coarse score."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.sides = nn.Linear(config.width, 4 * _FINE_WIDTH)
        self.product = nn.Linear(_FINE_WIDTH, _FINE_WIDTH, bias=False)
        self.categories = nn.EmbeddingBag(category_rows(config), _FINE_WIDTH, mode="sum")
        self.measures = nn.Linear(MEASURES, _FINE_WIDTH, bias=False)
        self.score = nn.Linear(_FINE_WIDTH, 1)
        nn.init.normal_(self.categories.weight, std=0.1)

    def forward(self, sides: Tensor, shortlist: Shortlist, later: slice) -> Tensor:
        """`sides` is `self.sides` of all kept spans. Gives [later, antecedents]."""
        as_anaphor, as_antecedent = sides.chunk(2, dim=1)
        anaphor, anaphor_factor = as_anaphor[later, None].chunk(2, dim=2)
        other, other_factor = rows(as_antecedent, shortlist.earlier).chunk(2, dim=2)
        looked_up = self.categories(shortlist.categories.flatten(0, 1)).view_as(other)
        relation = looked_up + self.measures(shortlist.measures)
        hidden = anaphor + other + self.product(anaphor_factor * other_factor) + relation
        return shortlist.scores + self.score(hidden.relu())[:, :, 0]


class Refiner(nn.Module):
    """One round of higher-order inference: each span takes in, through a gate, the antecedent that it expects."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * config.width, config.width)

    def forward(self, spans: Tensor, earlier: Tensor, scores: Tensor, later: slice) -> Tensor:
        before, chances = spans[later], antecedent_chances(scores)
        expected = chances[:, :1] * before + weighted_sum(rows(spans, earlier), chances[:, 1:])
        kept = self.gate(torch.cat([before, expected], dim=1)).sigmoid()
        return kept * before + (1 - kept) * expected


def with_no_antecedent(scores: Tensor) -> Tensor:
    """Column 0 becomes the choice of no antecedent, whose score is always 0."""
    return nn.functional.pad(scores, (1, 0))


def antecedent_chances(scores: Tensor) -> Tensor:
    return with_no_antecedent(scores).softmax(dim=1)
