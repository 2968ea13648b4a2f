"""Where a model runs, and what to do when its memory runs out."""

from collections.abc import Callable

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from accelerate.utils.memory import clear_device_cache, should_reduce_batch_size

from core.errors import CorefdeskError, SetupError


class OutOfMemoryError(CorefdeskError):
    """Not even one text fits on the device."""


def available_devices() -> list[str]:
    """Best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [device for device, is_present in present.items() if is_present]


def choose_device(wanted: str) -> str:
    devices = available_devices()
    if wanted != "auto" and wanted not in devices:
        raise SetupError(f"This machine has no {wanted} device that torch can use. Choose from: {', '.join(devices)}.")
    return devices[0] if wanted == "auto" else wanted


def precision(device: str) -> str:
    """Mixed precision on CUDA only: most CPUs are slower with it."""
    if device != "cuda":
        return "no"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


def autocast(device: str) -> torch.autocast:
    half = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(precision(device))
    return torch.autocast(device, half, enabled=half is not None)


def start_accelerator(device: str) -> Accelerator:
    # accelerate fixes its device once per process, but a worker serves runs on different devices.
    AcceleratorState._reset_state(reset_partial_state=True)
    return Accelerator(cpu=device == "cpu", mixed_precision=precision(device))


def within_memory(work: Callable[[int], object], size: int) -> int:
    """Call `work(size)`, halving the size until it fits. Returns the size that did."""
    while True:
        try:
            work(size)
        except (RuntimeError, MemoryError) as error:
            if not isinstance(error, torch.OutOfMemoryError | MemoryError) and not should_reduce_batch_size(error):
                raise
        else:
            return size
        # Outside the handler, whose traceback holds on to the tensors.
        clear_device_cache(garbage_collection=True)
        if size == 1:
            raise OutOfMemoryError(
                "The device ran out of memory even with one text at a time. Choose a smaller encoder, a shorter "
                "max_length, fewer tuned_layers or another device."
            )
        size //= 2
