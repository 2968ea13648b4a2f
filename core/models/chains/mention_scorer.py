"""Scoring every span as a mention, and making vectors for the few that are kept."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from core.models.chains.batch import Batch
from core.models.chains.config import ChainConfig
from core.models.chains.spans import TRAITS
from core.models.chains.word_features import Integers
from core.models.layers import masked_softmax, rows

_SCORER_WIDTH = 128
_SPANS_AT_ONCE = 8192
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
        self.score = nn.Linear(_SCORER_WIDTH, 1 + config.kinds)
        nn.init.constant_(self.score.bias, -4.0)  # About one span in a hundred is a mention.

    def forward(self, words: Tensor, places: Tensor, traits: Tensor) -> Tensor:
        """Words [words, width], places [spans, 3] and traits [spans, TRAITS] to [spans, 1 or 2].

        Column 0 scores being in a chain. A model with kinds also scores being labelled at all, if only once.
        """
        roles = self.roles(words).float().view(-1, _SCORER_WIDTH)  # [3 * words, scorer width]
        slots = 3 * places + torch.arange(3, device=places.device)
        at_once = _SPANS_AT_ONCE if words.is_cpu and not self.training else len(slots)
        scores = [
            self.score((nn.functional.embedding_bag(part, roles, mode="sum") + self.traits(known.float())).relu())
            for part, known in zip(slots.split(at_once), traits.split(at_once), strict=True)
        ]
        return torch.cat(scores).float()

    def prune(self, scores: Tensor, batch: Batch) -> Integers:
        """Gives the numbers of each document's best spans, in text order."""
        merit = scores.detach().amax(dim=1).cpu().numpy()
        kept = []
        for (start, end), words in zip(pairwise(batch.span_edges), np.diff(batch.word_edges), strict=True):
            count = min(end - start, max(_LEAST_KEPT, math.ceil(self.kept_share * words)))
            kept.append(start + np.argpartition(-merit[start:end], count - 1)[:count])
        return np.sort(np.concatenate(kept))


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
