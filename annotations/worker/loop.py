"""One lane's worker: take a job, do it, say how it ended."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

import torch

from annotations.jobs.clearing import discard_leftovers
from annotations.jobs.lanes import QUESTIONS, Lane, receive
from annotations.jobs.workers import queues_for
from annotations.storage.artefacts import StoreError
from annotations.storage.workspace import StorageError, Workspace
from annotations.worker.claims import Claim, claim, recover
from annotations.worker.presence import present
from core.errors import CancelledError, CorefdeskError
from core.formats.io.decoding import storable
from core.models.devices import available_devices, release_memory, unusable_devices

_log = logging.getLogger(__name__)
_busy = threading.Event()
_LOOK_SECONDS = 0.25
_RETRY_SECONDS = 1
_GPU_IDLE_SECONDS = 60
_FULL_DISK = ("No space left on device", "Disk quota exceeded", "database or disk is full")

# Each takes the claim and the job's arguments, returns a sentence on what it did, and is safe to run again.
# Its module is loaded on first use, so that an import does not wait for the models' libraries.
_JOBS = {
    "import": "importing.import_upload",
    "demo": "demo.load_demo",
    "mine": "mining.mine_project",
    "knowledge_base": "mining.read_knowledge_base",
    "train": "pair_training.train_run",
    "train_chains": "chain_training.train_run",
    "add_model": "adding.add_shared",
    "predict": "inspecting.predict_document",
    "suggest": "suggesting.suggest_ahead",
    "score": "suggesting.score_documents",
    "adapt": "adapting.adapt",
    "copy_run": "adding.add_copy",
    "upload_run": "adding.add_upload",
    "baseline": "scoring.add_baseline",
    "score_run": "scoring.score_again",
    "resolve_file": "resolving.resolve_to_file",
    "what_if": "what_if.answer_question",
    "resolve": "resolving.resolve_texts",
    "opinions": "surveying.survey",
    "import_run": "other_systems.import_run",
}


def work(workspace: Workspace, lane: Lane, idle_seconds: float | None = None) -> None:
    """Runs for ever, or until there has been nothing to do for `idle_seconds`."""
    last_needed = time.monotonic()
    last_job: float | None = None
    with present(workspace, lane, available_devices(), _busy, unusable_devices()):
        while idle_seconds is None or time.monotonic() - last_needed <= idle_seconds:
            try:
                if do_next(workspace, lane):
                    last_needed = last_job = time.monotonic()
                    continue
                if last_job is not None and time.monotonic() - last_job > _GPU_IDLE_SECONDS:
                    last_job = None
                    _free_gpu()
                if recover(workspace, lane):
                    last_needed = time.monotonic()
            except (StorageError, StoreError) as error:
                _log.warning("%s Trying again.", error)
                time.sleep(_RETRY_SECONDS)
            time.sleep(_LOOK_SECONDS)


def do_next(workspace: Workspace, lane: Lane) -> bool:
    """Returns whether there was a message."""
    job_id = receive(workspace, queues_for(workspace, lane, available_devices()))
    if job_id is not None:
        _busy.set()
        try:
            _do(workspace, job_id, partial(_answer_question, workspace) if lane == "quick" else None)
        finally:
            _busy.clear()
        if lane == "training":
            _free_gpu()
    return job_id is not None


def leave_a_core() -> None:
    """Torch's threads slow down several times over when they share cores with a busy web process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    torch.set_num_threads(max(1, min(torch.get_num_threads(), cores - 1)))
    if hasattr(os, "nice"):
        os.nice(5)


def _free_gpu() -> None:
    """Leaves the card to others. On a CPU, models stay loaded for the next question."""
    if available_devices() != ["cpu"]:
        from annotations.worker.models import warm_model

        warm_model.cache_clear()
        release_memory()


def _answer_question(workspace: Workspace) -> None:
    if (job_id := receive(workspace, [QUESTIONS])) is not None:
        _do(workspace, job_id, None)


def _do(workspace: Workspace, job_id: int, meanwhile: Callable[[], None] | None) -> None:
    if (claimed := claim(workspace, job_id, meanwhile)) is None:
        return
    try:
        with claimed.beating():
            state, message, can_resume = _outcome(claimed)
    except (KeyboardInterrupt, SystemExit):
        claimed.give_back()
        raise
    claimed.end(state, storable(message), can_resume)
    with suppress(StoreError):  # `corefdesk clean` deletes them later.
        discard_leftovers(workspace, job_id)


def _outcome(claimed: Claim) -> tuple[str, str, bool]:
    """The job's next state, its message, and whether it can be resumed."""
    try:
        return "done", resolve_name(f"{__package__}.{_JOBS[claimed.kind]}")(claimed, **claimed.arguments), False
    except CancelledError:
        return "cancelled", "Cancelled.", False
    except Exception as error:
        # Only the words tell: safetensors and SQLite give no error number.
        if any(words in str(error) for words in _FULL_DISK):
            where = f"The disk of {socket.gethostname()} or of the database is full ({error})."
            return "failed", f"{where} Make room, for example with `corefdesk clean`, and resume the job.", True
        if isinstance(error, StorageError | StoreError):
            if claimed.is_last_attempt:
                return "failed", f"{error} Mend that, and resume the job.", True
            return "queued", f"{error} The job will carry on.", False
        return "failed", _explained(claimed, error), False


def _explained(claimed: Claim, error: Exception) -> str:
    if isinstance(error, CorefdeskError):
        return str(error)
    if isinstance(error, OSError):
        return f"A file could not be read or written: {error}"
    _log.exception("Job %s failed", claimed.id)
    return f"Corefdesk failed unexpectedly ({type(error).__name__}: {error}). The worker's log has more."
