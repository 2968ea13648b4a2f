"""How much a model would learn from having a document labelled."""

from collections.abc import Sequence


def uncertainty(probabilities: Sequence[float]) -> float:
    """From 0 (sure of every answer) to 1. A mean, because the cost of labelling grows with their number."""
    return sum(4 * p * (1 - p) for p in probabilities) / len(probabilities) if probabilities else 0.0
