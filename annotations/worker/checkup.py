"""Trying each part that the app needs, on this machine, and saying how to mend it."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from sqlmodel import col, func, select

from annotations.jobs.lanes import LANES
from annotations.jobs.workers import read_workers
from annotations.storage.artefacts import Artefacts
from annotations.storage.tables.projects import ProjectRow
from annotations.storage.workspace import StorageError, Workspace
from core.cluster import count_workers
from core.documents import Document
from core.errors import CorefdeskError, SetupError
from core.settings import Settings, read_settings

State = Literal["ok", "warning", "failed"]
_Verdict = tuple[State, str]

# A checkpoint of the default encoder takes about this much, and so does the copy that replaces it.
_LITTLE_ROOM_BYTES = 2**31


class Finding(NamedTuple):
    part: str
    state: State
    message: str


def check_everything(encoder: str | None) -> Iterator[Finding]:
    """One failure does not hide the next."""
    settings = read_settings()
    checks: dict[str, Callable[[], _Verdict]] = {
        "database": lambda: _database(settings),
        "artefacts": lambda: _artefacts(settings),
        "worker": lambda: _workers(settings),
        "parser": _parser,
        "encoder": lambda: _encoder(encoder),
        "builtin": _builtin,
        "device": _device,
    }
    if address := settings.cluster:
        checks["cluster"] = lambda: _cluster(address)
    for part, check in checks.items():
        try:
            yield Finding(part, *check())
        except CorefdeskError as error:
            yield Finding(part, "failed", str(error))
        except OSError as error:
            yield Finding(part, "failed", f"{error}. Make room, or let this user read and write there.")
        except ImportError as error:
            yield Finding(part, "failed", f"A library is missing or broken ({error}). Install Corefdesk again.")


@cache
def _workspace(settings: Settings) -> Workspace:
    """Without the artefact store, which has a check of its own."""
    return Workspace(settings.model_copy(update={"artefacts_url": None}))


def _database(settings: Settings) -> _Verdict:
    try:
        with _workspace(settings).writing() as session:
            projects = session.exec(select(func.count(col(ProjectRow.id)))).one()
    except StorageError as error:
        where = "DATABASE_URL, and that the server runs" if settings.database_url else f"the room in {settings.home}"
        raise SetupError(f"{error} Check {where}.") from None
    workspace = _workspace(settings)
    place = workspace.engine.url.database if workspace.is_sqlite else workspace.engine.url.host or "a socket"
    return "ok", f"{'SQLite' if workspace.is_sqlite else 'PostgreSQL'} at {place}. Projects: {projects:,}."


def _artefacts(settings: Settings) -> _Verdict:
    artefacts, key = Artefacts.of(settings), f"doctor-{secrets.token_hex(8)}"
    (artefacts.draft(key) / "probe").write_text(key)
    room = shutil.disk_usage(artefacts.draft(key)).free
    try:
        artefacts.publish(key)
        read = [file.read().decode() for _, file in artefacts.files(key)]
    finally:
        artefacts.delete(key)
    if read != [key]:
        raise SetupError(f"{artefacts.place} did not give back what was written. Check COREFDESK_ARTEFACTS_URL.")
    said = f"Wrote to {artefacts.place} and read it back. This machine has {room / 2**30:,.1f} GB free."
    if room < _LITTLE_ROOM_BYTES:
        return "warning", f"{said} Training needs more: make room, or run `corefdesk clean`."
    return "ok", said


def _workers(settings: Settings) -> _Verdict:
    try:
        with _workspace(settings).reading() as session:
            live = [worker for worker in read_workers(session) if worker.is_live]
    except CorefdeskError:
        raise SetupError("Workers report to the database. Mend that first.") from None
    running = "; ".join(f"{worker.lane} on {worker.host} with {', '.join(worker.devices)}" for worker in live)
    said = f"Running: {running or 'none'}."
    if settings.local_worker:
        return "ok", f"{said} The app starts its own when there is work."
    if missing := [lane for lane in LANES if all(worker.lane != lane for worker in live)]:
        lane = f" --lane {missing[0]}" if len(missing) == 1 else ""
        raise SetupError(f"{said} Run `corefdesk worker{lane}`, or unset COREFDESK_LOCAL_WORKER.")
    return "ok", said


def _parser() -> _Verdict:
    from core.text.parsing import load_pipeline, parse_document

    parse_document(Document("probe", "The kettle leaks."))
    about = load_pipeline().meta
    return "ok", f"spaCy's {about['lang']}_{about['name']} {about['version']} parsed a sentence."


def _encoder(name: str | None) -> _Verdict:
    from core.models.encoders.transformer import check_encoder
    from core.models.pairs.config import PairConfig

    check_encoder(name := name or PairConfig().encoder)
    return "ok", f"The configuration of {name} loads. Its weights are read when a run first needs them."


def _builtin() -> _Verdict:
    from core.models import builtin
    from core.models.loading import load_named
    from core.models.names import BUILTIN
    from core.models.predicting import predict_documents

    builtin.fetch_encoder(lambda _: None)
    ((document, _),) = predict_documents(load_named(BUILTIN), [Document("probe", "I bought a kettle. It leaks.")])
    if not document.chains:
        raise SetupError("The built-in model found no chain in a text that has one. Install Corefdesk again.")
    return "ok", "The built-in model has its encoder, and resolved a text."


def _device() -> _Verdict:
    import torch

    from core.models.devices import available_devices, unusable_devices

    devices = available_devices()
    if problems := unusable_devices():
        return "warning", f"{' '.join(problems.values())} Until then, models run on: {', '.join(devices)}."
    gpus = [torch.cuda.get_device_name(number) for number in range(torch.cuda.device_count())]
    return "ok", f"torch {torch.__version__} can use {', '.join([*gpus, *devices[bool(gpus) :]])}."


def check_training(device: str, encoder: str | None) -> Iterator[Finding]:
    """Trains each model for a few steps, on the device and on the CPU."""
    from core.models.config import ROBERTA
    from core.models.device_trial import STEPS, try_training
    from core.models.devices import choose_device

    try:
        device = choose_device(device)
        for name, trial, on_cpu in try_training(device, encoder or ROBERTA):
            said = f"{STEPS} steps on {device}: loss {trial.loss:.4f}, {trial.steps_per_second:.1f} steps a second, "
            said += f"{trial.peak_bytes / 2**20:,.0f} MB at the peak."
            if device != "cpu":
                said += f" On the CPU: loss {on_cpu.loss:.4f}, {on_cpu.steps_per_second:.1f} steps a second."
            if trial.agrees_with(on_cpu):
                yield Finding(name, "ok", said)
            else:
                yield Finding(name, "failed", f"{said} The losses differ. Update the driver and torch, or use the CPU.")
    except (CorefdeskError, RuntimeError) as error:
        yield Finding("training", "failed", str(error))


def _cluster(address: str) -> _Verdict:
    if not (count := count_workers(address)):
        raise SetupError(f"The Dask cluster has no workers. Start some with `dask worker {address}`.")
    return "ok", f"Dask workers at {address}: {count:,}."
