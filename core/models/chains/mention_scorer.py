"""Scoring every span as a mention, and making vectors for the few that are kept."""

import math

import torch
from torch import Tensor, nn

from core.models.chains.config import ChainConfig
from core.models.chains.spans import TRAITS
from core.models.layers import masked_softmax, rows

_SCORER_WIDTH = 128
_SPANS_AT_ONCE = 16_384
# A short text can be dense with mentions.
_LEAST_KEPT = 24


class MentionScorer(nn.Module):
    """A feed-forward layer over a span's first, last and head word.

    Each word is projected once, so no vector of the encoder's width is ever built for a span that is not kept.
    """

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.kept_share = config.kept_spans
        self.roles = nn.Linear(config.width, 3 * _SCORER_WIDTH)
        self.traits = nn.Linear(TRAITS, _SCORER_WIDTH, bias=False)
        self.score = nn.Linear(_SCORER_WIDTH, 1)
        nn.init.constant_(self.score.bias, -4.0)  # About one span in a hundred is a mention.

    def forward(self, words: Tensor, places: Tensor, traits: Tensor) -> Tensor:
        """Words [words, width], places [spans, 3] and traits [spans, TRAITS] to [spans]."""
        roles = self.roles(words).view(-1, _SCORER_WIDTH)  # [3 * words, scorer width]
        slots = 3 * places + torch.arange(3, device=places.device)
        scores = [
            self.score((nn.functional.embedding_bag(own, roles, mode="sum") + self.traits(known)).relu())
            for own, known in zip(slots.split(_SPANS_AT_ONCE), traits.split(_SPANS_AT_ONCE), strict=True)
        ]
        return torch.cat(scores)[:, 0].float()

    def prune(self, scores: Tensor, words: int) -> Tensor:
        """The best spans' numbers, in text order."""
        count = min(len(scores), max(_LEAST_KEPT, math.ceil(self.kept_share * words)))
        return scores.detach().topk(count).indices.sort().values


class SpanVectors(nn.Module):
    """From a span's first, last and head word, attention over all its words, and its traits."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.attention = nn.Linear(config.width, 1, bias=False)
        self.join = nn.Sequential(nn.Linear(4 * config.width + TRAITS, config.width), nn.LayerNorm(config.width))

    def forward(self, words: Tensor, places: Tensor, traits: Tensor) -> Tensor:
        """As `MentionScorer`'s, for the kept spans. Gives [kept, width]."""
        inside, mask = words_inside(places)
        weights = masked_softmax(rows(self.attention(words)[:, 0], inside), mask)
        attended = nn.functional.embedding_bag(inside, words, mode="sum", per_sample_weights=weights.to(words.dtype))
        return self.join(torch.cat([rows(words, places).flatten(1), attended, traits], dim=1))


def words_inside(places: Tensor) -> tuple[Tensor, Tensor]:
    """Both [spans, longest]: each span's words, its last repeated as padding, and which are not padding."""
    first, last = places[:, :1], places[:, 1:2]
    inside = first + torch.arange(int((last - first).max()) + 1, device=places.device)
    return inside.minimum(last), inside <= last
