"""The layers above the encoder. `forward` shows the whole flow."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from core.models.chains.antecedents import CoarseScorer, FineScorer, Refiner
from core.models.chains.config import ChainConfig
from core.models.chains.inputs import Inputs
from core.models.chains.mention_scorer import MentionScorer, SpanVectors
from core.models.chains.relations import Relations
from core.models.chains.word_features import TAG_ROWS
from core.models.layers import rows

GENRE_ROWS = 256
# Spans look for antecedents in runs of this many, so that memory grows in step with a document's length.
_RUN = 128
_TAG_WIDTH = 64


class Scores(NamedTuple):
    """`earlier` numbers kept spans. `coarse` has each run's scores for all earlier spans, in training only."""

    mentions: Tensor  # [spans]
    kept: Tensor  # [kept]
    earlier: Tensor  # [kept, antecedents]
    antecedents: Tensor  # [kept, antecedents]
    coarse: list[Tensor]


class ChainNetwork(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, config: ChainConfig, encoder_width: int) -> None:
        super().__init__()
        self.rounds, self.run = config.higher_order, max(_RUN, config.antecedents)
        self.register_buffer("centre", torch.zeros(encoder_width))
        self.register_buffer("spread", torch.ones(encoder_width))
        self.tags = nn.EmbeddingBag(TAG_ROWS, _TAG_WIDTH, mode="sum")
        self.genres = nn.Embedding(GENRE_ROWS, _TAG_WIDTH)
        self.dropout = nn.Dropout(config.dropout)
        self.words = nn.Sequential(nn.Linear(encoder_width + _TAG_WIDTH, config.width), nn.GELU())
        self.mentions, self.spans = MentionScorer(config), SpanVectors(config)
        self.coarse, self.fine, self.refine = CoarseScorer(config), FineScorer(config), Refiner(config)
        nn.init.normal_(self.tags.weight, std=0.5)
        nn.init.zeros_(self.genres.weight)

    def standardise_on(self, states: Tensor) -> None:
        """A few of an encoder's dimensions are a hundred times the rest, and would drown them."""
        self.centre.copy_(states.mean(dim=0))
        self.spread.copy_(states.std(dim=0, correction=0).clamp(min=0.05 * float(states.std())))

    def forward(self, inputs: Inputs, pieces: Tensor) -> Scores:
        """`pieces` [pieces, encoder width] are the encoder's states for all windows in a row."""
        first, last, tags, places, traits, genre = (
            torch.as_tensor(array, device=pieces.device)
            for array in (
                *inputs.windows[1:],
                inputs.words.tags,
                np.stack(inputs.spans[:3], 1),
                inputs.spans.traits,
                inputs.genre,
            )
        )
        states = ((rows(pieces, first) + rows(pieces, last)) / 2 - self.centre) / self.spread  # [words, encoder width]
        words = self.words(torch.cat([self.dropout(states), self.tags(tags) + self.genres(genre)], dim=1))
        words, traits = self.dropout(words), traits.float()
        mentions = self.mentions(words, places, traits)  # [spans]
        kept = self.mentions.prune(mentions, len(words))
        spans = self.spans(words, places[kept], traits[kept])  # [kept, width]
        relations = Relations(inputs, kept, places[kept], states.detach())
        runs = [slice(start, min(start + self.run, len(kept))) for start in range(0, len(kept), self.run)]
        coarse, shortlists = [], []
        for run in runs:
            of_all, shortlist = self.coarse(spans, rows(mentions, kept), relations, run)
            shortlists.append(shortlist)
            coarse += [of_all] if self.training else []
        for round_ in range(1 + self.rounds):
            sides = self.fine.sides(spans)
            fine = [self.fine(sides, *each) for each in zip(shortlists, runs, strict=True)]
            if round_ < self.rounds:
                each_run = zip(shortlists, fine, runs, strict=True)
                spans = torch.cat([self.refine(spans, own.earlier, scores, run) for own, scores, run in each_run])
        return Scores(mentions, kept, torch.cat([own.earlier for own in shortlists]), torch.cat(fine), coarse)
