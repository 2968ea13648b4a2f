"""The workers that have reported to the workspace, and what follows from their devices."""

import socket
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlmodel import Session, col, select

from annotations.jobs.lanes import GPUS, QUESTIONS, Lane, device_of, lane_of, training_queue
from annotations.people.rights import Member
from annotations.storage.tables.jobs import JobRow, WorkerRow
from annotations.storage.workspace import Workspace

# A worker, or its job, that has not been heard of for this long is taken to be dead.
SILENCE_SECONDS = 15


@dataclass(frozen=True)
class Worker:
    """One lane's process. `seen` is when it last reported, and `unusable` says why a GPU of its cannot be used."""

    host: str
    lane: str
    devices: list[str]
    state: Literal["idle", "busy", "stopped"]
    seen: float
    unusable: dict[str, str]

    @property
    def is_live(self) -> bool:
        return self.state != "stopped"


def list_workers(member: Member) -> list[Worker]:
    with member.reading("adjudicator") as session:
        return read_workers(session)


def read_workers(session: Session) -> list[Worker]:
    rows = session.exec(select(WorkerRow).order_by(col(WorkerRow.host), col(WorkerRow.lane), col(WorkerRow.process)))
    return [Worker(row.host, row.lane, row.devices, _state(row), row.updated, row.unusable or {}) for row in rows]


def is_silent(updated: float) -> bool:
    return updated < time.time() - SILENCE_SECONDS


def live_gpus(workers: Sequence[Worker]) -> set[str]:
    """The kinds of GPU that a training job can get now."""
    training = (worker for worker in workers if worker.lane == "training" and worker.is_live)
    return {device for worker in training for device in worker.devices if device in GPUS}


def training_gpus(member: Member) -> set[str]:
    """As `live_gpus`, with those of this machine if the app starts its own workers."""
    workers, is_local = list_workers(member), member.workspace.settings.local_worker
    startable = (worker for worker in workers if is_local and worker.host == socket.gethostname())
    return live_gpus(workers) | {device for worker in startable for device in worker.devices if device in GPUS}


def gpu_problems(member: Member) -> list[str]:
    """Says of each machine's GPU that cannot be used why, as that machine's latest worker found."""
    latest = {worker.host: worker for worker in sorted(list_workers(member), key=lambda worker: worker.seen)}
    return [f"The GPU of {host} cannot be used: {why}" for host, one in latest.items() for why in one.unusable.values()]


def queues_for(workspace: Workspace, lane: Lane, devices: Collection[str]) -> list[str]:
    """Those that a worker takes from, in order. One without a GPU leaves "auto" to a live worker that has one."""
    if lane == "quick":
        return [QUESTIONS, "quick"]
    gpus = [device for device in GPUS if device in devices]
    with workspace.reading() as session:
        takes_auto = bool(gpus) or not live_gpus(read_workers(session))
    return [training_queue(device) for device in (*gpus, *["auto"] * takes_auto, "cpu")]


def why_waiting(workspace: Workspace, workers: Sequence[Worker], job: JobRow) -> str:
    lane, is_local = lane_of(job.kind), workspace.settings.local_worker
    device = device_of(job.arguments) if lane == "training" else "cpu"
    # The app starts its own workers only when there is work, so a stopped one is as good as a live one.
    startable = (worker.devices for worker in workers if is_local and worker.host == socket.gethostname())
    if device in GPUS and device not in live_gpus(workers).union(*startable):
        return (
            f"No running worker has {device.upper()}. Run `corefdesk worker` on a machine that has it, or cancel and "
            "choose another device."
        )
    if not is_local and not any(worker.lane == lane and worker.is_live for worker in workers):
        return "No worker is running. Start one with `corefdesk worker`."
    return "Waiting for a worker with a GPU." if device != "cpu" and live_gpus(workers) else "Waiting for the worker."


def _state(row: WorkerRow) -> Literal["idle", "busy", "stopped"]:
    return "stopped" if is_silent(row.updated) else "busy" if row.is_busy else "idle"
