"""A pair run's settings, and the presets."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from core.errors import InputError
from core.knowledge.ranking import Cutoff
from core.models.pairs.variants import VARIANTS

DEVICES = ("auto", "cuda", "mps", "cpu")
SPLIT_KINDS = ("document", "paper")
ENCODERS = {
    "FacebookAI/roberta-base": "The default: accurate, and trains in minutes on a CPU. 500 MB.",
    "sentence-transformers/all-MiniLM-L6-v2": "Eight times as fast and less accurate. 90 MB.",
    "FacebookAI/roberta-large": "For a GPU. 1.4 GB.",
    "google-bert/bert-base-uncased": "The paper's. 440 MB.",
}
_ROBERTA, _MINILM, _ROBERTA_LARGE, _BERT = ENCODERS

_CHOICES = {"variant": tuple(VARIANTS), "device": DEVICES, "split": SPLIT_KINDS, "per_domain": (False, True)}
_LEAST = {"epochs": 0, "frozen_epochs": 0, "batch_size": 1, "max_length": 16, "width": 2, "syntax_window": 0, "seed": 0}
_MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class PairConfig:
    """docs/pair-model.md describes each setting. For the two counts of layers, None means the whole encoder."""

    variant: str = "default"
    encoder: str = _ROBERTA
    vectors: str = "en_core_web_md"
    frozen_epochs: int = 8
    epochs: int = 2
    tuned_layers: int | None = 6
    phrase_layers: int | None = 0
    learning_rate: float = 3e-5
    head_learning_rate: float = 1e-3
    weight_decay: float = 0.05
    dropout: float = 0.3
    batch_size: int = 4
    max_length: int = 512
    width: int = 128
    syntax_window: int = 2
    per_domain: bool = False
    split: str = "document"
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            self._require(name, getattr(self, name) in choices, f"one of {', '.join(map(str, choices))}")
        for name, least in (_LEAST | {"tuned_layers": 0, "phrase_layers": 0}).items():
            value = getattr(self, name)
            fits = (type(value) is int and value >= least) or (value is None and name not in _LEAST)
            self._require(name, fits, f"a whole number from {least} up")
        for name in ("learning_rate", "head_learning_rate", "weight_decay", "dropout"):
            value, is_rate = getattr(self, name), name.endswith("rate")
            fits = isinstance(value, int | float) and math.isfinite(value) and 0 <= value < 1
            self._require(name, fits and (value > 0 or not is_rate), "a number between 0 and 1")
        for name in ("encoder", "vectors"):
            value = getattr(self, name)
            self._require(name, isinstance(value, str) and bool(value.strip()), "a name or a path")
        self._require("seed", self.seed <= _MAX_SEED, f"at most {_MAX_SEED}")
        self._require("epochs", self.epochs + self.frozen_epochs > 0, "at least 1 when there are no frozen epochs")

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "PairConfig":
        names = [setting.name for setting in fields(cls)]
        if unknown := sorted(set(record) - set(names)):
            raise InputError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(names)}.")
        return cls(**record)

    def _require(self, name: str, fits: bool, wanted: str) -> None:
        if not fits:
            raise InputError(f"The setting {name} is {getattr(self, name)!r}. It must be {wanted}.")


@dataclass(frozen=True)
class Preset:
    """`cutoff` is for building the run's knowledge."""

    title: str
    description: str
    config: PairConfig
    cutoff: Cutoff = field(default_factory=Cutoff)


PRESETS = {
    "default": Preset("Default", "RoBERTa-base. The best results that a CPU gives in minutes.", PairConfig()),
    "quick": Preset(
        "Quick",
        "MiniLM and a short schedule, for a first look.",
        PairConfig(
            encoder=_MINILM, frozen_epochs=2, epochs=3, tuned_layers=4, phrase_layers=2, learning_rate=3e-4, dropout=0.1
        ),
    ),
    "large": Preset(
        "Large",
        "RoBERTa-large: more accurate and four times as slow. For a GPU.",
        PairConfig(encoder=_ROBERTA_LARGE, tuned_layers=12, learning_rate=1e-5),
    ),
    "paper": Preset(
        "The paper's",
        "Section 4.1: BERT-base tuned whole for 20 epochs, one model per domain. Needs a GPU.",
        PairConfig(
            variant="paper",
            encoder=_BERT,
            frozen_epochs=0,
            epochs=20,
            tuned_layers=None,
            phrase_layers=None,
            learning_rate=3e-5,
            head_learning_rate=3e-5,
            weight_decay=1e-4,
            dropout=0.1,
            batch_size=1,
            max_length=256,
            width=768,
            per_domain=True,
        ),
        Cutoff(top_k=None, min_count=1, threshold=5.0),
    ),
}
