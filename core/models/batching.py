"""Batches of texts of like length, so that little of the work is padding."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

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


def filled_batches(items: Iterable[Item], size: Callable[[Item], int], enough: int) -> Iterator[list[Item]]:
    """For a stream: the items in order, each batch ending as soon as their sizes reach `enough`."""
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if filled >= enough:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def short_and_long(lengths: Sequence[int]) -> list[list[int]]:
    """For one step of training: at most two batches, cut where that leaves the least padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    longest = lengths[order[-1]]
    cut = max(range(len(order)), key=lambda at: at and at * (longest - lengths[order[at - 1]]))
    return [batch for batch in (order[:cut], order[cut:]) if batch]
