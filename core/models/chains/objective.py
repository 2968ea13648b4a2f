"""What the training loop needs to know about chains."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from core.evaluation.metrics.chain_metrics import ChainCounts
from core.models.chains.datasets import Example, lessons
from core.models.chains.decoding import decode
from core.models.chains.inputs import Inputs, gold_chains
from core.models.chains.loss import chain_loss
from core.models.chains.measuring import count_found, mean_conll
from core.models.chains.neural import ChainModel, windows_of
from core.models.devices import autocast
from core.models.progress import OnProgress, Progress
from core.models.training.fitting import Objective, Validation

# The states of the layers that do not learn are kept up to this many numbers (3 GB), and worked out afresh beyond.
_MOST_KEPT = 1_500_000_000
# So that a text of an unknown genre is resolved well too.
_GENRE_DROPOUT = 0.25
_WINDOWS_TO_STANDARDISE_ON = 12


class _Text(NamedTuple):
    inputs: Inputs
    gold: Tensor


class ChainObjective(Objective):
    """An item is a lesson: a long text, or several short ones."""

    def __init__(
        self, model: ChainModel, train: Sequence[Example], dev: Sequence[Example], is_new: bool, report: OnProgress
    ) -> None:
        super().__init__()
        self.model, self._dev, self._report, config = model, dev, report, model.config
        model.learn_genres(document.genre for document, _ in train)
        parts, self._lessons = lessons(train, config.most_repeats, config.seed)
        self._texts: list[_Text] = []
        for document, parse in (*parts, *dev):
            report(Progress("Preparing documents", len(self._texts), len(parts) + len(dev)))
            inputs = model.prepare(document, parse)
            self._texts.append(_Text(inputs, torch.as_tensor(gold_chains(document, inputs), device=model.device)))
        self.lengths = [sum(len(parts[number].parse.tokens) for number in lesson) for lesson in self._lessons]
        self._mentions_per_lesson = max(1.0, 0.15 * sum(self.lengths) / len(self.lengths))
        self.head_weights = list(model.network.parameters())
        self.encoder_weights = model.encoder.tunable(config.tuned_layers, model.height) if config.epochs else []
        # The layers under this one never learn. None where their states cannot be kept apart.
        base = None if config.tuned_layers is None else max(model.height - config.tuned_layers, 0)
        self._base = base if base is not None and model.encoder.can_carry_on(base, model.height) else None
        self._frozen, self._room = True, _MOST_KEPT
        self._kept: dict[tuple[int, int], list[Tensor]] = {}
        if is_new:
            windows = windows_of(text.inputs for text in self._texts[: len(parts)])
            with torch.no_grad():
                states = model.read(windows[:: 1 + len(windows) // _WINDOWS_TO_STANDARDISE_ON], model.height)
                model.network.standardise_on(torch.cat(list(map(model.encoder.without_specials, states))))

    def train(self, mode: bool = True) -> "ChainObjective":
        super().train(mode)
        # Dropout in a few tuned layers costs a CPU more than it gives.
        self.model.encoder.train(mode and not self._frozen and self.model.config.tuned_layers is None)
        return self

    def start_epoch(self, frozen: bool) -> None:
        self._frozen = frozen or not self.encoder_weights
        if not self._frozen:
            self._kept = {key: states for key, states in self._kept.items() if key[1] == self._base}

    def forward(self, items: Sequence[int]) -> Tensor:
        numbers = [number for item in items for number in self._lessons[item]]
        losses = []
        for number, pieces in zip(numbers, self._pieces(numbers), strict=True):
            inputs, gold = self._texts[number]
            if torch.rand(()) < _GENRE_DROPOUT:
                inputs = inputs._replace(genre=0)
            losses.append(chain_loss(self.model.network(inputs, pieces), gold))
        return torch.stack(losses).sum() / self._mentions_per_lesson

    def validate(self) -> Validation | None:
        counts: list[ChainCounts] = []
        with torch.no_grad(), autocast(self.model.device):
            for number, (document, _) in enumerate(self._dev, len(self._texts) - len(self._dev)):
                inputs = self._texts[number].inputs
                found = decode(inputs, self.model.network(inputs, self._pieces([number])[0]))
                counts.append(count_found(document, found.chains))
                self._report(Progress("Scoring dev", len(counts), len(self._dev)))
        conll = mean_conll([document for document, _ in self._dev], counts)
        return None if conll is None else Validation(conll, conll)

    def _pieces(self, numbers: Sequence[int]) -> list[Tensor]:
        model, batch = self.model, [self._texts[number].inputs for number in numbers]
        if self._frozen:
            states = [own for number in numbers for own in self._fixed(number, model.height)]
        elif self._base is None:
            states = model.read(windows_of(batch), model.height)
        else:
            states = [own for number in numbers for own in self._carried_on(number, self._base)]
        return model.in_a_row(batch, states)

    def _carried_on(self, number: int, base: int) -> list[Tensor]:
        each = zip(self._texts[number].inputs.windows.ids, self._fixed(number, base), strict=True)
        return [self.model.encoder.carry_on([ids], [own.float()], base, self.model.height)[0] for ids, own in each]

    def _fixed(self, number: int, layers: int) -> list[Tensor]:
        """A text's states after layers that are not learning now, in half precision whether kept or not."""
        if (number, layers) not in self._kept:
            with torch.no_grad():
                if self._base is not None and layers > self._base and self.encoder_weights:
                    states = self._carried_on(number, self._base)
                else:
                    states = self.model.read(self._texts[number].inputs.windows.ids, layers)
            states = [own.to("cpu", torch.float16) for own in states]
            self._room -= sum(own.numel() for own in states)
            if self._room < 0:
                return [own.to(self.model.device) for own in states]
            self._kept[number, layers] = states
        return [own.to(self.model.device) for own in self._kept[number, layers]]
