"""The training loop, for any model that is new layers on top of a pretrained encoder.

The new layers first learn alone, and then together with the encoder. Each stage warms up and decays linearly.
Several processes share out each batch, and so take the steps that one would.
"""

import math
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from core.errors import CorefdeskError
from core.models.batching import shuffled_batches
from core.models.devices import autocast, half_precision, within_memory
from core.models.progress import OnProgress, Progress
from core.models.runs import holding_run, reading_run
from core.models.training.checkpoints import Position, load_checkpoint, save_checkpoint
from core.models.training.processes import (
    add_gradients,
    copy_main_weights,
    main_file,
    on_main,
    process_count,
    process_number,
)

_WARM_UP = 0.1
# The share of their learning rate that the new layers keep once they have learnt alone.
_SETTLED = 0.3
_GRADIENT_NORM = 1.0
# A few documents would otherwise give too few updates to learn from.
_LEAST_STEPS_PER_EPOCH = 16
_CHECKPOINT_SECONDS = 300


@dataclass(frozen=True)
class Schedule:
    frozen_epochs: int
    epochs: int
    learning_rate: float
    head_learning_rate: float
    weight_decay: float
    batch_size: int
    seed: int


class Validation(NamedTuple):
    """The epoch with the highest `merit` is kept; `f1` is what people watch."""

    merit: float
    f1: float


class Objective(nn.Module):
    """A model with its data. `lengths` has each training item's length."""

    lengths: Sequence[int]
    head_weights: list[nn.Parameter]
    encoder_weights: list[nn.Parameter]

    def start_epoch(self, frozen: bool) -> None:
        """Called before each epoch, and when one is resumed."""
        raise NotImplementedError

    def forward(self, items: Sequence[int]) -> Tensor:
        """The sum of the items' losses, scaled so that an average item gives the loss that people expect to see."""
        raise NotImplementedError

    def validate(self) -> Validation | None:
        """None without dev data: the last epoch is then kept."""
        raise NotImplementedError


@contextmanager
def training_run(folder: Path, **identity: Any) -> Iterator[dict[str, Any]]:
    """As `holding_run`. The first process holds the folder, and whatever else touches it belongs in `on_main`."""
    with ExitStack() as held:
        yield on_main(lambda: held.enter_context(holding_run(folder, identity)))


def fit(objective: Objective, schedule: Schedule, device: str, checkpoint: Path, on_progress: OnProgress) -> Position:
    """Trains from the checkpoint if there is one, and leaves the objective with the weights of its best epoch."""
    return _Loop(objective, schedule, device, checkpoint, on_progress).run()


