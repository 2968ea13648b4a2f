"""Which worker gets which job. huey carries a job's id; the job's row says what to do and how far it has got."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_args

from huey import Huey, PostgresHuey, SqliteHuey

from annotations.storage.workspace import StorageError, Workspace

Lane = Literal["quick", "training"]
LANES: tuple[Lane, ...] = get_args(Lane)
GPUS = ("cuda", "mps")
# The queue of the quick lane's jobs that someone is waiting for. They are done between the steps of longer ones.
QUESTIONS = "questions"

_TRAINING_KINDS = ("train", "train_chains", "adapt")
_QUESTION_KINDS = ("what_if", "predict", "resolve", "suggest")

Result = TypeVar("Result")


def lane_of(kind: str) -> Lane:
    """Training has a lane of its own, so that nothing else waits behind it."""
    return "training" if kind in _TRAINING_KINDS else "quick"


def device_of(arguments: Mapping[str, Any]) -> str:
    """The one that a training job asks for."""
    return arguments.get("config", {}).get("device", "auto")


def queue_of(kind: str, arguments: Mapping[str, Any]) -> str:
    if lane_of(kind) == "training":
        return training_queue(device_of(arguments))
    return QUESTIONS if kind in _QUESTION_KINDS else "quick"


def training_queue(device: str) -> str:
    return f"training.{device}"


def send(workspace: Workspace, queue: str, job_id: int) -> None:
    _use(workspace, queue, lambda storage: storage.enqueue(str(job_id).encode()))


def receive(workspace: Workspace, queues: Iterable[str]) -> int | None:
    """The next id of the first queue that has one, or None. An id may arrive twice; only one worker can claim it."""
    messages = (_use(workspace, queue, lambda storage: storage.dequeue()) for queue in queues)
    return next((int(message) for message in messages if message is not None), None)


def is_empty(workspace: Workspace, queue: str) -> bool:
    return _use(workspace, queue, lambda storage: storage.queue_size() == 0)


def _use(workspace: Workspace, queue: str, action: Callable[[Any], Result]) -> Result:
    failure = workspace.engine.dialect.loaded_dbapi.Error
    try:
        try:
            return action(_huey(workspace, queue).storage)
        except failure:  # huey learns only by failing that the database has restarted.
            return action(_huey(workspace, queue).storage)
    except failure as error:
        raise StorageError(f"The database failed: {str(error).splitlines()[0]}.") from error


@cache
def _huey(workspace: Workspace, queue: str) -> Huey:
    if workspace.is_sqlite:
        return SqliteHuey(queue, filename=str(workspace.home / "queue.db"), strict_fifo=True, timeout=60)
    from psycopg.conninfo import make_conninfo

    # SQLAlchemy's own reading of the address. Written out as a URL again, a space would become a plus sign.
    _, arguments = workspace.engine.dialect.create_connect_args(workspace.engine.url)
    address = make_conninfo(**{name: value for name, value in arguments.items() if name != "context"})
    return PostgresHuey(queue, dsn=address, blocking=False)
