"""What the training loop needs to know about chains."""

from collections.abc import Iterator, Sequence

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor

from core.knowledge.lookup import Knowledge
from core.models.batching import filled_batches
from core.models.chains.adapting import completed, rate_share
from core.models.chains.antecedents import IMPOSSIBLE
from core.models.chains.batch import Batch
from core.models.chains.datasets import Example, lessons
from core.models.chains.inputs import Inputs
from core.models.chains.loss import antecedent_loss, chain_loss
from core.models.chains.measuring import count_found, mean_conll
from core.models.chains.network import ChainScores
from core.models.chains.neural import ChainModel
from core.models.chains.resolver import WORDS_AT_ONCE
from core.models.chains.targets import join_targets, read_targets
from core.models.chains.training_states import TrainingStates
from core.models.devices import autocast
from core.models.progress import OnProgress, Progress
from core.models.training.fitting import Objective, Validation
from core.predictions import Resolved

# So that a text of an unknown genre, or one that comes with no knowledge, is resolved well too.
_GENRE_DROPOUT = _KNOWLEDGE_DROPOUT = 0.25
_TEXTS_TO_STANDARDISE_ON = 24
_LEAST_MENTIONS_TO_CALIBRATE = 200
_TEMPERATURES = (0.5, 5.0)


class ChainObjective(Objective):
    """An item is a lesson: a long text, or several short ones. `rate_share` scales the learning rate."""

    def __init__(
        self,
        model: ChainModel,
        train: Sequence[Example],
        dev: Sequence[Example],
        is_new: bool,
        report: OnProgress,
        knowledge: Knowledge | None = None,
    ) -> None:
        super().__init__()
        self.model, self.network, self._report, config = model, model.network, report, model.config
        model.vocabulary.learn_genres([document for document, _ in train])
        parts, self._lessons = lessons(train, config.most_repeats, config.seed)
        self._dev = dict(enumerate((one for one in dev if one.document.chains is not None), len(parts)))
        self._inputs: list[Inputs] = []
        for document, parse in (*parts, *self._dev.values()):
            report(Progress("Preparing documents", len(self._inputs), len(parts) + len(self._dev)))
            self._inputs.append(model.prepare(document, parse, knowledge))
        self.lengths = [sum(len(parts[number].parse.tokens) for number in lesson) for lesson in self._lessons]
        self._mentions_per_lesson = max(1.0, 0.15 * sum(self.lengths) / len(self.lengths))
        self.states = TrainingStates(model.reader, config, [inputs.windows for inputs in self._inputs])
        self.head_weights, self.encoder_weights = list(self.network.parameters()), self.states.weights
        documents, self.rate_share = [document for document, _ in parts], 1.0
        if config.adapt:
            answers = self._resolve(range(len(parts)), "Reading the documents")
            documents = [completed(*part, answer) for part, answer in zip(parts, answers, strict=True)]
            self.rate_share = rate_share(documents, answers)
        if config.kinds:
            model.vocabulary.learn_kinds([document for document, _ in train])
        documents += [document for document, _ in self._dev.values()]
        self._targets = [
            read_targets(*each, model.vocabulary.kinds) for each in zip(documents, self._inputs, strict=True)
        ]
        if is_new:
            sample = range(0, len(parts), 1 + len(parts) // _TEXTS_TO_STANDARDISE_ON)
            self.network.standardise_on(self.states(sample).float())

    def start_epoch(self, frozen: bool) -> None:
        if not frozen:
            self.states.start_tuning()

    def forward(self, items: Sequence[int]) -> Tensor:
        numbers = [number for item in items for number in self._lessons[item]]
        documents = [self._inputs[number] for number in numbers]
        if self.training:
            documents = list(map(_with_gaps, documents, torch.rand(len(numbers), 2).tolist()))
        targets = join_targets([self._targets[number] for number in numbers])
        scores = self.network(Batch(documents), self.states(numbers))
        return chain_loss(scores, targets) / self._mentions_per_lesson

    def validate(self) -> Validation | None:
        chains = [resolved.chains for resolved in self._resolve(list(self._dev), "Scoring dev")]
        documents = [document for document, _ in self._dev.values()]
        conll = mean_conll(documents, map(count_found, documents, chains))
        return None if conll is None else Validation(conll, conll)

    def calibrate(self) -> None:
        """Sets the temperature at which dev's gold antecedents are likeliest. A small dev split leaves it as it is."""
        mentions = sum(len(chain.mentions) for document, _ in self._dev.values() for chain in document.chains or ())
        if mentions < _LEAST_MENTIONS_TO_CALIBRATE:
            return
        scored = [
            (scores, join_targets([self._targets[n] for n in numbers]))
            for numbers, _, scores in self._score(list(self._dev), "Calibrating")
        ]

        def loss(temperature: float) -> float:
            total = 0.0
            for scores, targets in scored:
                raw = scores.fine.scores
                cooled = scores.fine._replace(scores=torch.where(raw > IMPOSSIBLE / 2, raw / temperature, raw))
                total += antecedent_loss(cooled, scores, targets).item()
            return total

        self.model.vocabulary.temperature = round(float(minimize_scalar(loss, bounds=_TEMPERATURES).x), 3)

    def _resolve(self, texts: Sequence[int], phase: str) -> list[Resolved]:
        return [one for _, batch, scores in self._score(texts, phase) for one in self.model.decode(batch, scores)]

    def _score(self, texts: Sequence[int], phase: str) -> Iterator[tuple[list[int], Batch, ChainScores]]:
        enough = min(5000, WORDS_AT_ONCE[self.model.device])
        for numbers in filled_batches(texts, lambda number: len(self._inputs[number].parse.tokens), enough):
            with torch.no_grad(), autocast(self.model.device):
                states = self.states(numbers)
            batch = Batch([self._inputs[number] for number in numbers])
            yield numbers, batch, self.model.score(batch, [states])
            self._report(Progress(phase, numbers[-1] + 1 - texts[0], len(texts)))


def _with_gaps(inputs: Inputs, draws: list[float]) -> Inputs:
    genre, ties = draws
    return inputs._replace(
        genre=0 if genre < _GENRE_DROPOUT else inputs.genre, ties={} if ties < _KNOWLEDGE_DROPOUT else inputs.ties
    )
