"""From documents to documents with a run's predictions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from core.documents import Document, Pair
from core.models.chains.pair_answers import answer_pairs
from core.models.chains.resolver import ChainResolver
from core.models.pairs.datasets import Example
from core.models.resolving import AnyResolver, Parsed
from core.predictions import Prediction
from core.proposals.candidates import propose_pairs
from core.text.parsing import parse_documents

_EXPLANATION, _CHOICES = "explanation", "mention_choices"


def label_documents(resolver: AnyResolver, documents: Iterable[Document], explain: bool = False) -> Iterator[Document]:
    """Scores each document's own pairs. A chain run also finds its chains; a pair run proposes pairs if it has none.

    People's labels are dropped, so that nothing in the result can be taken for a prediction when it is not one.
    """
    bare, to_parse = tee(map(_without_labels, documents))
    parsed = zip(bare, parse_documents(to_parse), strict=True)
    if isinstance(resolver, ChainResolver):
        yield from _with_chains(resolver, parsed, explain)
        return
    examples, to_score = tee(Example(one, parse, one.pairs or propose_pairs(one, parse)) for one, parse in parsed)
    for (document, _, pairs), predictions in zip(examples, resolver.predict_many(to_score, explain), strict=True):
        yield replace(document, pairs=tuple(map(_predicted, pairs, predictions)))


def _with_chains(resolver: ChainResolver, parsed: Iterable[Parsed], explain: bool) -> Iterator[Document]:
    parsed, to_resolve = tee(parsed)
    for (document, parse), resolved in zip(parsed, resolver.resolve_many(to_resolve), strict=True):
        pairs = map(_predicted, document.pairs, answer_pairs(resolved, parse, document.pairs, explain))
        extra = {name: value for name, value in document.extra.items() if name != _CHOICES}
        if explain:
            extra[_CHOICES] = [choice.to_record() for choice in resolved.choices]
        yield replace(document, chains=resolved.chains, singletons=False, pairs=tuple(pairs), extra=extra)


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
