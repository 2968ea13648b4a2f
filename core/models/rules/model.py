"""The rules behind the resolver contract."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

from core.documents import Document, Pair
from core.evaluation.analysis.probes import Probe
from core.knowledge.lookup import Knowledge
from core.models.curating import curated
from core.models.from_pairs import FromPairs, Question
from core.models.probing import switch_phrases
from core.models.rules.resolver import predict
from core.predictions import Prediction
from core.text.parses import Parse


@dataclass(frozen=True)
class RuleModel(FromPairs):
    knowledge: Knowledge = field(default_factory=Knowledge)

    def predict_many(self, questions: Iterable[Question], explain: bool = False) -> Iterator[list[Prediction]]:
        for question in questions:
            predictions = predict(*question, self.knowledge if self.knowledge.sources else None)
            yield predictions if explain else [replace(prediction, explanation=None) for prediction in predictions]

    def predict_asked_and_proposed(
        self, questions: Iterable[Question], explain: bool
    ) -> Iterator[tuple[list[Prediction], list[Prediction]]]:
        """Scores them apart, because the mentions of the pairs in one call compete."""
        for document, parse, pairs in questions:
            yield self.predict(document, parse, document.pairs, explain), self.predict(document, parse, pairs, explain)

    def knowing(self, knowledge: Knowledge) -> "RuleModel":
        return RuleModel(curated(self.knowledge, knowledge))

    def probe(self, document: Document, parse: Parse, pair: Pair, off: Set[str]) -> Probe:
        def under(views: Sequence[Knowledge]) -> list[Prediction]:
            return [predict(document, parse, [pair], view)[0] for view in views]

        return switch_phrases(self.knowledge, self.knowledge.phrases(document.domain, parse, pair.mention), off, under)
