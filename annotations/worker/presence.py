"""A worker's sign of life, by which the app lists it and other workers leave GPU jobs to it."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlmodel import and_, col, delete

from annotations.jobs.lanes import Lane
from annotations.jobs.workers import SILENCE_SECONDS
from annotations.storage.tables.jobs import WorkerRow
from annotations.storage.workspace import StorageError, Workspace

_BEAT_SECONDS = 3
_REMEMBERED_SECONDS = 7 * 24 * 3600


@contextmanager
def repeating(write: Callable[[], object], seconds: float) -> Iterator[None]:
    """In a thread, so that it goes on however long a step of the work takes. It outlasts a failing database."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            with suppress(StorageError):
                write()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def present(
    workspace: Workspace, lane: Lane, devices: list[str], busy: threading.Event, unusable: dict[str, str] | None = None
) -> Iterator[None]:
    worker: dict[str, Any] = {"host": socket.gethostname(), "lane": lane, "process": os.getpid(), "devices": devices}

    def report(age: float = 0) -> None:
        now, updated = time.time(), col(WorkerRow.updated)
        replaced = and_(WorkerRow.host == worker["host"], WorkerRow.lane == lane, updated < now - SILENCE_SECONDS)
        with suppress(StorageError), workspace.writing() as session:
            session.exec(delete(WorkerRow).where(replaced | (updated < now - _REMEMBERED_SECONDS)))
            session.merge(WorkerRow(**worker, unusable=unusable, is_busy=busy.is_set(), updated=now - age))

    report()
    try:
        with repeating(report, _BEAT_SECONDS):
            yield
    finally:
        report(age=SILENCE_SECONDS)  # The row stays, for the app to know this machine's devices by.
