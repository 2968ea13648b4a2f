"""Using a trained run. Every variant answers through the same two methods."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal

from core.documents import Document, Pair
from core.errors import InputError
from core.knowledge.lookup import Knowledge
from core.models.calibration import Calibration
from core.models.devices import choose_device
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import Example
from core.models.pairs.neural import NeuralScorer
from core.models.pairs.trees import TreeScorer
from core.models.pairs.variants import VARIANTS
from core.models.rules import resolver as rules
from core.models.runs import OUTCOME, finished_manifest, model_folder, reading_run
from core.predictions import Explanation, Prediction
from core.text.parses import Parse

TASK = "pairs"
# How much text is scored before any of it is handed back: a second or so of work.
_CHARACTERS_AT_ONCE = {"cpu": 2_000, "mps": 20_000, "cuda": 200_000}

Model = Callable[[Sequence[Example], bool], list[list[Prediction]]]


@dataclass(frozen=True)
class Resolver:
    """`models` has one model for each domain, or under None one for all. `learnt` has their parts; rules have none."""

    models: Mapping[str | None, Model]
    device: str
    knowledge: Knowledge
    learnt: Mapping[str | None, tuple[NeuralScorer | TreeScorer, Calibration]]
    finds_chains: ClassVar[Literal[False]] = False

    def predict(
        self, document: Document, parse: Parse, pairs: Sequence[Pair], explain: bool = False
    ) -> list[Prediction]:
        """One prediction for each pair, in order. Labels and chains are never read."""
        return next(self.predict_many([(document, parse, pairs)], explain))

    def predict_many(
        self, examples: Iterable[tuple[Document, Parse, Sequence[Pair]]], explain: bool = False
    ) -> Iterator[list[Prediction]]:
        """As `predict`, for a stream of documents, which a GPU scores in batches."""
        waiting: list[Example] = []
        characters = 0
        for document, parse, pairs in examples:
            waiting.append(Example(document, parse, [Pair(*pair.spans) for pair in pairs]))
            characters += len(document.text) + 1
            if characters >= _CHARACTERS_AT_ONCE[self.device]:
                yield from self._predict(waiting, explain)
                waiting, characters = [], 0
        yield from self._predict(waiting, explain)

    def covers(self, document: Document) -> bool:
        """False only if the run has a model for each domain and none for this document's."""
        return None in self.models or document.domain_name in self.models

    def _predict(self, examples: list[Example], explain: bool) -> list[list[Prediction]]:
        found: dict[int, list[Prediction]] = {}
        groups: defaultdict[str | None, list[int]] = defaultdict(list)
        for number, (document, parse, pairs) in enumerate(examples):
            if pairs and parse.tokens:
                groups[self.domain_of(document)].append(number)
            else:
                why = Explanation(reasons=("The text has no words.",)) if explain else None
                found[number] = [Prediction(*pair.spans, 0.0, 0, why) for pair in pairs]
        for domain, numbers in groups.items():
            found.update(zip(numbers, self.models[domain]([examples[i] for i in numbers], explain), strict=True))
        return [found[number] for number in range(len(examples))]

    def domain_of(self, document: Document) -> str | None:
        if None in self.models:
            return None
        if self.covers(document):
            return document.domain_name
        raise InputError(
            f"Document {document.id} has the domain {document.domain_name}, and this run has models only for "
            f"{', '.join(map(str, self.models))}. Give it one of those, or train one model for all domains."
        )


def load_resolver(folder: Path, device: str = "auto") -> Resolver:
    manifest = finished_manifest(folder, TASK)
    with reading_run(folder):
        config = PairConfig.from_record(manifest["config"])
        return open_models(folder, config, manifest["domains"], Knowledge.load(folder), choose_device(device))


def open_models(
    folder: Path, config: PairConfig, domains: Sequence[str | None], knowledge: Knowledge, device: str
) -> Resolver:
    method = VARIANTS[config.variant].method
    if method == "rules":
        return Resolver({None: partial(_by_rules, knowledge)}, device, knowledge, {})
    learnt = {}
    for number, domain in enumerate(domains):
        own = model_folder(folder, number)
        calibration = Calibration(**json.loads((own / OUTCOME).read_bytes())["calibration"])
        scorer = TreeScorer.load(own, knowledge) if method == "trees" else NeuralScorer(config, knowledge, device, own)
        learnt[domain] = scorer, calibration
    return Resolver({domain: partial(_calibrated, *own) for domain, own in learnt.items()}, device, knowledge, learnt)


def _calibrated(
    scorer: NeuralScorer | TreeScorer, calibration: Calibration, examples: Sequence[Example], explain: bool
) -> list[list[Prediction]]:
    predictions = []
    for example, scored in zip(examples, scorer.score(examples, explain), strict=True):
        rows = zip(example.pairs, calibration.probabilities([score for score, _ in scored]), scored, strict=True)
        predictions.append(
            [Prediction(*pair.spans, p, int(p >= calibration.threshold), why) for pair, p, (_, why) in rows]
        )
    return predictions


def _by_rules(knowledge: Knowledge, examples: Sequence[Example], explain: bool) -> list[list[Prediction]]:
    predictions = [rules.predict(*example, knowledge) for example in examples]
    return predictions if explain else [[replace(one, explanation=None) for one in own] for own in predictions]
