"""`python -m annotations.worker LANE [--local]`: one lane's process, started by the app or by `corefdesk worker`."""

import logging
import os
import sys
from contextlib import suppress
from typing import cast

from filelock import Timeout

from annotations.jobs.lanes import Lane
from annotations.jobs.local_workers import lane_lock
from annotations.storage.workspace import Workspace

_LOCAL_IDLE_SECONDS = 120


def _work(workspace: Workspace, lane: Lane, local: bool) -> None:
    logging.getLogger("annotations.worker").info("The %s worker is process %d.", lane, os.getpid())
    from annotations.worker import loop  # Loading torch takes seconds, so the lock is taken first.

    if local:
        loop.leave_a_core()
    loop.work(workspace, lane, _LOCAL_IDLE_SECONDS if local else None)


def _main(lane: Lane, local: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("annotations").setLevel(logging.INFO)
    workspace = Workspace()
    if not local:
        _work(workspace, lane, local)
        return
    with suppress(Timeout), lane_lock(workspace, lane):
        _work(workspace, lane, local)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _main(cast(Lane, sys.argv[1]), "--local" in sys.argv)
