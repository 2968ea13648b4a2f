"""The two queues. huey carries a job's id to a worker; the job's row says what to do and how far it has got."""

from functools import cache
from typing import Literal, get_args

from huey import Huey, PostgresHuey, SqliteHuey

from annotations.storage.workspace import Workspace

Lane = Literal["quick", "training"]
LANES: tuple[Lane, ...] = get_args(Lane)


def lane_of(kind: str) -> Lane:
    """Training has a lane of its own, so that nothing else waits behind it."""
    return "training" if kind == "train" else "quick"


def send(workspace: Workspace, lane: Lane, job_id: int) -> None:
    _huey(workspace, lane).storage.enqueue(str(job_id).encode())


def receive(workspace: Workspace, lane: Lane) -> int | None:
    """The next id, or None at once. An id may arrive twice; only one worker can claim it."""
    message = _huey(workspace, lane).storage.dequeue()
    return None if message is None else int(message)


@cache
def _huey(workspace: Workspace, lane: Lane) -> Huey:
    if workspace.is_sqlite:
        return SqliteHuey(lane, filename=str(workspace.home / "queue.db"), strict_fifo=True, timeout=60)
    address = workspace.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
    return PostgresHuey(lane, dsn=address, blocking=False)
