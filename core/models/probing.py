"""Measuring what each knowledge phrase does to a prediction, by predicting again without it."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, fields

from core.documents import Span
from core.evaluation.analysis.probes import PhraseEffect, Probe
from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.predictions import Prediction
from core.text.parses import Parse


@dataclass(frozen=True, eq=False)
class _Hiding(Knowledge):
    """No other phrase moves up into a hidden one's place, so a change in the prediction is that phrase's alone."""

    hidden: Set[str] = frozenset()

    def phrases(self, domain: str | None, parse: Parse, mention: Span) -> tuple[Phrase, ...]:
        return tuple(phrase for phrase in super().phrases(domain, parse, mention) if phrase.text not in self.hidden)


def switch_phrases(
    knowledge: Knowledge,
    phrases: Sequence[Phrase],
    off: Set[str],
    predict: Callable[[Sequence[Knowledge]], Sequence[Prediction]],
) -> Probe:
    """`predict` answers one pair under each view of the knowledge, and explains the first answer."""
    tables = {table.name: getattr(knowledge, table.name) for table in fields(Knowledge)}
    views = [_Hiding(**tables, hidden=hidden) for hidden in (off, *(off ^ {phrase.text} for phrase in phrases))]
    prediction, *switched = predict(views)
    effects = (
        PhraseEffect(phrase.text, phrase.source, phrase.text not in off, other.probability)
        for phrase, other in zip(phrases, switched, strict=True)
    )
    return Probe(prediction, tuple(effects))
