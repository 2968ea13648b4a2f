"""The paper's three relevance scores (section 3.3)."""

import math

import torch
from torch import Tensor, nn

from core.models.layers import masked_softmax, rows, weighted_sum
from core.models.pairs.layers import Affinity, feed_forward, interact
from core.models.pairs.scene import Part, Scene


class ContextScore(nn.Module):
    """F_C (eq. 10-12)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.affinity = Affinity(width)
        self.score = feed_forward(3 * width, width)

    def forward(self, scene: Scene) -> Part:
        batch = scene.inputs
        tokens = rows(scene.tokens, batch.pieces.items)  # [passages, pieces, width]
        scores = rows(self.affinity.direction(scene.sides), batch.sides.items) @ tokens.transpose(1, 2)
        weights = batch.sides.flatten(masked_softmax(scores, batch.pieces.items[:, None] >= 0))  # [sides, pieces]
        mention, anaphor = (rows(weights, rows(side, batch.pairs.items)) for side in (batch.mentions, batch.anaphors))
        # The sums over the context of w^m, w^p and w^m ⊙ w^p, where w is a token's vector times its weight.
        sums = [mention @ tokens, anaphor @ tokens, (mention * anaphor) @ tokens.square()]
        summed = batch.pairs.flatten(torch.cat(sums, dim=2))
        return Part(self.score(summed), context=weights)


class KnowledgeScore(nn.Module):
    """F_K (eq. 13-16). It is 0 for a mention without knowledge."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.affinity = Affinity(width)
        self.score = feed_forward(6 * width, width)

    def forward(self, scene: Scene) -> Part:
        known, m, p = scene.inputs.knowledge >= 0, scene.mentions, scene.anaphors
        weights = masked_softmax(self.affinity(scene.knowledge, scene.sides), known)
        summary = rows(weighted_sum(scene.knowledge, weights), scene.inputs.mentions)
        score = self.score(torch.cat([interact(m, p), summary, summary * m, summary * p], dim=1))
        return Part(score * known[scene.inputs.mentions, 0], knowledge=weights[scene.inputs.mentions])


class PhraseScore(nn.Module):
    """F_SK (eq. 17-19). It is 0 without knowledge, or when either span has no related phrase.

    Eq. 19's matrix varies in size. FFN7 reads each of its cells, and FFN8 their mean and maximum.
    """

    def __init__(self, width: int, cell_width: int = 16) -> None:
        super().__init__()
        self.cell = nn.Sequential(nn.Linear(1, cell_width), nn.ReLU())
        self.score = feed_forward(2 * cell_width, cell_width)

    def forward(self, scene: Scene) -> Part:
        inputs = scene.inputs
        knowledge, known = rows(scene.knowledge, inputs.mentions), inputs.knowledge[inputs.mentions] >= 0
        of_mention, of_anaphor = inputs.related[inputs.mentions], inputs.related[inputs.anaphors]
        both = _attend(rows(scene.spans, torch.cat([of_mention, of_anaphor], dim=1)), knowledge, known)
        mention, anaphor = both.chunk(2, dim=1)  # each [pairs, related, width]
        matrix = mention @ anaphor.transpose(1, 2) / math.sqrt(both.shape[2])
        mask = ((of_mention >= 0)[:, :, None] & (of_anaphor >= 0)[:, None]).flatten(1)  # [pairs, cells]
        cells = self.cell(matrix.flatten(1)[:, :, None]) * mask[:, :, None]
        pooled = torch.cat([cells.sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1), cells.amax(dim=1)], dim=1)
        return Part(self.score(pooled) * (mask[:, 0] & known[:, 0]))


def _attend(phrases: Tensor, knowledge: Tensor, known: Tensor) -> Tensor:
    """Eq. 17 and 18."""
    scores = phrases @ knowledge.transpose(1, 2) / math.sqrt(phrases.shape[2])
    return masked_softmax(scores, known[:, None]).to(knowledge.dtype) @ knowledge
