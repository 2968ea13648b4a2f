"""The small pieces that several of the paper's equations share."""

import torch
from torch import Tensor, nn


class Affinity(nn.Module):
    """A feed-forward layer from [x, v, x ⊙ v] to a score: FFN1, FFN3 and FFN5 of eq. 4, 10 and 13.

    A softmax over x follows each, which cancels the bias and the term in v alone. What is left is a dot product with x,
    so the concatenation is never built.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(width))
        self.product = nn.Parameter(torch.full((width,), 1 / width))

    def forward(self, keys: Tensor, queries: Tensor) -> Tensor:
        """Keys [queries, keys, width], as each query has its own. Gives [queries, keys]."""
        return (keys @ self.direction(queries)[:, :, None])[:, :, 0]

    def direction(self, queries: Tensor) -> Tensor:
        """What a key is multiplied by, for each query."""
        return self.own + self.product * queries


def feed_forward(inputs: int, hidden: int) -> nn.Sequential:
    """To one score for each row."""
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, 1), nn.Flatten(-2))


def interact(first: Tensor, second: Tensor) -> Tensor:
    return torch.cat([first, second, first * second], dim=-1)
