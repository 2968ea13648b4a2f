"""The layers above the encoder. A variant chooses which scores are added up (eq. 9)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.models.layers import rows
from core.models.pairs.baselines import CoarseScore, FeatureScore, FineScore, GeneralScore, MentionScore
from core.models.pairs.collating import Batch, Grid
from core.models.pairs.config import PairConfig
from core.models.pairs.links import LinkScore
from core.models.pairs.relevance import ContextScore, KnowledgeScore, PhraseScore
from core.models.pairs.scene import Part, Scene
from core.models.pairs.span_vectors import Spans, SpanVectors
from core.models.pairs.variants import VARIANTS

_PARTS: dict[str, Callable[[int], nn.Module]] = {
    "F_C": ContextScore,
    "F_K": KnowledgeScore,
    "F_SK": PhraseScore,
    "features": FeatureScore,
    "mention": MentionScore,
    "coarse": CoarseScore,
    "fine": FineScore,
    "general": GeneralScore,
}


class Encoded(NamedTuple):
    """All that the network needs from the encoder for one passage, or for several end to end."""

    states: Tensor  # [pieces, encoder width]
    links: Tensor | None  # [pairs, link features]

    @classmethod
    def join(cls, passages: Sequence["Encoded"]) -> "Encoded":
        links = [passage.links for passage in passages if passage.links is not None]
        return cls(torch.cat([passage.states for passage in passages]), torch.cat(links) if links else None)


class PairScores(NamedTuple):
    total: Tensor  # [pairs]
    parts: dict[str, Part]
    span_weights: Tensor  # [spans, longest]


class PairNetwork(nn.Module):
    def __init__(self, config: PairConfig, encoder_width: int, heads: int, affect_width: int) -> None:
        super().__init__()
        variant, width = VARIANTS[config.variant], config.width
        self.width = width
        self.dropout = nn.Dropout(config.dropout)
        recurrent = variant.method == "word vectors"
        self.project = (_BiLstm if recurrent else nn.Linear)(encoder_width + affect_width, width)
        if variant.reads_phrases:
            # Phrases have no sentence round them, and may come from a lower layer than the document's words.
            self.project_phrases = nn.Linear(encoder_width + affect_width, width)
        self.span_vectors = SpanVectors(width, variant.span_attention, config.syntax_window)
        self.parts = nn.ModuleDict()
        for name in variant.parts:
            self.parts[name] = LinkScore(width, heads, config.dropout) if name == "F_L" else _PARTS[name](width)

    def forward(self, inputs: Batch, encoded: Encoded, phrases: Tensor) -> PairScores:
        """`phrases` are the vectors of `inputs.phrases`: [at least 1, width]."""
        states = _join(self.dropout(_normalise(encoded.states)), inputs.affect)
        tokens = self.project(states, inputs.pieces) if isinstance(self.project, _BiLstm) else self.project(states)
        spans, span_weights = self.span_vectors(tokens, inputs.spans)
        mentions, anaphors = rows(spans, inputs.mentions), rows(spans, inputs.anaphors)
        scene = Scene(inputs, tokens, spans, mentions, anaphors, rows(phrases, inputs.knowledge), encoded.links)
        parts = {name: part(scene) for name, part in self.parts.items()}
        return PairScores(torch.stack([part.score.float() for part in parts.values()]).sum(dim=0), parts, span_weights)

    def phrase_vectors(self, states: Tensor, affect: Tensor, spans: Spans) -> Tensor:
        return self.span_vectors(self.project_phrases(_join(_normalise(states), affect)), spans)[0]


def _normalise(states: Tensor) -> Tensor:
    """Encoders differ a hundredfold in the scale of their states."""
    return nn.functional.layer_norm(states.float(), states.shape[1:])


def _join(states: Tensor, affect: Tensor) -> Tensor:
    return torch.cat([states, affect], dim=1)


class _BiLstm(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, width, batch_first=True, bidirectional=True)
        self.merge = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, pieces: Grid) -> Tensor:
        """Reads each passage twice, padded behind and in front, so that neither direction starts in padding."""
        longest = pieces.items.shape[1]
        padding = (pieces.items < 0).sum(dim=1, keepdim=True)
        places = torch.arange(longest, device=states.device)
        ending_last = pieces.items.gather(1, (places - padding) % longest)
        forward, backward = self.lstm(rows(states, torch.cat([pieces.items, ending_last])))[0].chunk(2)
        width = self.lstm.hidden_size
        back_in_place = ((places + padding) % longest)[:, :, None].expand(-1, -1, width)
        both = torch.cat([forward[:, :, :width], backward[:, :, width:].gather(1, back_in_place)], dim=2)
        return self.merge(pieces.flatten(both))
