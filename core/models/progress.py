"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`step` counts up to `total` within a phase; a total of 0 is unknown. `dev_f1` comes once, as an epoch ends."""

    phase: str
    step: int = 0
    total: int = 0
    epoch: int | None = None
    loss: float | None = None
    dev_f1: float | None = None


# May raise CancelledError.
OnProgress = Callable[[Progress], None]
