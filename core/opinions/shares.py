"""The share of reviews that praise or blame something, with its interval."""

import math
from typing import NamedTuple

_Z = 1.96


class Share(NamedTuple):
    reviews: int
    n: int

    @property
    def value(self) -> float:
        return self.reviews / self.n if self.n else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sound for the few reviews of one product or month."""
        centre = self.reviews + _Z**2 / 2
        spread = _Z * math.sqrt(self.reviews * (1 - self.value) + _Z**2 / 4)
        return max((centre - spread) / (self.n + _Z**2), 0.0), min((centre + spread) / (self.n + _Z**2), 1.0)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{percent(self.value)} ({low * 100:.0f}–{high:.0%})"


class Verdict(NamedTuple):
    """Of `n` distinct reviews, those with any opinion on something, and those that praise and blame it. One review
    can do both."""

    n: int
    mentioning: int = 0
    praising: int = 0
    blaming: int = 0

    @property
    def praise(self) -> Share:
        return Share(self.praising, self.n)

    @property
    def blame(self) -> Share:
        return Share(self.blaming, self.n)


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
