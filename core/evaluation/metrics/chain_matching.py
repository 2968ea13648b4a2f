"""CEAF's one-to-one matching of key chains with response chains.

scipy has this, but importing it takes longer than scoring a corpus. Chains that share no mention have no edge, so the
graph is sparse, and the Hungarian method with a heap stays close to linear on it.
"""

import heapq
import math
from collections.abc import Mapping


def best_matching(weights: Mapping[tuple[int, int], float]) -> float:
    """The greatest total weight of (row, column) edges with no row or column used twice. Indices are 0 or more."""
    edges: dict[int, dict[int, float]] = {}
    for (row, column), weight in weights.items():
        # A column of its own, with no weight, lets a row stay unmatched.
        edges.setdefault(row, {-1 - row: 0.0})[column] = weight
    row_of: dict[int, int] = {}
    column_of: dict[int, int] = {}
    prices: dict[int, float] = {}
    for row, row_edges in edges.items():
        best = max(row_edges, key=row_edges.__getitem__)
        if best in row_of:
            _augment(row, edges, row_of, column_of, prices)
        else:  # A free column has no price, so nothing beats it.
            row_of[best], column_of[row] = row, best
    return sum(edges[row][column] for row, column in column_of.items())


def _augment(
    start: int,
    edges: Mapping[int, Mapping[int, float]],
    row_of: dict[int, int],
    column_of: dict[int, int],
    prices: dict[int, float],
) -> None:
    """Match `start` along the path that loses least, by Dijkstra's search.

    Every matched row holds a column that gives it the most weight less price; the new prices keep that true.
    """
    losses: dict[int, float] = {}
    settled: dict[int, float] = {}
    reached_from: dict[int, int] = {}
    heap: list[tuple[float, bool, int]] = []
    row, base = start, 0.0
    while True:
        for column, weight in edges[row].items():
            loss = base - weight + prices.get(column, 0.0)
            if column not in settled and loss < losses.get(column, math.inf):
                losses[column], reached_from[column] = loss, row
                heapq.heappush(heap, (loss, column in row_of, column))
        loss, taken, column = heapq.heappop(heap)
        while column in settled:
            loss, taken, column = heapq.heappop(heap)
        if not taken:
            break
        settled[column], row = loss, row_of[column]
        base = loss + edges[row][column] - prices.get(column, 0.0)
    for passed, its_loss in settled.items():
        prices[passed] = prices.get(passed, 0.0) + loss - its_loss
    while True:
        row = row_of[column] = reached_from[column]
        column, column_of[row] = column_of.get(row, column), column
        if row == start:
            return
