"""Long work's progress as lines on standard error, few enough to read in a log."""

import time

from core.models.progress import Progress
from corefdesk._cli.console import say

_SECONDS_BETWEEN_LINES = 15


class ProgressLines:
    def __init__(self) -> None:
        self._phases: set[str] = set()
        self._said_at = time.monotonic()

    def __call__(self, now: Progress) -> None:
        is_due = time.monotonic() - self._said_at > _SECONDS_BETWEEN_LINES
        if now.phase in self._phases and now.dev_f1 is None and not is_due:
            return
        self._phases.add(now.phase)
        self._said_at = time.monotonic()
        facts = [
            f"{now.step:,} of {now.total:,}" if now.total else f"{now.step:,}" if now.step else "",
            "" if now.epoch is None else f"epoch {now.epoch}",
            "" if now.loss is None else f"loss {now.loss:.3f}",
            "" if now.dev_f1 is None else f"dev F1 {now.dev_f1:.3f}",
        ]
        say(": ".join(filter(None, (now.phase, ", ".join(filter(None, facts))))))
