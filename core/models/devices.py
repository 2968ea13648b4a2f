"""Where a model runs, and what to do when its memory runs out."""

import gc
import shutil
from collections.abc import Callable
from functools import cache

import torch

from core.errors import CorefdeskError, SetupError

_GPUS = ("cuda", "mps")


class OutOfMemoryError(CorefdeskError):
    """Not even one text fits on the device."""


def available_devices() -> list[str]:
    """Those on which a kernel runs, best first."""
    return [*(device for device in _GPUS if _is_present(device) and _failure(device) is None), "cpu"]


def unusable_devices() -> dict[str, str]:
    """For each GPU that this machine has and torch cannot use, the cause and the remedy."""
    problems = {device: problem for device in _GPUS if _is_present(device) and (problem := _failure(device))}
    if not _is_present("cuda") and shutil.which("nvidia-smi"):
        problems["cuda"] = (
            f"torch finds no NVIDIA GPU whose driver is recent enough for CUDA {torch.version.cuda}. Update the "
            "driver, or install a build of torch for an earlier CUDA from pytorch.org."
            if torch.version.cuda
            else f"torch {torch.__version__} is a build without CUDA. Install one with CUDA from pytorch.org."
        )
    return problems


def choose_device(wanted: str) -> str:
    if wanted == "cpu":
        return wanted
    devices = available_devices()
    if wanted != "auto" and wanted not in devices:
        sentences = [f"This machine has no {wanted} device that torch can use.", unusable_devices().get(wanted)]
        raise SetupError(f"{' '.join(filter(None, sentences))} Choose from: {', '.join(devices)}.")
    return devices[0] if wanted == "auto" else wanted


def half_precision(device: str) -> torch.dtype | None:
    """Mixed precision on CUDA only: most CPUs are slower with it."""
    if device != "cuda":
        return None
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def autocast(device: str) -> torch.autocast:
    half = half_precision(device)
    return torch.autocast(device, half, enabled=half is not None)


def release_memory() -> None:
    """Gives a GPU's memory back, as far as no tensor holds it."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()


def within_memory(work: Callable[[int], object], size: int) -> int:
    """Calls `work(size)`, halving the size until it fits, and returns the size that did. Size 1 gets a second try."""
    is_last_try = False
    while True:
        try:
            work(size)
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
        else:
            return size
        release_memory()  # Outside the handler, whose traceback holds on to the tensors.
        if is_last_try:
            raise OutOfMemoryError(
                "The device ran out of memory even with one text at a time. Choose a smaller encoder, a shorter "
                "max_length, fewer tuned_layers or another device."
            )
        size, is_last_try = max(1, size // 2), size == 1


def _is_out_of_memory(error: Exception) -> bool:
    from accelerate.utils.memory import should_reduce_batch_size

    return isinstance(error, torch.OutOfMemoryError | MemoryError) or should_reduce_batch_size(error)


def _is_present(device: str) -> bool:
    return torch.cuda.is_available() if device == "cuda" else torch.backends.mps.is_available()


@cache
def _failure(device: str) -> str | None:
    """A build of torch reports a GPU as available even when it has no kernels for it."""
    try:
        torch.ones(2, 2, device=device).square().sum().item()
    except (RuntimeError, AssertionError) as error:
        if isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error):
            return None  # It is only busy.
        return (
            f"torch {torch.__version__} cannot compute on this GPU ({str(error).partition(chr(10))[0]}). Install a "
            "build of torch that supports it from pytorch.org; older cards need a build for an earlier CUDA."
        )
    return None
