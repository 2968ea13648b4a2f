"""All that training needs to carry on, in one safetensors file that is replaced whole."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from core.errors import CorefdeskError


@dataclass
class Position:
    """`step` counts the batches done in all epochs, and `loss` sums those of the current one."""

    step: int = 0
    loss: float = 0.0
    best_merit: float | None = None
    best_epoch: int | None = None
    history: list[dict[str, Any]] = field(default_factory=list)


def save_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    partial = path.with_suffix(".partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, partial, metadata)
        partial.replace(path)
    except SafetensorError as error:
        raise CorefdeskError(f"Could not write {path} ({error}). Free some disk space and train again.") from error
    finally:
        partial.unlink(missing_ok=True)


def save_checkpoint(
    path: Path, position: Position, weights: list[Tensor], best: list[Tensor], optimiser: torch.optim.Optimizer
) -> None:
    tensors = {f"weights.{number}": weight for number, weight in enumerate(weights)}
    tensors |= {f"best.{number}": weight for number, weight in enumerate(best)}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{number}.{name}": value for name, value in state.items()}
    save_tensors(path, tensors, {"position": json.dumps(asdict(position))})


def load_checkpoint(
    path: Path, weights: list[Tensor], optimiser: torch.optim.Optimizer
) -> tuple[Position, list[Tensor]]:
    """Restores the weights and the optimiser in place. Returns the position and the best weights so far."""
    best: dict[int, Tensor] = {}
    states: dict[int, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file, torch.no_grad():
        position = Position(**json.loads(file.metadata()["position"]))
        for key in file.offset_keys():
            kind, number, *name = key.split(".")
            if kind == "weights":
                weights[int(number)].copy_(file.get_tensor(key))
            elif kind == "best":
                best[int(number)] = file.get_tensor(key).clone()
            else:
                states.setdefault(int(number), {})[name[0]] = file.get_tensor(key).clone()
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
    return position, [best[number] for number in range(len(best))]
