"""Batches of texts of like length, so that little of the work is padding."""

import random
from collections.abc import Sequence

_BATCHES_SORTED_TOGETHER = 16


def shuffled_batches(lengths: Sequence[int], size: int, seed: str) -> list[list[int]]:
    """For training: the same number of batches whatever the seed, in random order."""
    shuffler = random.Random(seed)
    order = shuffler.sample(range(len(lengths)), len(lengths))
    pool = size * _BATCHES_SORTED_TOGETHER
    order = [i for at in range(0, len(order), pool) for i in sorted(order[at : at + pool], key=lengths.__getitem__)]
    batches = [order[at : at + size] for at in range(0, len(order), size)]
    return shuffler.sample(batches, len(batches))


def packed_batches(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """For scoring: each batch, padded, stays within the budget unless it is a single text."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > budget:
            batches.append([])
        batches[-1].append(index)
    return batches
