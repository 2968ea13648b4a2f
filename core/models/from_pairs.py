"""The contract, for resolvers that score pairs: their chains are built from the pairs that they accept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from core.documents import Document, Pair
from core.labels.links import predicted_chains
from core.models.contract import Parsed
from core.predictions import Prediction, Resolved
from core.proposals.candidates import propose_pairs
from core.text.parses import Parse

Question = tuple[Document, Parse, Sequence[Pair]]


class FromPairs(ABC):
    @abstractmethod
    def predict_many(self, questions: Iterable[Question], explain: bool = False) -> Iterator[list[Prediction]]:
        """Gives one prediction for each pair of each question, in order."""

    def predict(
        self, document: Document, parse: Parse, pairs: Sequence[Pair], explain: bool = False
    ) -> list[Prediction]:
        return next(self.predict_many([(document, parse, pairs)], explain))

    def resolve(
        self, parsed: Iterable[Parsed], *, explain: bool = False, from_asked: bool = False, states: bool = False
    ) -> Iterator[Resolved]:
        questions, to_score = tee(
            (document, parse, () if from_asked and document.pairs else propose_pairs(document, parse))
            for document, parse in parsed
        )
        scored = self.predict_asked_and_proposed(to_score, explain)
        for (document, _, _), (answers, proposed) in zip(questions, scored, strict=True):
            chains = predicted_chains(answers if from_asked and document.pairs else proposed)
            yield Resolved(chains, answers=tuple(answers), proposed=tuple(proposed))

    def predict_asked_and_proposed(
        self, questions: Iterable[Question], explain: bool
    ) -> Iterator[tuple[list[Prediction], list[Prediction]]]:
        """Scores the document's own pairs and the question's in one pass, as no pair's score depends on another."""
        waiting, to_score = tee(
            (document, parse, pairs, list(dict.fromkeys(pair.spans for pair in (*document.pairs, *pairs))))
            for document, parse, pairs in questions
        )
        distinct = ((document, parse, [Pair(*two) for two in spans]) for document, parse, _, spans in to_score)
        for (document, _, pairs, spans), scored in zip(waiting, self.predict_many(distinct, explain), strict=True):
            by_spans = dict(zip(spans, scored, strict=True))
            yield [by_spans[pair.spans] for pair in document.pairs], [by_spans[pair.spans] for pair in pairs]
