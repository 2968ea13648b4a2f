"""A pair run's settings, and the presets."""

from dataclasses import dataclass, field
from typing import Literal

import pydantic

from core.knowledge.ranking import Cutoff
from core.models.config import BERT, MINILM, ROBERTA_LARGE, STRICT, Count, Name, RunConfig
from core.models.pairs.variants import VARIANTS

SPLIT_KINDS = ("document", "paper")


@pydantic.dataclasses.dataclass(frozen=True, config=STRICT)
class PairConfig(RunConfig):
    """docs/pair-model.md describes each setting. For `phrase_layers`, None means the whole encoder."""

    variant: Literal[*VARIANTS] = "default"  # type: ignore[valid-type]
    vectors: Name = "en_core_web_md"
    phrase_layers: Count | None = 0
    syntax_window: Count = 2
    per_domain: bool = False
    split: Literal[*SPLIT_KINDS] = "document"  # type: ignore[valid-type]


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
            encoder=MINILM, frozen_epochs=2, epochs=3, tuned_layers=4, phrase_layers=2, learning_rate=3e-4, dropout=0.1
        ),
    ),
    "gpu": Preset(
        "GPU",
        "The default model in batches of 16 documents, with as many steps of fine-tuning. For a GPU.",
        PairConfig(batch_size=16, frozen_epochs=24, epochs=8),
    ),
    "large": Preset(
        "Large",
        "RoBERTa-large: more accurate and four times as slow. For a GPU.",
        PairConfig(encoder=ROBERTA_LARGE, tuned_layers=12, learning_rate=1e-5),
    ),
    "paper": Preset(
        "The paper's",
        "Section 4.1: BERT-base tuned whole for 20 epochs, one model per domain. Needs a GPU.",
        PairConfig(
            variant="paper",
            encoder=BERT,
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
