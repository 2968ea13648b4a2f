"""Tensor operations that both models use."""

import torch
from torch import Tensor


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension. All zero where the mask is empty."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask


def weighted_sum(vectors: Tensor, weights: Tensor) -> Tensor:
    """[rows, items, width] and [rows, items] to [rows, width]."""
    return (weights[:, None].to(vectors.dtype) @ vectors)[:, 0]


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, where padding (-1) reads row 0. Its gradient is summed in a fixed order, unlike indexing's."""
    return table.index_select(0, indices.clamp(min=0).flatten()).view(*indices.shape, *table.shape[1:])
