"""A chain run's settings, and the presets."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import pydantic

from core.corpora.tweets import PLACEHOLDERS
from core.models.config import (
    MINILM,
    ROBERTA,
    ROBERTA_LARGE,
    STRICT,
    Chance,
    Count,
    Name,
    Positive,
    Rate,
    RunConfig,
    Share,
)

TASK = "chains"

_INHERITED = (
    *("encoder", "encoder_height", "width", "placeholders"),
    *("read_layers", "context_layers", "kinds", "knowledge", "by_entity", "quotes", "agreement"),
)
# A manifest names these only where they are in use, so that a run without them still opens in format 1's release.
_OPTIONAL = (
    *("read_layers", "context_layers", "kinds", "knowledge"),
    *("by_entity", "quotes", "agreement", "int8", "adapt"),
)


@pydantic.dataclasses.dataclass(frozen=True, config=STRICT)
class ChainConfig(RunConfig):
    """docs/chain-model.md describes each setting."""

    encoder: Name = ROBERTA
    frozen_epochs: Count = 4
    epochs: Count = 4
    tuned_layers: Count | None = 2
    learning_rate: Rate = 1e-4
    dropout: Chance = 0.2
    batch_size: Positive = 1
    width: int = pydantic.Field(default=256, ge=2)
    encoder_height: Share = 0.67
    max_span_width: Positive = 30
    kept_spans: Share = 0.3
    antecedents: Positive = 32
    higher_order: Count = 0
    most_repeats: Positive = 3
    placeholders: Literal[*PLACEHOLDERS] = "emoji"  # type: ignore[valid-type]
    verbs: bool = True
    read_layers: Positive = 1
    context_layers: Count = 0
    kinds: bool = False
    knowledge: bool = False
    by_entity: bool = False
    quotes: bool = False
    agreement: bool = False
    int8: bool = False
    adapt: bool = False

    def identity(self) -> dict[str, Any]:
        unused = [one.name for one in fields(self) if one.name in _OPTIONAL and getattr(self, one.name) == one.default]
        return {name: value for name, value in super().identity().items() if name not in unused}

    def after(self, earlier: Mapping[str, Any]) -> Self:
        """For a run that starts from another: with the settings that give its weights their shape and meaning."""
        start = self.from_record(earlier)
        return replace(self, int8=start.int8 and not self.epochs, **{name: getattr(start, name) for name in _INHERITED})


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
    "adapt": ChainPreset(
        "Adapt",
        "Adapts an earlier model, such as the built-in one, to a few documents in a minute or two. Needs no dev split.",
        ChainConfig(frozen_epochs=6, epochs=0, head_learning_rate=3.5e-3, weight_decay=0.0, most_repeats=1, adapt=True),
    ),
    "gpu": ChainPreset(
        "GPU",
        "RoBERTa-base tuned whole, in batches. The best results that a GPU gives in minutes.",
        ChainConfig(
            frozen_epochs=1,
            epochs=12,
            tuned_layers=None,
            learning_rate=5e-5,
            batch_size=4,
            encoder_height=1.0,
            kinds=True,
            by_entity=True,
        ),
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

# The built-in model's two stages.
BUILTIN_CONFIG = ChainConfig(
    frozen_epochs=8,
    epochs=0,
    dropout=0.3,
    most_repeats=2,
    read_layers=3,
    context_layers=1,
    kinds=True,
    by_entity=True,
    quotes=True,
    agreement=True,
    int8=True,
)
BUILTIN_SETTLING = replace(BUILTIN_CONFIG, frozen_epochs=3, head_learning_rate=4e-4)
