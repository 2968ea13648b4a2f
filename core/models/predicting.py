"""From documents to documents with a model's chains and pairs: the one pipeline behind every way of asking."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from core.documents import Document, Pair
from core.models.chains.pair_answers import answer_pairs, linking_pairs
from core.models.contract import Model, Parsed
from core.predictions import Prediction, without_labels

_EXPLANATION, _CHOICES = "explanation", "mention_choices"


def predict_documents(model: Model, documents: Iterable[Document], **options: bool) -> Iterator[Parsed]:
    """Parses the documents, and goes on as `predict_parsed`."""
    from core.text.parsing import parse_documents

    documents, to_parse = tee(documents)
    return predict_parsed(model, zip(documents, parse_documents(to_parse), strict=True), **options)


def predict_parsed(
    model: Model,
    parsed: Iterable[Parsed],
    *,
    own_pairs: bool = True,
    links: bool = True,
    explain: bool = False,
    singletons: bool = False,
) -> Iterator[Parsed]:
    """Drops people's labels, so that nothing in the result can be taken for a prediction when it is not one.

    With `own_pairs`, a document that has pairs is asked about those. Any other gets the pairs that the model proposed
    or, if it proposes none and `links` is set, those that hold its chains together.
    """
    bare, to_resolve = tee(
        (without_labels(document if own_pairs else replace(document, pairs=())), parse) for document, parse in parsed
    )
    results = model.resolve(to_resolve, explain=explain, from_asked=True)
    for (document, parse), resolved in zip(bare, results, strict=True):
        answers = resolved.answers or resolved.proposed
        if links and not answers:
            answers = tuple(answer_pairs(resolved, parse, linking_pairs(resolved), explain))
        asked = document.pairs or [Pair(answer.mention, answer.anaphor) for answer in answers]
        extra = {name: value for name, value in document.extra.items() if name != _CHOICES}
        if explain and resolved.choices:
            extra[_CHOICES] = [choice.to_record() for choice in resolved.choices]
        chains = resolved.chains + resolved.singletons if singletons else resolved.chains
        in_order = tuple(sorted(chains, key=lambda chain: chain.mentions))
        pairs = tuple(map(_predicted, asked, answers))
        yield replace(document, chains=in_order, singletons=singletons, pairs=pairs, extra=extra), parse


def _predicted(pair: Pair, prediction: Prediction) -> Pair:
    extra = {name: value for name, value in pair.extra.items() if name != _EXPLANATION}
    if prediction.explanation:
        extra[_EXPLANATION] = prediction.explanation.to_record()
    return replace(pair, label=prediction.label, probability=prediction.probability, extra=extra)
