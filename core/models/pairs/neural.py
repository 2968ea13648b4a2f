"""A neural pair scorer: an encoder, the network above it, and the run's knowledge."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from core.errors import SetupError
from core.knowledge.lookup import Knowledge
from core.models.batching import packed_batches
from core.models.devices import autocast, within_memory
from core.models.encoders.transformer import Encoder
from core.models.folds.shared_states import encoded_once
from core.models.pairs.collating import Batch, collate
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import Example
from core.models.pairs.explaining import explain_pairs
from core.models.pairs.inputs import InputBuilder, Inputs
from core.models.pairs.links import link_features
from core.models.pairs.network import Encoded, PairNetwork, PairScores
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
        self.builder = InputBuilder(knowledge, variant, encoder.window, config.syntax_window)
        self._frozen_encoder = config.encoder if config.epochs == 0 and isinstance(encoder, Encoder) else None
        within_memory(lambda _: self.to(device), 1)
        self.eval()

    def save(self, folder: Path) -> None:
        save_tensors(folder / _WEIGHTS, self.network.state_dict())
        if isinstance(self.encoder, Encoder):
            self.encoder.save(folder / _ENCODER, tuned=self._frozen_encoder is None)
        else:
            self.encoder.save(folder / _ENCODER)

    def knowing(self, knowledge: Knowledge) -> "NeuralScorer":
        """Shares the weights. The affective vectors must be the same."""
        other = copy(self)
        other.builder = replace(self.builder, knowledge=knowledge)
        return other

    def prepare(self, example: Example) -> list[Inputs]:
        return self.builder.build(example, self.encoder.cut(example.parse))

    def encode(self, batch: Batch) -> Encoded:
        sequences = [passage.ids for passage in batch.passages]
        if isinstance(self.encoder, WordVectors):
            return Encoded(self.encoder.table[list(chain.from_iterable(sequences))], None)
        states, attention = self.encoder.read_padded(sequences)
        return Encoded(batch.pieces.flatten(states), link_features(attention, batch) if attention else None)

    def encode_each(self, passages: Sequence[Inputs]) -> list[Encoded]:
        """For keeping. A cross-validation with a frozen encoder reads a passage once for all its folds."""

        def encode(positions: list[int]) -> list[Encoded]:
            batch = collate([passages[position] for position in positions], self.device)
            states, links = self.encode(batch)
            each = [None] * len(positions) if links is None else links.split(batch.pairs.counts)
            return list(map(Encoded, states.split(batch.pieces.counts), each))

        if self._frozen_encoder is None:
            return encode(list(range(len(passages))))
        return encoded_once(list(map(self._key, passages)), encode)

    def forward(self, batch: Batch, encoded: Encoded) -> PairScores:
        if self.phrases and batch.phrases:
            return self.network(batch, encoded, self.phrases.vectors(batch.phrases))
        return self.network(batch, encoded, torch.zeros(1, self.network.width, device=self.device))

    def autocast(self) -> torch.autocast:
        return autocast(self.device)

    def score(self, examples: Sequence[Example], explain: bool) -> list[list[Scored]]:
        passages = [(number, inputs) for number, example in enumerate(examples) for inputs in self.prepare(example)]
        scored: dict[tuple[int, int], Scored] = {}

        def score_all(budget: int) -> None:
            for indices in packed_batches([len(inputs.ids) for _, inputs in passages], budget):
                chosen = [passages[index] for index in indices]
                batch = collate([inputs for _, inputs in chosen], self.device)
                scores = self(batch, Encoded.join(self.encode_each(batch.passages)))
                places = [(number, position) for number, inputs in chosen for position in inputs.positions]
                parses = [examples[number].parse for number, _ in chosen]
                why = explain_pairs(parses, batch, scores) if explain else [None] * len(places)
                scored.update(zip(places, zip(scores.total.tolist(), why, strict=True), strict=True))

        with torch.inference_mode(), self.autocast():
            self.budget = within_memory(score_all, self.budget)
        return [[scored[number, i] for i in range(len(example.pairs))] for number, example in enumerate(examples)]

    def score_under(self, example: Example, views: Sequence[Knowledge]) -> list[Scored]:
        """Scores one pair under each view, and explains the first. The encoder reads the text once for all."""
        pieces = self.encoder.cut(example.parse)
        passages = [replace(self.builder, knowledge=view).build(example, pieces)[0] for view in views]
        batch = collate(passages, self.device)
        with torch.inference_mode(), self.autocast():
            scores = self(batch, Encoded.join(self.encode_each(passages[:1]) * len(views)))
            why = explain_pairs([example.parse] * len(views), batch, scores)[0]
        return [(total, None if number else why) for number, total in enumerate(scores.total.tolist())]

    def _key(self, passage: Inputs) -> Hashable:
        """All that a passage's encoding depends on. Only the link features depend on its pairs."""
        sides = len(passage.knowledge)
        tables = (passage.spans.pieces[:sides], passage.spans.distances[:sides], passage.mentions, passage.anaphors)
        links = tuple(table.tobytes() for table in tables) if "F_L" in self.network.parts else None
        return self._frozen_encoder, self.device, tuple(passage.ids), links


def _encoder(config: PairConfig, folder: Path | None) -> Encoder | WordVectors:
    variant, length = VARIANTS[config.variant], config.max_length
    if variant.method == "word vectors":
        return WordVectors.load(folder / _ENCODER, length) if folder else WordVectors.read(config.vectors, length)
    attention = "F_L" in variant.parts
    if folder:
        return Encoder.load(folder / _ENCODER, length, attention)
    encoder = Encoder(config.encoder, length, attention)
    if attention and not _gives_attention(encoder):
        raise SetupError(
            f"The encoder {config.encoder} gives no attention between subwords, which this pair model reads. Choose a "
            "model such as BERT or RoBERTa, or the paper's variant, which does without."
        )
    return encoder


def _gives_attention(encoder: Encoder) -> bool:
    """Each layer must have a square map in which every subword attends to something."""
    with torch.no_grad():
        states, attention = encoder.read_padded([encoder.piece_ids("a small probe")])
    square = (states.shape[1],) * 2
    return bool(attention) and all(maps.shape[2:] == square and maps.sum(dim=(1, 3)).all() for maps in attention)
