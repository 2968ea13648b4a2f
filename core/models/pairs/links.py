"""F_L, the part that Corefdesk adds to the paper's score.

Some heads of a pretrained encoder already attend from an anaphor to its antecedent. Reading those maps takes far
fewer labels than learning the same from span vectors.
"""

import torch
from torch import Tensor, nn

from core.models.layers import rows
from core.models.pairs.cues import CUE_VALUES
from core.models.pairs.inputs import Inputs
from core.models.pairs.layers import interact
from core.models.pairs.scene import Part, Scene

# Attention below this counts as none.
_FLOOR = 1e-3
# Lets the cues' own weights move as fast as a whole hidden layer does.
_CUE_GAIN = 5


def link_features(attention: Tensor, inputs: Inputs) -> Tensor:
    """[pairs, link features]: in every head, how much each span's head word attends to the other span."""
    count = len(inputs.knowledge)
    pieces, distances = inputs.spans.pieces[:count], inputs.spans.distances[:count]
    whole, head = (_members(pieces, mask, attention.shape[1]) for mask in (pieces >= 0, distances == 0))
    flow = (head / head.sum(dim=1, keepdim=True)) @ attention @ whole.T  # [heads, spans, spans]
    flow = flow.flatten(1).T.float()
    both = [
        rows(flow, inputs.mentions * count + inputs.anaphors),
        rows(flow, inputs.anaphors * count + inputs.mentions),
    ]
    return torch.log1p(torch.cat(both, dim=1) / _FLOOR)


def _members(pieces: Tensor, mask: Tensor, length: int) -> Tensor:
    """[spans, pieces]"""
    return torch.zeros(len(pieces), length, device=pieces.device).scatter_add_(1, pieces.clamp(min=0), mask.float())


def one_hot(cues: Tensor) -> Tensor:
    return torch.zeros(len(cues), CUE_VALUES, device=cues.device).scatter_(1, cues, 1.0)


class LinkScore(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.spans = nn.Linear(3 * width, width)
        links = 2 * heads
        self.links = nn.Sequential(
            nn.LayerNorm(links, elementwise_affine=False), nn.Dropout(dropout), nn.Linear(links, width)
        )
        self.cues = nn.Parameter(torch.randn(CUE_VALUES, width) / 10)
        self.cue_scores = nn.Parameter(torch.zeros(CUE_VALUES))
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(width, 1), nn.Flatten(0))

    def forward(self, scene: Scene) -> Part:
        cues = one_hot(scene.inputs.cues)
        hidden = self.spans(interact(scene.mentions, scene.anaphors)) + self.links(scene.links) + cues @ self.cues
        return Part(self.score(hidden) + _CUE_GAIN * cues @ self.cue_scores)
