"""Using a trained pair run. Every variant answers through the same methods."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from core.documents import Document, Pair
from core.errors import InputError
from core.evaluation.analysis.probes import Probe
from core.knowledge.lookup import Knowledge, Source
from core.models.calibration import Calibration
from core.models.curating import curated
from core.models.devices import choose_device
from core.models.from_pairs import FromPairs, Question
from core.models.manifest import finished_run
from core.models.pairs.boosted_trees import TreeScorer
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import Example
from core.models.pairs.neural import NeuralScorer, Scored
from core.models.pairs.variants import VARIANTS
from core.models.probing import switch_phrases
from core.models.rules.model import RuleModel
from core.models.runs import OUTCOME, model_folder, reading_run
from core.predictions import Explanation, Prediction
from core.text.parses import Parse

TASK: Final = "pairs"
# How much text is scored before any of it is handed back: a second or so of work.
_CHARACTERS_AT_ONCE = {"cpu": 2_000, "mps": 20_000, "cuda": 200_000}


@dataclass(frozen=True)
class PairResolver(FromPairs):
    """`learnt` has one model for each domain, or under None one for all. `without` is what an ablation leaves out."""

    learnt: Mapping[str | None, tuple[NeuralScorer | TreeScorer, Calibration]]
    device: str
    knowledge: Knowledge
    without: tuple[Source, ...] = ()

    def predict_many(self, questions: Iterable[Question], explain: bool = False) -> Iterator[list[Prediction]]:
        waiting: list[Example] = []
        characters = 0
        for document, parse, pairs in questions:
            waiting.append(Example(document, parse, [Pair(*pair.spans) for pair in pairs]))
            characters += len(document.text) + 1
            if characters >= _CHARACTERS_AT_ONCE[self.device]:
                yield from self._predict(waiting, explain)
                waiting, characters = [], 0
        yield from self._predict(waiting, explain)

    def knowing(self, knowledge: Knowledge) -> "PairResolver":
        known = curated(self.knowledge, knowledge).without(*self.without)
        learnt = {domain: (scorer.knowing(known), line) for domain, (scorer, line) in self.learnt.items()}
        return replace(self, learnt=learnt, knowledge=known)

    def probe(self, document: Document, parse: Parse, pair: Pair, off: Set[str]) -> Probe:
        scorer, calibration = self.learnt[self._domain_of(document)]

        def under(views: Sequence[Knowledge]) -> list[Prediction]:
            scored = scorer.score_under(Example(document, parse, [pair]), views)
            return _calibrated([pair] * len(views), scored, calibration)

        return switch_phrases(self.knowledge, self.knowledge.phrases(document.domain, parse, pair.mention), off, under)

    def _predict(self, examples: list[Example], explain: bool) -> list[list[Prediction]]:
        predictions: dict[int, list[Prediction]] = {}
        groups: defaultdict[str | None, list[int]] = defaultdict(list)
        for number, (document, parse, pairs) in enumerate(examples):
            if pairs and parse.tokens:
                groups[self._domain_of(document)].append(number)
            else:
                why = Explanation(reasons=("The text has no words.",)) if explain else None
                predictions[number] = [Prediction(*pair.spans, 0.0, 0, why) for pair in pairs]
        for domain, numbers in groups.items():
            scorer, calibration = self.learnt[domain]
            for number, scored in zip(numbers, scorer.score([examples[i] for i in numbers], explain), strict=True):
                predictions[number] = _calibrated(examples[number].pairs, scored, calibration)
        return [predictions[number] for number in range(len(examples))]

    def _domain_of(self, document: Document) -> str | None:
        if None in self.learnt:
            return None
        if document.domain_name in self.learnt:
            return document.domain_name
        raise InputError(
            f"Document {document.id} has the domain {document.domain_name}, and this run has models only for "
            f"{', '.join(map(str, self.learnt))}. Give it one of those, or train one model for all domains."
        )


def load_resolver(folder: Path, device: str = "auto") -> PairResolver | RuleModel:
    manifest = finished_run(folder, TASK)
    with reading_run(folder):
        config = PairConfig.from_record(manifest.config)
        return open_models(folder, config, manifest.domains, Knowledge.load(folder), choose_device(device))


def open_models(
    folder: Path, config: PairConfig, domains: Sequence[str | None], knowledge: Knowledge, device: str
) -> PairResolver | RuleModel:
    variant = VARIANTS[config.variant]
    if variant.method == "rules":
        return RuleModel(knowledge)
    learnt = {}
    for number, domain in enumerate(domains):
        saved = model_folder(folder, number)
        calibration = Calibration(**json.loads((saved / OUTCOME).read_bytes())["calibration"])
        is_trees = variant.method == "trees"
        scorer = TreeScorer.load(saved, knowledge) if is_trees else NeuralScorer(config, knowledge, device, saved)
        learnt[domain] = scorer, calibration
    return PairResolver(learnt, device, knowledge, tuple(variant.without))


def _calibrated(pairs: Sequence[Pair], scored: Sequence[Scored], calibration: Calibration) -> list[Prediction]:
    rows = zip(pairs, calibration.probabilities([score for score, _ in scored]), scored, strict=True)
    return [Prediction(*pair.spans, p, int(p >= calibration.threshold), why) for pair, p, (_, why) in rows]
