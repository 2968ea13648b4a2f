"""How often a 95% interval holds the truth, by simulation: `python -m benchmarks.coverage`.

A simulated document has a random number of cases and its own chance of getting each right, drawn around the true share.
"""

from itertools import product

import numpy as np

from core.evaluation.resampling import Floats, Interval, interval, ratio, resample, share_interval

SHARES = (0.33, 0.7, 0.92)
CASES = (1.3, 8.0)
CORRELATIONS = (0.05, 0.3)


def draw_documents(
    random: np.random.Generator, documents: int, share: float, cases: float, correlation: float
) -> tuple[Floats, Floats]:
    """Gives each document's right cases and all its cases. `correlation` is between two cases of one document."""
    wholes, weight = random.geometric(1 / cases, documents), 1 / correlation - 1
    return random.binomial(wholes, random.beta(share * weight, (1 - share) * weight, documents)) * 1.0, wholes * 1.0


def share_trial(random: np.random.Generator, documents: int, share: float, *shape: float) -> tuple[Interval, float]:
    return share_interval(*draw_documents(random, documents, share, *shape)), share


def gap_trial(random: np.random.Generator, documents: int, share: float, *shape: float) -> tuple[Interval, float]:
    """A second system mends three in ten of the first one's errors, and breaks one in ten of its right cases."""
    right, wholes = draw_documents(random, documents, share, *shape)
    gains = random.binomial((wholes - right).astype(int), 0.3) - random.binomial(right.astype(int), 0.1)
    gaps = ratio(*resample(np.stack([gains, wholes], axis=1)).T)
    return interval(gaps, np.count_nonzero(gains)), 0.3 * (1 - share) - 0.1 * share


def coverage(trials: list[tuple[Interval, float]]) -> float:
    """Counts only the trials that gave an interval, and is undefined if under a quarter did."""
    held = [low <= truth <= high for (_, low, high), truth in trials if low is not None and high is not None]
    return float(np.mean(held)) if 4 * len(held) >= len(trials) else float("nan")


def main(trials: int = 400) -> None:
    random = np.random.default_rng(0)
    print("Documents   Share: mean, worst   Paired difference: mean, worst (of settings that often give an interval)")
    for documents in (2, 3, 5, 10, 20, 40, 80):
        cells = []
        for trial in (share_trial, gap_trial):
            settings = product(SHARES, CASES, CORRELATIONS)
            held = [coverage([trial(random, documents, *setting) for _ in range(trials)]) for setting in settings]
            defined = [share for share in held if not np.isnan(share)] or [np.nan]
            cells += [np.mean(defined), np.min(defined)]
        print(f"{documents:>9}", *(f"{cell:>11.1%}" for cell in cells))


if __name__ == "__main__":
    main()
