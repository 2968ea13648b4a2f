"""Measuring what each knowledge phrase does to a prediction, by predicting again without it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, fields, replace

import torch

from core.documents import Document, Pair, Span
from core.evaluation.analysis.probes import PhraseEffect, Probe
from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.models.pairs.datasets import Example
from core.models.pairs.explaining import explain_pairs
from core.models.pairs.neural import NeuralScorer, Scored
from core.models.pairs.resolver import Resolver
from core.models.rules import resolver as rules
from core.predictions import Prediction
from core.text.parses import Parse


@dataclass(frozen=True, eq=False)
class _Hiding(Knowledge):
    """No other phrase moves up into a hidden one's place, so a change in the prediction is that phrase's alone."""

    hidden: Set[str] = frozenset()

    def phrases(self, domain: str | None, parse: Parse, mention: Span) -> tuple[Phrase, ...]:
        return tuple(phrase for phrase in super().phrases(domain, parse, mention) if phrase.text not in self.hidden)


def probe(resolver: Resolver, document: Document, parse: Parse, pair: Pair, off: Set[str]) -> Probe:
    """The prediction without the phrases that are `off`, and with each of the mention's phrases switched in turn."""
    phrases = resolver.knowledge.phrases(document.domain, parse, pair.mention)
    tables = {table.name: getattr(resolver.knowledge, table.name) for table in fields(Knowledge)}
    views = [_Hiding(**tables, hidden=hidden) for hidden in (off, *(off ^ {phrase.text} for phrase in phrases))]
    prediction, *switched = _predict_knowing(resolver, Example(document, parse, [pair]), views)
    effects = (
        PhraseEffect(phrase.text, phrase.source, phrase.text not in off, other.probability)
        for phrase, other in zip(phrases, switched, strict=True)
    )
    return Probe(prediction, tuple(effects))


def _predict_knowing(resolver: Resolver, example: Example, views: Sequence[Knowledge]) -> list[Prediction]:
    """The example's one pair under each view. The first prediction is explained."""
    if not resolver.learnt:
        return [rules.predict(*example, view)[0] for view in views]
    scorer, calibration = resolver.learnt[resolver.domain_of(example.document)]
    if isinstance(scorer, NeuralScorer):
        scored = _score_knowing(scorer, example, views)
    else:
        scored = [replace(scorer, knowledge=view).score([example], explain=True)[0][0] for view in views]
    probabilities = calibration.probabilities([score for score, _ in scored])
    return [
        Prediction(*example.pairs[0].spans, probability, int(probability >= calibration.threshold), why)
        for probability, (_, why) in zip(probabilities, scored, strict=True)
    ]


def _score_knowing(scorer: NeuralScorer, example: Example, views: Sequence[Knowledge]) -> list[Scored]:
    """The encoder never sees the knowledge, so it reads the text once for all views."""
    pieces = scorer.encoder.cut(example.parse)
    batch = [replace(scorer.builder, knowledge=view).build(example, pieces)[0] for view in views]
    with torch.inference_mode(), scorer.autocast():
        scores = scorer(batch, scorer.encode(batch[:1]) * len(batch))
        why = explain_pairs(example.parse, batch[0], scores[0])[0]
    return [(own.total.item(), None if number else why) for number, own in enumerate(scores)]
