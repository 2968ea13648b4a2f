"""A chain run's settings, and the presets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from core.corpora.tweets import PLACEHOLDERS
from core.models.config import MINILM, ROBERTA, ROBERTA_LARGE, RunConfig

TASK = "chains"

_INHERITED = ("encoder", "encoder_height", "width", "placeholders")
_LEAST = {"max_span_width": 1, "antecedents": 1, "higher_order": 0, "most_repeats": 1}


@dataclass(frozen=True)
class ChainConfig(RunConfig):
    """docs/chain-model.md describes each setting."""

    encoder: str = ROBERTA
    frozen_epochs: int = 4
    epochs: int = 4
    tuned_layers: int | None = 2
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    weight_decay: float = 0.05
    dropout: float = 0.2
    batch_size: int = 1
    width: int = 256
    encoder_height: float = 0.67
    max_span_width: int = 30
    kept_spans: float = 0.3
    antecedents: int = 32
    higher_order: int = 0
    most_repeats: int = 3
    placeholders: str = "emoji"
    verbs: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_choices({"placeholders": PLACEHOLDERS, "verbs": (False, True)})
        self._require_whole(_LEAST)
        for name in ("encoder_height", "kept_spans"):
            value = getattr(self, name)
            self._require(name, isinstance(value, int | float) and 0 < value <= 1, "a number above 0 and at most 1")

    def after(self, earlier: Mapping[str, Any]) -> Self:
        """For a run that starts from another: with the settings that give its weights their shape and meaning."""
        return replace(self, **{name: earlier[name] for name in _INHERITED})


@dataclass(frozen=True)
class ChainPreset:
    title: str
    description: str
    config: ChainConfig


PRESETS = {
    "default": ChainPreset("Default", "RoBERTa-base. The best results that a CPU gives in an hour.", ChainConfig()),
    "quick": ChainPreset(
        "Quick",
        "A frozen MiniLM and a short schedule, for a first look and for comparing mixes.",
        ChainConfig(encoder=MINILM, frozen_epochs=4, epochs=0, encoder_height=0.85, width=128, dropout=0.1),
    ),
    "large": ChainPreset(
        "Large",
        "RoBERTa-large tuned whole. Needs a GPU.",
        ChainConfig(
            encoder=ROBERTA_LARGE,
            frozen_epochs=1,
            epochs=20,
            tuned_layers=None,
            learning_rate=1e-5,
            encoder_height=1.0,
            width=512,
            antecedents=50,
        ),
    ),
    "paper": ChainPreset(
        "The paper's",
        "The default with the paper's pruning, one round of higher-order inference, and corpora mixed as they come.",
        ChainConfig(kept_spans=0.4, antecedents=50, higher_order=1, most_repeats=1, placeholders="paper"),
    ),
}
