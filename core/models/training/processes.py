"""Training in several processes, as `accelerate launch` and `torchrun` start them.

All run the same code and share each batch. Only the first touches the run's folder, so machines need share no disk.
With one process, everything here does the plain thing, and torch is not imported.
"""

import atexit
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from core.errors import CorefdeskError

if TYPE_CHECKING:
    from torch import Tensor

Result = TypeVar("Result")

# The others wait while the first scores dev and test. A process that dies is noticed at once all the same.
_PATIENCE = timedelta(days=1)
_BLOCK_BYTES = 2**26
_is_alone = ContextVar("is_alone", default=False)


def process_count() -> int:
    # Clusters set WORLD_SIZE for any program; only a launcher also sets LOCAL_RANK.
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ and not _is_alone.get() else 1


def process_number() -> int:
    """From 0."""
    return int(os.environ["RANK"]) if process_count() > 1 else 0


def on_main(work: Callable[[], Result]) -> Result:
    """Calls `work` in the first process only. Every process must get here, and gets its result or expected error."""
    if process_count() == 1:
        return work()
    outcome: list[Any] = [None, None]
    with _together() as distributed:
        is_main = distributed.get_rank() == 0
    if is_main:
        token = _is_alone.set(True)
        try:
            outcome[0] = work()
        except (CorefdeskError, OSError) as error:
            outcome[1] = error
        finally:
            _is_alone.reset(token)
    with _together() as distributed:
        distributed.broadcast_object_list(outcome)
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]


@contextmanager
def main_file(path: Path) -> Iterator[Path]:
    """The first process's file, or in the others a passing copy of it."""
    if process_count() == 1:
        yield path
        return

    def read_block(start: int) -> bytes:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(_BLOCK_BYTES)

    with TemporaryDirectory() as folder:
        copy = Path(folder) / path.name
        with copy.open("wb") as file:
            for start in range(0, on_main(lambda: path.stat().st_size), _BLOCK_BYTES):
                block = on_main(partial(read_block, start))
                if process_number():
                    file.write(block)
        yield copy if process_number() else path


def copy_main_weights(weights: Sequence["Tensor"]) -> None:
    if process_count() > 1:
        with _together() as distributed:
            for weight in weights:
                distributed.broadcast(weight.detach(), 0)


def add_gradients(weights: Sequence["Tensor"], loss: float) -> float:
    """Gives each process the sum of all the processes' gradients, and returns the sum of their losses.

    DistributedDataParallel cannot do this: the weights that learn change from stage to stage and from batch to
    batch, and a process that runs out of memory starts its backward pass again.
    """
    if process_count() == 1:
        return loss
    import torch

    totals = torch.tensor([loss, *(weight.grad is not None for weight in weights)], dtype=torch.float64)
    with _together() as distributed:
        distributed.all_reduce(totals)
        # A weight that no process used keeps no gradient, so that the optimiser skips it as it would in one process.
        used = [weight for weight, users in zip(weights, totals[1:].tolist(), strict=True) if users]
        if used:
            flat = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in used])
            distributed.all_reduce(flat)
            for weight, gradient in zip(used, flat.split([weight.numel() for weight in used]), strict=True):
                weight.grad = gradient.view_as(weight)
    return totals[0].item()


@contextmanager
def _together() -> Iterator[Any]:
    try:
        yield _join()
    except RuntimeError as error:
        raise CorefdeskError(
            f"Lost touch with another training process ({str(error).splitlines()[0][:200]}). See its output, then "
            "launch the same command again to resume."
        ) from error


@cache
def _join() -> Any:
    import torch
    from torch import distributed

    if has_cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    if not distributed.is_initialized():
        distributed.init_process_group("cpu:gloo,cuda:nccl" if has_cuda else "gloo", timeout=_PATIENCE)
        atexit.register(distributed.destroy_process_group)
    return distributed