class _Loop:
    def __init__(
        self, objective: Objective, schedule: Schedule, device: str, checkpoint: Path, on_progress: OnProgress
    ) -> None:
        self.objective, self.schedule, self.checkpoint, self.on_progress = objective, schedule, checkpoint, on_progress
        self.weights: list[Tensor] = [*objective.head_weights, *objective.encoder_weights]
        self.size = max(1, min(schedule.batch_size, len(objective.lengths) // _LEAST_STEPS_PER_EPOCH))
        self.at_once = self.size
        self.per_epoch = math.ceil(len(objective.lengths) / self.size)
        self.total = self.per_epoch * (schedule.frozen_epochs + schedule.epochs)
        groups = [{"params": objective.head_weights}, {"params": objective.encoder_weights}]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
        self._tune_encoder(True)
        self.device = device
        objective.to(device)
        self.scaler = torch.amp.GradScaler(device, enabled=half_precision(device) == torch.float16)
        self.scaler.scale(torch.zeros((), device=device))  # It starts on first use, and a process may get no share.
        copy_main_weights(self.weights)
        self.position, self.best = Position(), list[Tensor]()
        if on_main(checkpoint.exists):
            with main_file(checkpoint) as saved, reading_run(checkpoint.parent):
                self.position, self.best = load_checkpoint(saved, self.weights, self.optimiser)
        self.saved_at = time.monotonic()

    def run(self) -> Position:
        if self.size < process_count():
            idle = f"{process_count() - self.size} of {process_count()} processes are idle"
            self.on_progress(Progress(f"{idle}, because a batch holds only {self.size}. Raise batch_size"))
        for epoch in range(self.position.step // self.per_epoch, self.total // self.per_epoch):
            frozen = epoch < self.schedule.frozen_epochs
            self._tune_encoder(not frozen)
            self.objective.start_epoch(frozen)
            self.objective.train()
            batches = shuffled_batches(self.objective.lengths, self.size, f"{self.schedule.seed} {epoch}")
            for done in range(self.position.step % self.per_epoch, self.per_epoch):
                if process_number() == 0 and time.monotonic() - self.saved_at > _CHECKPOINT_SECONDS:
                    self._save()
                self._step(batches[done], frozen)
                loss = self.position.loss / (done + 1)
                self.on_progress(Progress("Training", self.position.step, self.total, epoch + 1, loss))
            self._end_epoch(epoch + 1)
        with torch.no_grad():
            for weight, best in zip(self.weights, self.best, strict=False):
                weight.copy_(best)
        self.optimiser.zero_grad()
        return self.position

    def _tune_encoder(self, tune: bool) -> None:
        for weight in self.objective.encoder_weights:
            weight.requires_grad_(tune)

    def _step(self, batch: list[int], frozen: bool) -> None:
        losses: list[float] = []
        share = batch[process_number() :: process_count()]

        def backward(at_once: int) -> None:
            # A seed for each step makes a resumed run equal to an unbroken one.
            torch.manual_seed(zlib.crc32(f"{self.schedule.seed} {self.position.step}".encode()) + process_number())
            self.optimiser.zero_grad()
            losses.clear()
            for at in range(0, len(share), at_once):
                with autocast(self.device):
                    loss = self.objective(share[at : at + at_once]).float() / self.size
                self.scaler.scale(loss).backward()
                losses.append(loss.item())

        self.at_once = within_memory(backward, self.at_once)
        loss = add_gradients(self.weights, sum(losses))
        if not math.isfinite(loss):
            raise CorefdeskError("Training diverged: the loss is not a number. Lower the learning rate.")
        is_settled = not frozen and self.schedule.frozen_epochs > 0 and self.objective.encoder_weights
        rates = (self.schedule.head_learning_rate * (_SETTLED if is_settled else 1), self.schedule.learning_rate)
        for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * self._rate_share(frozen)
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.weights, _GRADIENT_NORM)
        within_memory(lambda _: self.scaler.step(self.optimiser), 1)
        self.scaler.update()
        self.position.step += 1
        self.position.loss += loss

    def _rate_share(self, frozen: bool) -> float:
        turn = self.schedule.frozen_epochs * self.per_epoch
        first, last = (0, turn) if frozen else (turn, self.total)
        done, steps = self.position.step - first, last - first
        return min(1.0, (done + 1) / (_WARM_UP * steps), (steps - done) / ((1 - _WARM_UP) * steps))

    def _end_epoch(self, epoch: int) -> None:
        position = self.position
        self.objective.eval()
        validation = on_main(self.objective.validate)
        if validation is None:
            position.best_epoch = epoch
        elif position.best_merit is None or validation.merit >= position.best_merit:
            position.best_merit, position.best_epoch = validation.merit, epoch
            self.best = [weight.detach().to("cpu", copy=True) for weight in self.weights]
        loss, dev_f1 = position.loss / self.per_epoch, validation.f1 if validation else None
        position.history.append({"epoch": epoch, "loss": loss, "dev_f1": dev_f1})
        position.loss = 0.0
        on_main(self._save)
        self.on_progress(Progress("Training", position.step, self.total, epoch, loss, dev_f1))

    def _save(self) -> None:
        save_checkpoint(self.checkpoint, self.position, self.weights, self.best, self.optimiser)
        self.saved_at = time.monotonic()
