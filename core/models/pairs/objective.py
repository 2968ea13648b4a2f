"""What the training loop needs to know about pairs: the loss (eq. 20) and the score on dev."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from core.models.batching import packed_batches
from core.models.calibration import best_f1
from core.models.devices import within_memory
from core.models.encoders.transformer import Encoder
from core.models.pairs.collating import collate
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import Example, implied_pairs
from core.models.pairs.inputs import Inputs
from core.models.pairs.network import Encoded
from core.models.pairs.neural import NeuralScorer
from core.models.pairs.variants import VARIANTS
from core.models.progress import OnProgress, Progress
from core.models.training.fitting import Objective, Validation

# The frozen encoder's states are kept up to this many numbers (2 GB), and worked out afresh beyond.
_MOST_KEPT = 500_000_000
_IMPLIED_WEIGHT = 0.3


class _Item(NamedTuple):
    inputs: Inputs
    labels: Tensor
    weights: Tensor


class PairObjective(Objective):
    """The items are passages: first train's, then dev's."""

    def __init__(
        self,
        scorer: NeuralScorer,
        train: Sequence[Example],
        dev: Sequence[Example],
        config: PairConfig,
        on_progress: OnProgress,
    ) -> None:
        super().__init__()
        self.scorer, self._on_progress = scorer, on_progress
        # When pairs are split at random, a training document's chains give away its dev and test pairs.
        implied = VARIANTS[config.variant].implied_pairs and config.split == "document"
        self._items = list(self._prepare(train, implied))
        self.lengths = [len(item.inputs.ids) for item in self._items]
        self._pairs_per_item = sum(item.weights.sum().item() for item in self._items) / len(self._items)
        self._items += self._prepare(dev, implied=False)
        self._dev = range(len(self.lengths), len(self._items))
        self.head_weights = list(scorer.network.parameters())
        self.encoder_weights = []
        if config.epochs > 0 and isinstance(scorer.encoder, Encoder):
            self.encoder_weights = scorer.encoder.tunable(config.tuned_layers)
        self._frozen = True
        self._kept: dict[int, Encoded] = {}

    def train(self, mode: bool = True) -> "PairObjective":
        super().train(mode)
        if self.scorer.phrases:
            self.scorer.phrases.forget_vectors()
        # The encoder's dropout would punch holes in the attention maps that F_L reads.
        self.scorer.encoder.train(mode and not self._frozen and "F_L" not in self.scorer.network.parts)
        return self

    def start_epoch(self, frozen: bool) -> None:
        self._frozen = frozen or not self.encoder_weights
        self.eval()
        with self.scorer.autocast():
            if self.scorer.phrases:
                phrases = list(dict.fromkeys(phrase for item in self._items for phrase in item.inputs.phrases))
                self.scorer.phrases.keep_states(
                    phrases, lambda done: self._on_progress(Progress("Encoding knowledge", done, len(phrases)))
                )
            if not self._frozen:
                self._kept.clear()
            elif not self._kept:
                self.scorer.budget = within_memory(self._keep_encoded, self.scorer.budget)

    def forward(self, items: Sequence[int]) -> Tensor:
        labels = torch.cat([self._items[item].labels for item in items])
        weights = torch.cat([self._items[item].weights for item in items])
        loss = nn.functional.binary_cross_entropy_with_logits(self._scores(items), labels, weights, reduction="sum")
        return loss / self._pairs_per_item

    def validate(self) -> Validation | None:
        """Average precision chooses the epoch: F1 at a threshold is noisier."""
        if not self._dev:
            return None
        scores, labels = self._dev_scores()
        return Validation(float(average_precision_score(labels, scores)), best_f1(scores, labels))

    def final_scores(self) -> tuple[list[float], list[int]]:
        """Dev's scores and labels, once the best epoch's weights are back in place."""
        self.eval()
        return self._dev_scores()

    def _dev_scores(self) -> tuple[list[float], list[int]]:
        scores: dict[int, list[float]] = {}

        def score_all(budget: int) -> None:
            for batch in self._batches(self._dev, budget):
                sizes = [len(self._items[item].labels) for item in batch]
                scores.update(zip(batch, (part.tolist() for part in self._scores(batch).split(sizes)), strict=True))
                self._on_progress(Progress("Scoring dev", len(scores), len(self._dev)))

        with torch.no_grad(), self.scorer.autocast():
            self.scorer.budget = within_memory(score_all, self.scorer.budget)
        labels = [int(label) for item in self._dev for label in self._items[item].labels.tolist()]
        return [score for item in self._dev for score in scores[item]], labels

    def _prepare(self, examples: Sequence[Example], implied: bool) -> Iterator[_Item]:
        for done, example in enumerate(examples):
            self._on_progress(Progress("Preparing documents", done, len(examples)))
            pairs = [*example.pairs, *(implied_pairs(example) if implied else ())]
            for inputs in self.scorer.prepare(example._replace(pairs=pairs)):
                labels = [float(pairs[position].label == 1) for position in inputs.positions]
                weights = [1.0 if position < len(example.pairs) else _IMPLIED_WEIGHT for position in inputs.positions]
                yield _Item(inputs, *torch.tensor([labels, weights], device=self.scorer.device))

    def _batches(self, items: Sequence[int], budget: int) -> list[list[int]]:
        lengths = [len(self._items[item].inputs.ids) for item in items]
        return [[items[index] for index in batch] for batch in packed_batches(lengths, budget)]

    def _keep_encoded(self, budget: int) -> None:
        self._kept.clear()
        room = _MOST_KEPT
        for batch in self._batches(range(len(self._items)), budget):
            with torch.no_grad():
                encoded = self.scorer.encode_each([self._items[item].inputs for item in batch])
            self._kept.update(zip(batch, encoded, strict=True))
            self._on_progress(Progress("Encoding documents", len(self._kept), len(self._items)))
            room -= sum(tensor.numel() for passage in encoded for tensor in passage if tensor is not None)
            if room < 0:
                return

    def _scores(self, items: Sequence[int]) -> Tensor:
        batch = collate([self._items[item].inputs for item in items], self.scorer.device)
        is_kept = all(item in self._kept for item in items)
        encoded = Encoded.join([self._kept[item] for item in items]) if is_kept else self.scorer.encode(batch)
        return self.scorer(batch, encoded).total
