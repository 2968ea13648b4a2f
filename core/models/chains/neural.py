"""An encoder with the chain network above it."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from core.documents import Document
from core.knowledge.lookup import Knowledge
from core.models.chains.batch import Batch
from core.models.chains.config import ChainConfig
from core.models.chains.decoding import decode
from core.models.chains.encoder_reader import Reader
from core.models.chains.inputs import Inputs, build_inputs
from core.models.chains.network import ChainNetwork, ChainScores
from core.models.chains.vocabulary import Vocabulary
from core.models.devices import autocast, within_memory
from core.models.progress import OnProgress
from core.models.training.checkpoints import save_tensors
from core.predictions import Resolved
from core.text.parses import Parse

ENCODER, WEIGHTS = "encoder", "weights.safetensors"


class ChainModel:
    def __init__(
        self, config: ChainConfig, device: str, folder: Path | None = None, on_progress: OnProgress = lambda _: None
    ) -> None:
        """A new model on the pretrained encoder, or the one saved in `folder`."""
        self.config, self.device = config, device
        self.reader = Reader(config, device, folder and folder / ENCODER, on_progress)
        self.network = ChainNetwork(config, self.reader.encoder.width, len(self.reader.layers)).eval()
        self.vocabulary = Vocabulary.load(folder) if folder else Vocabulary()
        if folder:
            self.network.load_state_dict(load_file(folder / WEIGHTS))
        within_memory(lambda _: self.network.to(device), 1)

    def save(self, folder: Path, is_tuned: bool) -> None:
        save_tensors(folder / WEIGHTS, self.network.state_dict())
        self.vocabulary.save(folder)
        self.reader.encoder.save(folder / ENCODER, is_tuned)

    def prepare(self, document: Document, parse: Parse, knowledge: Knowledge | None = None) -> Inputs:
        genre = self.vocabulary.genre_row(document.genre)
        return build_inputs(document, parse, self.reader.encoder.subwords, self.config, genre, knowledge)

    def score(self, batch: Batch, states: Sequence[Tensor]) -> ChainScores:
        """`states` has each document's words. Nothing is learnt."""
        with torch.no_grad(), autocast(self.device):
            return self.network(batch, torch.cat(list(states)))

    def decode(self, batch: Batch, scores: ChainScores) -> list[Resolved]:
        return decode(batch, scores, self.vocabulary, self.config)
