"""The settings that every kind of run has."""

import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from core.errors import InputError

DEVICES = ("auto", "cuda", "mps", "cpu")
ENCODERS = {
    "FacebookAI/roberta-base": "The default: accurate, and trains in minutes on a CPU. 500 MB.",
    "sentence-transformers/all-MiniLM-L6-v2": "Eight times as fast and less accurate. 90 MB.",
    "FacebookAI/roberta-large": "For a GPU. 1.4 GB.",
    "google-bert/bert-base-uncased": "The review paper's. 440 MB.",
}
ROBERTA, MINILM, ROBERTA_LARGE, BERT = ENCODERS

_LEAST = {"epochs": 0, "frozen_epochs": 0, "batch_size": 1, "max_length": 16, "width": 2, "seed": 0}
_MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class RunConfig:
    """For `tuned_layers`, None means the whole encoder."""

    encoder: str = ROBERTA
    frozen_epochs: int = 8
    epochs: int = 2
    tuned_layers: int | None = 6
    learning_rate: float = 3e-5
    head_learning_rate: float = 1e-3
    weight_decay: float = 0.05
    dropout: float = 0.3
    batch_size: int = 4
    max_length: int = 512
    width: int = 128
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        self._require_choices({"device": DEVICES})
        self._require_whole(_LEAST)
        self._require_layers("tuned_layers")
        for name in ("learning_rate", "head_learning_rate", "weight_decay", "dropout"):
            value, is_rate = getattr(self, name), name.endswith("rate")
            fits = isinstance(value, int | float) and math.isfinite(value) and 0 <= value < 1
            self._require(name, fits and (value > 0 or not is_rate), "a number between 0 and 1")
        self._require_name("encoder")
        self._require("seed", self.seed <= _MAX_SEED, f"at most {_MAX_SEED}")
        self._require("epochs", self.epochs + self.frozen_epochs > 0, "at least 1 when there are no frozen epochs")

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    def identity(self) -> dict[str, Any]:
        """What a run keeps. It may resume on another device."""
        return {name: value for name, value in asdict(self).items() if name != "device"}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        names = [setting.name for setting in fields(cls)]
        if unknown := sorted(set(record) - set(names)):
            raise InputError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(names)}.")
        return cls(**record)

    def _require_choices(self, choices: Mapping[str, Collection[object]]) -> None:
        for name, own in choices.items():
            self._require(name, getattr(self, name) in own, f"one of {', '.join(map(str, own))}")

    def _require_whole(self, least: Mapping[str, int]) -> None:
        for name, own in least.items():
            value = getattr(self, name)
            self._require(name, type(value) is int and value >= own, f"a whole number from {own} up")

    def _require_layers(self, name: str) -> None:
        if getattr(self, name) is not None:
            self._require_whole({name: 0})

    def _require_name(self, name: str) -> None:
        value = getattr(self, name)
        self._require(name, isinstance(value, str) and bool(value.strip()), "a name or a path")

    def _require(self, name: str, fits: bool, wanted: str) -> None:
        if not fits:
            raise InputError(f"The setting {name} is {getattr(self, name)!r}. It must be {wanted}.")
