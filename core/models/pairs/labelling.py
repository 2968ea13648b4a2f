"""From documents to documents with predicted pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from core.candidates import propose_pairs
from core.documents import Document, Pair
from core.models.pairs.datasets import Example
from core.models.pairs.resolver import Resolver
from core.parsing import parse_documents
from core.predictions import Prediction

_EXPLANATION = "explanation"


def label_documents(resolver: Resolver, documents: Iterable[Document], explain: bool = False) -> Iterator[Document]:
    """Scores each document's own pairs, or proposed ones if it has none.

    People's labels are dropped, so that nothing in the result can be taken for a prediction when it is not one.
    """
    bare, to_parse = tee(map(_without_labels, documents))
    examples, to_score = tee(
        Example(document, parse, document.pairs or propose_pairs(document, parse))
        for document, parse in zip(bare, parse_documents(to_parse), strict=True)
    )
    for (document, _, pairs), predictions in zip(examples, resolver.predict_many(to_score, explain), strict=True):
        yield replace(document, pairs=tuple(map(_predicted, pairs, predictions)))


def _without_labels(document: Document) -> Document:
    return replace(
        document,
        pairs=tuple(replace(pair, label=None, probability=None) for pair in document.pairs),
        chains=None,
        singletons=None,
        judgements=(),
        adjudications=(),
        chain_judgements=(),
        chain_adjudications=(),
    )


def _predicted(pair: Pair, prediction: Prediction) -> Pair:
    extra = {name: value for name, value in pair.extra.items() if name != _EXPLANATION}
    if prediction.explanation:
        extra[_EXPLANATION] = prediction.explanation.to_record()
    return replace(pair, label=prediction.label, probability=prediction.probability, extra=extra)
