"""Which (mention, anaphor) pairs are worth a label or a prediction."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from core.documents import Document, Pair, Span
from core.proposals.mentions import propose_mentions
from core.text.lexicon import DEMONSTRATIVES
from core.text.mention_traits import Form, Topics, Traits, describe, opens_reply
from core.text.parses import Parse

_NEAREST_LABELLED = 6
# Proposed mentions are denser than labelled ones, so an anaphor looks further back and takes the most prominent.
_WINDOW = 30
_SAME_HEAD = 4
_PARTICIPANTS = 4
_DETERMINERS = ("the", "a", "an", "my", "this")


class _Quota(NamedTuple):
    """Besides those with its head word, an anaphor gets up to `most` mentions that reach `floor`, and never none."""

    most: int
    floor: float


# Set on the training and dev reviews. `python -m benchmarks.proposals` shows the cost of a change.
_FOR_IT = _Quota(10, -2.0)
_FOR_OTHER_PRONOUN = _Quota(5, -math.inf)
_FOR_PRODUCT = _Quota(8, -2.0)
_FOR_THAT_OR_NAME = _Quota(2, 0.0)
_FOR_DESCRIPTION = _Quota(2, 2.0)

MAX_PER_ANAPHOR = _SAME_HEAD + _FOR_IT.most


def propose_pairs(document: Document, parse: Parse) -> tuple[Pair, ...]:
    """Unlabelled candidates, ordered by anaphor and then by mention, and at most MAX_PER_ANAPHOR for each anaphor."""
    mentions = [describe(document, parse, span) for span in propose_mentions(document, parse)]
    topics = Topics.of(document, mentions)
    handles = {mention.span for mention in mentions if opens_reply(document, parse, mention)}
    pairs: list[Pair] = []
    for anaphor, earlier in _anaphors(document, mentions, _WINDOW):
        others = [mention for mention in earlier if mention.span not in handles]
        if anaphor.span in handles:
            chosen = [mention for mention in others if mention.key == anaphor.key][-1:]
        elif anaphor.is_participant and document.is_thread:
            addressed = [m for m in earlier if m.span in handles and m.turn == anaphor.turn and anaphor.person == 2]
            chosen = addressed[:1] + _for_participant(others)
        else:
            chosen = _choose(anaphor, others, topics)
        pairs += (Pair(span, anaphor.span) for span in sorted(mention.span for mention in chosen))
    return tuple(pairs)


def labelled_pairs(document: Document, parse: Parse) -> tuple[Pair, ...]:
    """The document's own labelled pairs if it has any, else each anaphor of its chains with the nearest mentions."""
    if labelled := tuple(pair for pair in document.pairs if pair.label is not None):
        return labelled
    chains: defaultdict[Span, set[int]] = defaultdict(set)
    for number, chain in enumerate(document.chains or ()):
        for span in chain.mentions:
            chains[span].add(number)
    mentions = [describe(document, parse, span) for span in sorted(chains)]
    return tuple(
        Pair(mention.span, anaphor.span, label=int(bool(chains[mention.span] & chains[anaphor.span])))
        for anaphor, earlier in _anaphors(document, mentions, _NEAREST_LABELLED)
        for mention in earlier
    )


def can_be_anaphor(document: Document, mention: Traits) -> bool:
    if mention.is_participant and not document.is_thread:  # In a review "I" is the writer, but "mine" is a product.
        return mention.key in ("mine", "ours")
    return mention.form is not Form.INDEFINITE and (mention.form is not Form.NAME or document.is_thread)


def can_be_mention(document: Document, mention: Traits) -> bool:
    """Of pronouns, only a thread's "I" and "you" can be the earlier side of a pair."""
    return mention.form is not Form.PRONOUN or (mention.is_participant and document.is_thread)


def _anaphors(document: Document, mentions: Iterable[Traits], nearest: int) -> Iterator[tuple[Traits, list[Traits]]]:
    """Each anaphor, with the nearest mentions that end before it."""
    recent: deque[Traits] = deque(maxlen=2 * nearest)
    for mention in mentions:
        if can_be_anaphor(document, mention):
            yield mention, [earlier for earlier in recent if earlier.span.end <= mention.span.start][-nearest:]
        if can_be_mention(document, mention):
            recent.append(mention)


def _for_participant(earlier: list[Traits]) -> list[Traits]:
    pronouns = [mention for mention in earlier if mention.is_participant]
    speakers = [mention for mention in earlier if not mention.is_participant and _can_speak(mention)]
    handles = [mention for mention in speakers[:-1] if mention.form is Form.USERNAME]
    return pronouns[-_PARTICIPANTS:] + speakers[-1:] + handles[-1:]


def _can_speak(mention: Traits) -> bool:
    return (mention.human or mention.group) and mention.form is not Form.HASHTAG


def _choose(anaphor: Traits, earlier: list[Traits], topics: Topics) -> list[Traits]:
    if not _can_speak(anaphor):
        earlier = [mention for mention in earlier if not mention.is_participant]
    same = [mention for mention in earlier if _share_a_word(mention, anaphor)][-_SAME_HEAD:]
    nearest_first = [mention for mention in reversed(earlier) if mention not in same]
    scored = [
        (_prominence(mention, anaphor, topics) - 1.5 * math.log1p(between), mention.span, mention)
        for between, mention in enumerate(nearest_first)
    ]
    scored.sort(key=lambda row: row[:2], reverse=True)
    quota = _quota(anaphor, topics)
    likely = [mention for score, _, mention in scored[: quota.most] if score >= quota.floor]
    return same + likely or [mention for _, _, mention in scored[:1]]


def _share_a_word(mention: Traits, anaphor: Traits) -> bool:
    """As in "a Kestrel kettle" and "the Kestrel", or "Kestrel" and "the Kestrel kettle"."""
    if anaphor.form is Form.PRONOUN:
        return False
    return anaphor.key in (mention.key, *mention.modifiers) or (mention.is_named and mention.key in anaphor.modifiers)


def _quota(anaphor: Traits, topics: Topics) -> _Quota:
    if anaphor.key == "that" or anaphor.is_named:
        return _FOR_THAT_OR_NAME
    if anaphor.form is Form.PRONOUN:
        return _FOR_OTHER_PRONOUN if anaphor.plural or anaphor.human else _FOR_IT
    is_product = anaphor.is_vague or anaphor.proper or anaphor.first in DEMONSTRATIVES or anaphor.key in topics.main
    return _FOR_PRODUCT if is_product else _FOR_DESCRIPTION


def _prominence(mention: Traits, anaphor: Traits, topics: Topics) -> float:
    return (
        1.5 * (mention.form is not Form.INDEFINITE or mention.first in _DETERMINERS)
        + 2.0 * (mention.first in DEMONSTRATIVES or mention.is_vague)
        + 1.5 * (mention.key in topics.main)
        + 0.5 * (mention.key in topics.repeated)
        + mention.proper * (2.0 if mention.first in _DETERMINERS else 0.5)
        + 0.5 * (mention.sentence == 0)
        + 1.0 * (mention.role in ("nsubj", "nsubjpass", "dobj"))
        - 3.0 * (mention.plural != anaphor.plural and not (anaphor.plural and mention.group))
        - 3.0 * (mention.human != anaphor.human and not anaphor.plural and not (anaphor.human and mention.is_named))
    )
