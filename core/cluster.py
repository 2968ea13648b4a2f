"""Spreading work over a Dask cluster, whose machines need share no disk with this one."""

import io
import secrets
import shutil
import threading
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from core import VERSION
from core.errors import CorefdeskError, SetupError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 64
# Enough to keep each worker busy, and few enough that memory stays level.
_CHUNKS_PER_WORKER = 3
_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 60
# Neither the parser nor a model may be used by two of a worker's threads at once.
_working = threading.Lock()


def spread(
    work: Callable[..., Iterable[Result]], items: Iterable[Item], address: str | None, folder: Path | None = None
) -> Iterator[Result]:
    """`work(items)`, or with an address the results of `work` on each chunk of them, in order.

    A `folder` is copied to every worker, and `work` gets the copy as its second argument. The chunks of a worker
    that dies are done again by another.
    """
    if address is None:
        yield from work(items, folder) if folder else work(items)
        return
    remaining, pending = iter(items), deque[Any]()
    with _connected(address) as client, _shipped(client, folder) as shipment:
        while chunk := tuple(islice(remaining, _CHUNK)):
            pending.append(client.submit(_Chunk(work, chunk, shipment), key=f"corefdesk-{secrets.token_hex(8)}"))
            while len(pending) >= _CHUNKS_PER_WORKER * max(1, len(client.nthreads())):
                yield from _result(client, pending.popleft())
        while pending:
            yield from _result(client, pending.popleft())


def count_workers(address: str) -> int:
    with _connected(address) as client:
        return len(client.nthreads())


class _Chunk:
    """One object, because Dask would look through plain arguments and rebuild their tuples and dataclasses."""

    def __init__(self, work: Callable[..., Iterable[Any]], items: tuple[Any, ...], shipment: str | None) -> None:
        self.work, self.items, self.shipment, self.release = work, items, shipment, VERSION

    def __call__(self) -> list[Any]:
        from distributed import get_worker

        if self.release != VERSION:
            raise SetupError(f"A Dask worker has Corefdesk {VERSION}. Install {self.release} on all of them.")
        folders = [Path(get_worker().local_directory) / self.shipment] if self.shipment else []
        with _working:
            return list(self.work(self.items, *folders))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise SetupError("A cluster needs Dask. Run `pip install 'dask[distributed]'` on every machine.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, and give the address "
            "that it prints, such as tcp://10.0.0.5:8786."
        ) from None
    with client:
        yield client


@contextmanager
def _shipped(client: Any, folder: Path | None) -> Iterator[str | None]:
    """As a plugin, which the scheduler also hands to workers that join or restart later."""
    if folder is None:
        yield None
        return
    from distributed import WorkerPlugin

    name, packed = f"corefdesk-{secrets.token_hex(8)}", io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))

    class Shipment(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            zipfile.ZipFile(packed).extractall(Path(worker.local_directory) / name)

        def teardown(self, worker: Any) -> None:
            shutil.rmtree(Path(worker.local_directory) / name, ignore_errors=True)

    client.register_plugin(Shipment(), name=name)
    try:
        yield name
    finally:
        with suppress(Exception):  # Whatever went wrong before matters more.
            client.unregister_worker_plugin(name)


def _result(client: Any, future: Any) -> list[Any]:
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    had_workers = time.monotonic()
    while time.monotonic() - had_workers < _WORKERLESS_SECONDS:
        try:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if client.nthreads():
                had_workers = time.monotonic()
        except KilledWorker:
            raise CorefdeskError("The same documents keep killing Dask workers. Give them more memory.") from None
        except FutureCancelledError:
            raise CorefdeskError("The Dask scheduler has gone away. Start it, and try again.") from None
    raise SetupError(f"The Dask cluster has no workers. Start some with `dask worker {client.scheduler.address}`.")
