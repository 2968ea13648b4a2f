"""One lane's worker: take a job, do it, say how it ended."""

import logging
import os
import socket
import time
from collections.abc import Callable

import torch

from annotations.jobs.lanes import Lane, receive
from annotations.storage.tables import WorkerRow
from annotations.storage.workspace import StorageError, Workspace
from annotations.worker import (
    demo,
    importing,
    mining,
    opinions,
    other_systems,
    predicting,
    resolving,
    training,
    what_if,
)
from annotations.worker.claims import Claim, claim, recover
from core.errors import CancelledError, CorefdeskError
from core.formats.decoding import storable
from core.models.devices import available_devices

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 0.25

# Each takes the claim and the job's arguments, returns a sentence on what it did, and is safe to run again.
_JOBS: dict[str, Callable[..., str]] = {
    "import": importing.import_upload,
    "demo": demo.load_demo,
    "mine": mining.mine_project,
    "knowledge_base": mining.read_knowledge_base,
    "train": training.train_run,
    "predict": predicting.predict_document,
    "suggest": predicting.suggest,
    "what_if": what_if.answer_question,
    "resolve": resolving.resolve_texts,
    "opinions": opinions.survey,
    "import_run": other_systems.import_run,
}


def work(workspace: Workspace, lane: Lane, idle_seconds: float | None = None) -> None:
    """Runs for ever, or until there has been nothing to do for `idle_seconds`."""
    with workspace.writing() as session:
        session.merge(WorkerRow(host=socket.gethostname(), devices=available_devices(), updated=time.time()))
    last_needed = time.monotonic()
    while idle_seconds is None or time.monotonic() - last_needed <= idle_seconds:
        try:
            if do_next(workspace, lane):
                last_needed = time.monotonic()
                continue
            if recover(workspace, lane):
                last_needed = time.monotonic()
        except StorageError as error:
            _log.warning("%s Trying again.", error)
        time.sleep(_LOOK_SECONDS)


def do_next(workspace: Workspace, lane: Lane) -> bool:
    """Returns whether there was a message."""
    job_id = receive(workspace, lane)
    if job_id is not None and (claimed := claim(workspace, job_id)):
        with claimed.beating():
            state, message = _outcome(claimed)
        claimed.end(state, storable(message))
    return job_id is not None


def leave_a_core() -> None:
    """Torch's threads slow down several times over when they share cores with a busy web process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    torch.set_num_threads(max(1, min(torch.get_num_threads(), cores - 1)))
    if hasattr(os, "nice"):
        os.nice(5)


def _outcome(claimed: Claim) -> tuple[str, str]:
    try:
        return "done", _JOBS[claimed.kind](claimed, **claimed.arguments)
    except CancelledError:
        return "cancelled", "Cancelled."
    except CorefdeskError as error:
        return "failed", str(error)
    except OSError as error:
        return "failed", f"A file could not be read or written: {error}"
    except Exception as error:
        _log.exception("Job %s failed", claimed.id)
        return "failed", f"Corefdesk failed unexpectedly ({type(error).__name__}: {error}). The worker's log has more."
