"""A neural pair scorer: an encoder, the network above it, and the run's knowledge."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from core.knowledge.lookup import Knowledge
from core.models.batching import packed_batches
from core.models.devices import autocast, within_memory
from core.models.encoder import Encoder
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import Example
from core.models.pairs.explaining import explain_pairs
from core.models.pairs.inputs import InputBuilder, Inputs
from core.models.pairs.links import link_features
from core.models.pairs.network import Encoded, PairNetwork, Scores
from core.models.pairs.phrase_reader import PhraseReader
from core.models.pairs.variants import VARIANTS
from core.models.training.checkpoints import save_tensors
from core.models.word_vectors import WordVectors
from core.predictions import Explanation

Scored = tuple[float, Explanation | None]

_ENCODER, _WEIGHTS = "encoder", "weights.safetensors"
# One review already keeps a CPU busy, so batching there only adds padding.
_PIECES_AT_ONCE = {"cpu": 256, "mps": 2048, "cuda": 8192}


class NeuralScorer(nn.Module):
    def __init__(self, config: PairConfig, knowledge: Knowledge, device: str, folder: Path | None = None) -> None:
        """A new model on the pretrained encoder, or the one saved in `folder`."""
        super().__init__()
        variant = VARIANTS[config.variant]
        self.device, self.budget = device, _PIECES_AT_ONCE[device]
        self.encoder = encoder = _encoder(config, folder)
        heads = encoder.heads if isinstance(encoder, Encoder) else 0
        self.network = PairNetwork(config, encoder.width, heads, knowledge.affect_width)
        if folder:
            self.network.load_state_dict(load_file(folder / _WEIGHTS))
        self.phrases = (
            PhraseReader(encoder, self.network, knowledge, config, device) if isinstance(encoder, Encoder) else None
        )
        self.builder = InputBuilder(knowledge, variant, encoder.window, config.syntax_window, device)
        within_memory(lambda _: self.to(device), 1)
        self.eval()

    def save(self, folder: Path) -> None:
        save_tensors(folder / _WEIGHTS, self.network.state_dict())
        self.encoder.save(folder / _ENCODER)

    def knowing(self, knowledge: Knowledge) -> "NeuralScorer":
        """Shares the weights. The affective vectors must be the same."""
        other = copy(self)
        other.builder = replace(self.builder, knowledge=knowledge)
        return other

    def prepare(self, example: Example) -> list[Inputs]:
        return self.builder.build(example, self.encoder.cut(example.parse))

    def encode(self, batch: Sequence[Inputs]) -> list[Encoded]:
        readings = self.encoder([inputs.ids for inputs in batch])
        return [
            Encoded(states, None if attention is None else link_features(attention, inputs))
            for (states, attention), inputs in zip(readings, batch, strict=True)
        ]

    def forward(self, batch: Sequence[Inputs], encoded: Sequence[Encoded]) -> list[Scores]:
        distinct = list(dict.fromkeys(phrase for inputs in batch for phrase in inputs.phrases))
        rows = {phrase: row for row, phrase in enumerate(distinct)}
        none = torch.zeros(1, self.network.width, device=self.device)
        vectors = self.phrases.vectors(distinct) if self.phrases and distinct else none
        scores = []
        for inputs, own in zip(batch, encoded, strict=True):
            indices = torch.tensor([rows[phrase] for phrase in inputs.phrases] or [0], device=self.device)
            scores.append(self.network(inputs, own, vectors.index_select(0, indices)))
        return scores

    def autocast(self) -> torch.autocast:
        return autocast(self.device)

    def score(self, examples: Sequence[Example], explain: bool) -> list[list[Scored]]:
        passages = [(number, inputs) for number, example in enumerate(examples) for inputs in self.prepare(example)]
        found: dict[tuple[int, int], Scored] = {}

        def score_all(budget: int) -> None:
            for indices in packed_batches([len(inputs.ids) for _, inputs in passages], budget):
                numbers, batch = zip(*(passages[index] for index in indices), strict=True)
                for number, inputs, scores in zip(numbers, batch, self(batch, self.encode(batch)), strict=True):
                    why = explain_pairs(examples[number].parse, inputs, scores) if explain else None
                    for row, (position, total) in enumerate(zip(inputs.positions, scores.total.tolist(), strict=True)):
                        found[number, position] = total, why[row] if why else None

        with torch.inference_mode(), self.autocast():
            self.budget = within_memory(score_all, self.budget)
        return [[found[number, i] for i in range(len(example.pairs))] for number, example in enumerate(examples)]

    def score_under(self, example: Example, views: Sequence[Knowledge]) -> list[Scored]:
        """Scores one pair under each view, and explains the first. The encoder reads the text once for all."""
        pieces = self.encoder.cut(example.parse)
        batch = [replace(self.builder, knowledge=view).build(example, pieces)[0] for view in views]
        with torch.inference_mode(), self.autocast():
            scores = self(batch, self.encode(batch[:1]) * len(batch))
            why = explain_pairs(example.parse, batch[0], scores[0])[0]
        return [(one.total.item(), None if number else why) for number, one in enumerate(scores)]


def _encoder(config: PairConfig, folder: Path | None) -> Encoder | WordVectors:
    variant, length = VARIANTS[config.variant], config.max_length
    if variant.method == "word vectors":
        return WordVectors.load(folder / _ENCODER, length) if folder else WordVectors.read(config.vectors, length)
    attention = "F_L" in variant.parts
    return Encoder.load(folder / _ENCODER, length, attention) if folder else Encoder(config.encoder, length, attention)
