"""`python -m annotations.worker LANE [--local | --attached]`: one lane's process.

The app starts a local one, which outlives it. `corefdesk worker` starts an attached one, which does not.
"""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import cast

from filelock import Timeout

from annotations.jobs.lanes import Lane
from annotations.jobs.local_workers import lane_lock
from annotations.storage.workspace import Workspace
from core.errors import CorefdeskError

_LOCAL_IDLE_SECONDS = 120
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def _work(workspace: Workspace, lane: Lane, local: bool) -> None:
    logging.getLogger(__package__).info("The %s worker is process %d.", lane, os.getpid())
    from annotations.worker import loop  # Loading torch takes seconds, so the lock is taken first.

    if local:
        loop.leave_a_core()
    loop.work(workspace, lane, _LOCAL_IDLE_SECONDS if local else None)


def _stop(*_: object) -> None:
    """A launcher and `corefdesk worker` may both pass the signal on, and the second must not cut the first short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def _stop_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however the parent dies."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)


def _main(lane: Lane, local: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(__package__.rpartition(".")[0]).setLevel(logging.INFO)
    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)
    if "--attached" in sys.argv:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    workspace = Workspace()
    if not local:
        _work(workspace, lane, local)
        return
    with suppress(Timeout), lane_lock(workspace, lane):
        _work(workspace, lane, local)


if __name__ == "__main__":
    try:
        _main(cast(Lane, sys.argv[1]), "--local" in sys.argv)
    except CorefdeskError as error:
        sys.exit(f"Error: {error}")
