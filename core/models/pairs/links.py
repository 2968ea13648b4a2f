"""F_L, the part that Corefdesk adds to the paper's score.

Some heads of a pretrained encoder already attend from an anaphor to its antecedent. Reading those maps takes far
fewer labels than learning the same from span vectors.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.models.layers import rows
from core.models.pairs.collating import Batch
from core.models.pairs.layers import interact
from core.models.pairs.scene import Part, Scene
from core.models.pairs.word_pair_cues import CUE_VALUES

# Attention below this counts as none.
_FLOOR = 1e-3
# Lets the cues' own weights move as fast as a whole hidden layer does.
_CUE_GAIN = 5


def link_features(attention: Sequence[Tensor], batch: Batch) -> Tensor:
    """[pairs, link features]: in every head, how much each span's head word attends to the other span.

    `attention` has each layer's maps, [passages, heads, pieces, pieces].
    """
    count, most = len(batch.knowledge), batch.sides.items.shape[1]
    pieces, distances = batch.spans.pieces[:count], batch.spans.distances[:count]
    places = rows(batch.pieces.cells, pieces) % batch.pieces.items.shape[1]  # within the span's own passage
    whole, head = (_members(places, mask, attention[0].shape[2]) for mask in (pieces >= 0, distances == 0))
    head = head / head.sum(dim=1, keepdim=True)
    whole, head = (rows(members, batch.sides.items)[:, None] for members in (whole, head))
    flow = torch.cat([head @ maps @ whole.transpose(2, 3) for maps in attention], dim=1)
    flow = flow.permute(0, 2, 3, 1).flatten(0, 2).float()  # [passages × sides × sides, heads]
    mentions, anaphors = rows(batch.sides.cells, batch.mentions), rows(batch.sides.cells, batch.anaphors)
    both = [rows(flow, mentions * most + anaphors % most), rows(flow, anaphors * most + mentions % most)]
    return torch.log1p(torch.cat(both, dim=1) / _FLOOR)


def _members(places: Tensor, mask: Tensor, length: int) -> Tensor:
    """[spans, pieces]"""
    return torch.zeros(len(places), length, device=places.device).scatter_add_(1, places, mask.float())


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
