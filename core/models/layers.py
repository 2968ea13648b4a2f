"""Tensor operations that both models use."""

import torch
from torch import Tensor, nn


class QuickDropout(nn.Dropout):
    """Draws a byte for each value. On a CPU, torch's own draws take a tenth of a step."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.p or not values.is_cpu:
            return super().forward(values)
        dropped, count = min(round(256 * self.p), 255), values.numel()
        draws = torch.empty(count // 8 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
        return (values * (draws[:count].view_as(values) >= dropped)).mul_(256 / (256 - dropped))


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension. All zero where the mask is empty."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask


def weighted_sum(vectors: Tensor, weights: Tensor) -> Tensor:
    """[rows, items, width] and [rows, items] to [rows, width]."""
    return (weights[:, None].to(vectors.dtype) @ vectors)[:, 0]


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, where padding (-1) reads row 0. Its gradient is summed in a fixed order, unlike indexing's."""
    return table.index_select(0, indices.clamp(min=0).flatten()).view(*indices.shape, *table.shape[1:])
