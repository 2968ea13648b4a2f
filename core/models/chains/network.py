"""The layers above the encoder. `forward` shows the whole flow."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from core.models.chains.antecedents import Choices, CoarseScorer, FineScorer, Refiner
from core.models.chains.batch import Batch
from core.models.chains.config import ChainConfig
from core.models.chains.mention_scorer import MentionScorer, SpanVectors
from core.models.chains.relations import Relations
from core.models.chains.word_features import TAG_ROWS, Integers
from core.models.layers import QuickDropout, rows

GENRE_ROWS, KIND_ROWS = 256, 32
# Spans look for antecedents in runs, so that memory grows in step with a document's length. A GPU wants long ones.
_RUN = {"cpu": 128, "gpu": 2048, "training": 8192}
_TAG_WIDTH = 64


class ChainScores(NamedTuple):
    """`coarse` has each run's scores for all earlier spans, in training only."""

    mentions: Tensor  # [spans, 1 or 2]
    kept: Integers  # [kept]
    fine: Choices
    coarse: list[Choices]
    kinds: Tensor | None = None  # [kept, KIND_ROWS]


class Context(nn.Module):
    """Lets a word take in its neighbours and its parent, which a frozen encoder was never taught to bring together."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.width)
        self.mix = nn.Sequential(
            nn.Linear(4 * config.width, config.width),
            nn.GELU(),
            nn.Dropout(config.dropout),
            nn.Linear(config.width, config.width),
        )

    def forward(self, words: Tensor, neighbours: Tensor) -> Tensor:
        normed = self.norm(words)
        return words + self.mix(torch.cat([normed, rows(normed, neighbours).flatten(1)], dim=1))


class ChainNetwork(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, config: ChainConfig, encoder_width: int, layers_read: int) -> None:
        super().__init__()
        self.config, self.rounds, self.encoder_width = config, config.higher_order, encoder_width
        self.register_buffer("centre", torch.zeros(layers_read * encoder_width))
        self.register_buffer("spread", torch.ones(layers_read * encoder_width))
        self.tags = nn.EmbeddingBag(TAG_ROWS, _TAG_WIDTH, mode="sum")
        self.genres = nn.Embedding(GENRE_ROWS, _TAG_WIDTH)
        self.dropout = QuickDropout(config.dropout)
        self.words = nn.Sequential(nn.Linear(len(self.centre) + _TAG_WIDTH, config.width), nn.GELU())
        self.context = nn.ModuleList(Context(config) for _ in range(config.context_layers))
        self.mentions, self.spans = MentionScorer(config), SpanVectors(config)
        self.coarse, self.fine, self.refine = CoarseScorer(config), FineScorer(config), Refiner(config)
        self.kinds = nn.Linear(config.width, KIND_ROWS) if config.kinds else None
        nn.init.normal_(self.tags.weight, std=0.5)
        nn.init.zeros_(self.genres.weight)

    def standardise_on(self, states: Tensor) -> None:
        """A few of an encoder's dimensions are a hundred times the rest, and would drown them."""
        self.centre.copy_(states.mean(dim=0))
        self.spread.copy_(states.std(dim=0, correction=0).clamp(min=0.05 * float(states.std())))

    def forward(self, batch: Batch, states: Tensor) -> ChainScores:
        """`states` [words, layers × encoder width] begin with the top layer's."""
        tags, genres, places, traits, neighbours = (
            torch.as_tensor(array, device=states.device)
            for array in (batch.tags, batch.genres, batch.places, batch.traits, batch.neighbours())
        )
        states = (states - self.centre).div_(self.spread)
        words = self._words(states, self.tags(tags) + self.genres(genres))
        for layer in self.context:
            words = layer(words, neighbours)
        words = self.dropout(words)  # [words, width]
        mentions = self.mentions(words, places, traits)
        numbers = self.mentions.prune(mentions, batch)
        kept = torch.as_tensor(numbers, device=states.device)
        spans = self.spans(words, places[kept], traits[kept].float())  # [kept, width]
        kinds = None if self.kinds is None else self.kinds(spans).float()
        relations = Relations(batch, numbers, states.detach()[:, : self.encoder_width].contiguous(), self.config)
        fine, coarse = self._antecedents(spans, rows(mentions[:, 0], kept), relations)
        return ChainScores(mentions, numbers, fine, coarse, kinds)

    def _words(self, states: Tensor, tags: Tensor) -> Tensor:
        """One layer, taken in two parts so that no gradient is worked out for the states of a frozen encoder."""
        layer, activation = cast(nn.Linear, self.words[0]), self.words[1]
        of_states, of_tags = layer.weight.split([len(self.centre), _TAG_WIDTH], dim=1)
        summed = nn.functional.linear(self.dropout(states), of_states) + nn.functional.linear(tags, of_tags, layer.bias)
        return activation(summed).float()

    def _antecedents(self, spans: Tensor, mentions: Tensor, relations: Relations) -> tuple[Choices, list[Choices]]:
        size = _RUN["training" if self.training else "cpu" if spans.is_cpu else "gpu"]
        runs = [slice(start, min(start + size, len(spans))) for start in range(0, len(spans), size)]
        coarse, shortlists = [], []
        for run in runs:
            of_all, shortlist = self.coarse(spans, mentions, relations, run)
            shortlists.append(shortlist)
            if self.training:
                coarse.append(of_all)
        for round_ in range(1 + self.rounds):
            sides = self.fine.sides(spans)
            fine = [self.fine(sides, *each) for each in zip(shortlists, runs, strict=True)]
            if round_ < self.rounds:
                each_run = zip(shortlists, fine, runs, strict=True)
                spans = torch.cat([self.refine(spans, short.earlier, scores, run) for short, scores, run in each_run])
        earlier = torch.cat([shortlist.earlier for shortlist in shortlists])
        return Choices(slice(0, len(spans)), earlier, torch.cat(fine)), coarse
