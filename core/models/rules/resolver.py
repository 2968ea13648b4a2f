"""A resolver that needs no training: suggestions and a baseline for a project with no labels yet.

Each mention weighs the earlier ones by fixed cues, against starting a chain of its own. A pair's probability is the
chance that the choices put both in one chain, so "it" is linked to every earlier mention of its antecedent too.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.documents import Document, Pair, Span
from core.knowledge.lookup import Knowledge
from core.knowledge.phrases import Phrase
from core.models.rules.rule_cues import CUES, Setting, cues_between, participants
from core.predictions import Explanation, Prediction
from core.proposals.mentions import propose_mentions
from core.text.mention_traits import Form, Topics, Traits, describe, opens_reply
from core.text.parses import Parse
from core.text.words import fold

THRESHOLD = 0.4

# The cues are weighed link by link, and doubts multiply along a chain. These two make up for it; set on dev.
_SHARPNESS = 1.5
_NO_ANTECEDENT = -1.0
_WINDOW = 40
_DRAWS = 400
_REASONS = 4
# A cue worth less than this is left out of the reasons.
_TELLING = 0.5


class Choices(NamedTuple):
    """A document's mentions in text order and, for each, the cues towards its possible antecedents by index."""

    mentions: list[Traits]
    cues: list[dict[int, list[str]]]


def predict(
    document: Document, parse: Parse, pairs: Sequence[Pair], knowledge: Knowledge | None = None
) -> list[Prediction]:
    """One prediction for each pair, in order. The document's own labels are not read."""
    if not pairs:
        return []
    choices = gather_choices(document, parse, pairs, knowledge)
    chances = [_chances(cues) for cues in choices.cues]
    chains = _draw_chains(choices, chances)
    favourites = _favourites(choices, chances)
    number = {mention.span: index for index, mention in enumerate(choices.mentions)}
    predictions = []
    for pair in pairs:
        first, second = sorted((number[pair.mention], number[pair.anaphor]))
        probability = (np.count_nonzero(chains[first] == chains[second]) + 0.5) / (_DRAWS + 1)
        label = int(probability >= THRESHOLD)
        reasons = _reasons(parse.text, choices, favourites[second], first, second, bool(label))
        predictions.append(Prediction(*pair.spans, float(probability), label, Explanation(reasons=reasons)))
    return predictions


def gather_choices(document: Document, parse: Parse, pairs: Sequence[Pair], knowledge: Knowledge | None) -> Choices:
    """Proposed mentions compete with those of the pairs, so that a pair asked alone meets the same rivals."""
    given = [describe(document, parse, span) for span in {span for pair in pairs for span in pair.spans}]
    heads = {mention.head for mention in given}
    proposed = (describe(document, parse, span) for span in propose_mentions(document, parse))
    rivals = [
        mention for mention in proposed if mention.head not in heads and not opens_reply(document, parse, mention)
    ]
    mentions = sorted(given + rivals, key=lambda mention: mention.span)
    phrases = {m.span: knowledge.phrases(document.domain, parse, m.span) for m in mentions} if knowledge else {}
    kinds, told = _head_words(phrases, "kind-of", "user"), _head_words(phrases, "user")
    topics, stands_for = Topics.of(document, mentions), participants(document, parse, mentions)
    setting = Setting(document, parse, topics, kinds, told, stands_for)
    number = {mention.span: index for index, mention in enumerate(mentions)}
    reach = [set(range(max(0, index - _WINDOW), index)) for index in range(len(mentions))]
    for pair in pairs:
        first, second = sorted((number[pair.mention], number[pair.anaphor]))
        reach[second].add(first)
    cues = []
    for anaphor, earlier in zip(mentions, reach, strict=True):
        antecedents, between = {}, 0
        for index in sorted(earlier, reverse=True):
            mention = mentions[index]
            if _may_link(mention, anaphor):
                antecedents[index] = list(cues_between(mention, anaphor, between, setting))
            between += not mention.is_participant
        cues.append(antecedents)
    return Choices(mentions, cues)


def _may_link(mention: Traits, anaphor: Traits) -> bool:
    """A span of white space has no head, and a phrase is not the same thing as a part of it."""
    reflexive = anaphor.key.endswith(("self", "selves")) and mention.span != anaphor.span
    return min(mention.head, anaphor.head) >= 0 and (reflexive or not mention.span.overlaps(anaphor.span))


def _head_words(phrases: Mapping[Span, Sequence[Phrase]], *sources: str) -> dict[Span, frozenset[str]]:
    return {
        span: frozenset(fold(phrase.words[phrase.head]) for phrase in known if phrase.source in sources)
        for span, known in phrases.items()
    }


def _chances(cues: dict[int, list[str]]) -> NDArray[np.float64]:
    """[antecedents + 1]: a softmax whose last entry is "none of them"."""
    scores = [sum(CUES[name].weight for name in names) for names in cues.values()]
    odds = np.exp(_SHARPNESS * np.array([*scores, _NO_ANTECEDENT]))
    return odds / odds.sum()


def _draw_chains(choices: Choices, chances: list[NDArray[np.float64]]) -> NDArray[np.int32]:
    """[mentions, draws]: each mention's chain, named by its first mention. The seed is fixed, so results repeat."""
    random, draws = np.random.default_rng(0), np.arange(_DRAWS)
    chains = np.empty((len(choices.mentions), _DRAWS), np.int32)
    for index, (cues, chance) in enumerate(zip(choices.cues, chances, strict=True)):
        chains[index] = index
        # Evenly spaced and shuffled, so that each antecedent gets exactly its share of the draws.
        picks = np.searchsorted(np.cumsum(chance[:-1]), (random.permutation(_DRAWS) + 0.5) / _DRAWS)
        chains[index] = chains[np.array([*cues, index])[picks], draws]
    return chains


def _favourites(choices: Choices, chances: list[NDArray[np.float64]]) -> list[int | None]:
    """Each mention's likeliest antecedent, followed back through "it" and "they" to a phrase that a reader can find."""
    favourites: list[int | None] = []
    for cues, chance in zip(choices.cues, chances, strict=True):
        best = [*cues, None][int(chance.argmax())]
        if best is not None and favourites[best] is not None:
            mention = choices.mentions[best]
            best = favourites[best] if mention.form is Form.PRONOUN and not mention.is_participant else best
        favourites.append(best)
    return favourites


def _reasons(text: str, choices: Choices, best: int | None, first: int, second: int, linked: bool) -> tuple[str, ...]:
    """The strongest cues that agree with the answer, and where else the anaphor points."""
    options = choices.cues[second]
    if first not in options:
        return ("One lies inside the other, or holds no word.",)
    cues = sorted((CUES[name] for name in options[first]), key=lambda cue: -abs(cue.weight))
    reasons = [cue.reason for cue in cues if cue.reason and cue.weight * (1 if linked else -1) >= _TELLING][:_REASONS]
    if best is None and not linked:
        reasons.append("The anaphor most likely refers to nothing earlier.")
    elif best is not None and best != first:
        rival = choices.mentions[best].span.of(text)
        reasons.append(f"They are linked through “{rival}”." if linked else f"“{rival}” fits the anaphor better.")
    elif best == first and not linked:
        reasons.append("It is the likeliest antecedent, but others come close.")
    return tuple(reasons) or ("No other antecedent fits better.",)
