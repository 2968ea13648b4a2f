"""The cues of the rule-based resolver: what each is worth in log-odds, how it reads, and when it holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from core.documents import Document, Span
from core.text.lexicon import DEMONSTRATIVES, is_username
from core.text.mention_traits import Form, Topics, Traits
from core.text.parses import Parse
from core.text.words import fold, word_set


class Cue(NamedTuple):
    """A cue without a reason only sets the odds for a kind of phrase, and is not shown."""

    weight: float
    reason: str = ""


# `python -m benchmarks.rule_weights` sets these on training documents.
CUES = {
    "participant": Cue(-1.6),
    "I and you": Cue(2.8, 'One speaker\'s "I" is the other\'s "you".'),
    "we and you": Cue(0.9, 'One speaker\'s "we" is the other\'s "you".'),
    "named participant": Cue(0.5, "The name is that of the participant whom the pronoun stands for."),
    "one and many": Cue(-2.3, '"I" and "we" are not the same.'),
    "other participant": Cue(-2.5, "They stand for different participants."),
    "same speaker and word": Cue(3.3, "Both pronouns stand for the same participant."),
    "no participant": Cue(-4.4, "Only one of them stands for someone in the conversation."),
    "it": Cue(-2.8),
    "they": Cue(-1.3),
    "he or she": Cue(-0.3),
    "this": Cue(-3.8),
    "that": Cue(-5.5),
    "same pronoun": Cue(1.8, "The same pronoun is used for both."),
    "after pronoun": Cue(0.4, "The mention is another pronoun."),
    "number clash": Cue(-2.8, "One is singular and the other plural."),
    "organisation": Cue(-0.8, "The mention is singular, though it may stand for a group."),
    "animacy clash": Cue(-2.7, "They differ in gender, or only one is a person."),
    "person": Cue(1.0, "The mention is a person or a name."),
    "same clause": Cue(-1.2, "Two arguments of one verb are seldom the same thing."),
    "binds": Cue(1.6, "The mention is the subject of the pronoun's own clause."),
    "subject": Cue(1.0, "The mention is a subject."),
    "object": Cue(0.9, "The mention is a direct object."),
    "pointed at": Cue(1.1, 'The mention is singled out by "this" or "my".'),
    "bare": Cue(-0.8, "The mention has no determiner."),
    "topic": Cue(0.8, "The mention is what the text is about."),
    "named": Cue(-0.8),
    "nearest": Cue(0.5, "It is the nearest mention."),
    "near": Cue(0.4, "Few mentions lie between them."),
    "far": Cue(-0.7, "Many mentions lie between them."),
    "same sentence": Cue(1.6, "They are in the same sentence."),
    "last sentence": Cue(0.7, "The mention is in the sentence before."),
    "definite": Cue(-4.6),
    "demonstrative": Cue(-3.2),
    "name": Cue(-5.4),
    "ordinal": Cue(-5.0),
    "indefinite": Cue(-6.5, "An indefinite phrase usually brings in something new."),
    "same head": Cue(4.4, "They have the same head word."),
    "same words": Cue(1.5, "They have the same modifiers."),
    "modifier clash": Cue(-0.6, "Their modifiers differ."),
    "new modifier": Cue(-0.7, "The anaphor adds a description."),
    "contrast": Cue(-0.7, 'A word such as "other" or "old" sets one of them apart.'),
    "shared name": Cue(3.7, "One contains the other's name or head word."),
    "kind of": Cue(1.5, "A kind-of link or a user's phrase joins the two."),
    # Not fitted: a person has said so, and it counts as the same head word does.
    "told": Cue(4.4, "One of the project's pinned or added phrases says that they are the same kind of thing."),
    "both topics": Cue(0.8, "Both name what the text is about."),
    "general word": Cue(1.5, 'One is a general word such as "product", and the other may be the product.'),
    "name and topic": Cue(0.8, "One is a name, and the other what the text is about."),
    "noun number clash": Cue(-1.7, "One is singular and the other plural."),
    "noun after pronoun": Cue(2.4, "The text has spoken of it only by pronoun."),
    "noun far": Cue(-0.4, "Many mentions lie between them."),
    "noun indefinite": Cue(-0.6, "The mention is a bare or general phrase."),
}

_PRONOUN_CLASSES = {
    **dict.fromkeys(("it", "its", "itself"), "it"),
    **dict.fromkeys(("he", "him", "his", "himself"), "he"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "she"),
    "this": "this",
    "that": "that",
}
_CONTRAST = word_set("other another old previous first second last original next different replacement")
_SUBJECTS = ("nsubj", "nsubjpass")
_VOCATIVE_ROLES = ("npadvmod", "appos", "ROOT", "intj", "dep")


@dataclass(frozen=True)
class Setting:
    """What the cues read besides the two mentions. `stands_for` names the participant that a mention is.

    `kinds` has the words for what each mention is a kind of, and `told` those of them that a user gave.
    """

    document: Document
    parse: Parse
    topics: Topics
    kinds: Mapping[Span, frozenset[str]]
    told: Mapping[Span, frozenset[str]]
    stands_for: Mapping[Span, str]


def participants(document: Document, parse: Parse, mentions: list[Traits]) -> dict[Span, str]:
    """One person's "I" is another's "you". A turn addresses its first handle, or else the last other speaker."""
    speakers = [fold(turn.speaker or f"turn {number}") for number, turn in enumerate(document.turns)] or ["writer"]
    addressees, previous = [], "reader"
    for number, speaker in enumerate(speakers):
        if number and speaker != speakers[number - 1]:
            previous = speakers[number - 1]
        words = map(parse.word, parse.indices(document.turns[number].span)) if document.turns else ()
        handles = [fold(handle) for handle in takewhile(is_username, words) if fold(handle) != speaker]
        addressees.append(previous if previous in handles or not handles else handles[0])
    stands_for = {}
    for mention in mentions:
        vocative = document.is_thread and mention.form is Form.NAME and mention.role in _VOCATIVE_ROLES
        if mention.person == 1:
            stands_for[mention.span] = speakers[mention.turn]
        elif mention.form is Form.USERNAME or (mention.is_named and mention.key in speakers):
            stands_for[mention.span] = mention.key
        elif mention.person == 2 or (vocative and mention.human):
            stands_for[mention.span] = addressees[mention.turn]
    return stands_for


def cues_between(mention: Traits, anaphor: Traits, between: int, setting: Setting) -> Iterator[str]:
    """The names of the cues that hold. `between` counts the mentions that lie between the two."""
    if anaphor.is_participant or mention.is_participant:
        return _participant_cues(mention, anaphor, setting)
    if anaphor.form is Form.PRONOUN:
        return _pronoun_cues(mention, anaphor, between, setting)
    return _noun_cues(mention, anaphor, between, setting)


def _participant_cues(mention: Traits, anaphor: Traits, setting: Setting) -> Iterator[str]:
    yield "participant"
    first, second = setting.stands_for.get(mention.span), setting.stands_for.get(anaphor.span)
    if first is None or second is None:
        yield "no participant"
    elif first != second:
        yield "other participant"
    elif mention.person == anaphor.person:
        yield "same speaker and word" if mention.plural == anaphor.plural else "one and many"
    elif mention.person and anaphor.person:
        yield "we and you" if mention.plural or anaphor.plural else "I and you"
    else:
        yield "named participant"


def _pronoun_cues(mention: Traits, anaphor: Traits, between: int, setting: Setting) -> Iterator[str]:
    kind = _PRONOUN_CLASSES.get(anaphor.key, "they")
    yield "he or she" if anaphor.human else kind
    if mention.form is Form.PRONOUN:
        same = _PRONOUN_CLASSES.get(mention.key, "they") == kind
        yield "same pronoun" if same else "animacy clash" if mention.human and anaphor.human else "after pronoun"
    else:
        yield from _held(
            {
                "pointed at": mention.first in ("this", "these", "my", "our"),
                "bare": mention.form is Form.INDEFINITE and mention.first not in ("a", "an"),
                "topic": mention.key in setting.topics.main or mention.is_vague,
                "named": mention.proper,
            }
        )
    tokens = setting.parse.tokens
    governor = tokens[anaphor.head].head if anaphor.role != "poss" else tokens[tokens[anaphor.head].head].head
    shares_verb = tokens[mention.head].head == governor
    bound = anaphor.role == "poss" or anaphor.key.endswith(("self", "selves"))
    collective = anaphor.plural and mention.group and not mention.plural
    may_be_person = mention.human or mention.is_named
    gap = anaphor.sentence - mention.sentence
    yield from _held(
        {
            "organisation": collective,
            "number clash": mention.plural != anaphor.plural and not collective,
            "animacy clash": not may_be_person if anaphor.human else mention.human and not anaphor.plural,
            "person": (anaphor.human or anaphor.plural) and may_be_person and mention.form is not Form.PRONOUN,
            "same clause": shares_verb and not bound,
            "binds": shares_verb and bound and mention.role in _SUBJECTS,
            "subject": mention.role in _SUBJECTS,
            "object": mention.role == "dobj",
            "nearest": between == 0,
            "near": between < 3,
            "far": between > 7,
            "same sentence": gap == 0,
            "last sentence": gap == 1,
        }
    )


def _noun_cues(mention: Traits, anaphor: Traits, between: int, setting: Setting) -> Iterator[str]:
    if anaphor.form is Form.DEFINITE:
        yield "demonstrative" if anaphor.first in DEMONSTRATIVES else "definite"
    else:
        yield "name" if anaphor.is_named else anaphor.form.value
    sides = (mention, anaphor)
    is_topic = [side.key in setting.topics.main for side in sides]
    if mention.form is Form.PRONOUN:
        if (is_topic[1] or anaphor.is_vague) and mention.key in ("it", "its", "this"):
            yield "noun after pronoun"
    elif mention.key == anaphor.key:
        yield "same head"
        if mention.modifiers == anaphor.modifiers:
            yield "same words"
        elif anaphor.modifiers - mention.modifiers:
            yield "modifier clash" if mention.modifiers - anaphor.modifiers else "new modifier"
    else:
        yield from _different_head_cues(mention, anaphor, is_topic, setting)
    yield from _held(
        {
            "contrast": bool(_CONTRAST & ({mention.first, *mention.modifiers} ^ {anaphor.first, *anaphor.modifiers})),
            "noun number clash": mention.plural != anaphor.plural,
            "noun indefinite": mention.form is Form.INDEFINITE and mention.first not in ("a", "an"),
            "noun far": between > 12,
        }
    )


def _different_head_cues(mention: Traits, anaphor: Traits, is_topic: list[bool], setting: Setting) -> Iterator[str]:
    orders = ((mention, anaphor, is_topic[1]), (anaphor, mention, is_topic[0]))
    squashed = ["".join(filter(str.isalnum, setting.parse.phrase(side.span).lower())) for side in (mention, anaphor)]
    return _held(
        {
            "shared name": squashed[0] == squashed[1] or any(a.key in b.modifiers and a.proper for a, b, _ in orders),
            "kind of": any(b.key in setting.kinds.get(a.span, ()) for a, b, _ in orders),
            "told": any(b.key in setting.told.get(a.span, ()) for a, b, _ in orders),
            "both topics": all(is_topic),
            "general word": any(a.is_vague and (topic or b.proper or b.is_vague) for a, b, topic in orders),
            "name and topic": any(a.proper and a.form is not Form.NAME and topic for a, _, topic in orders),
        }
    )


def _held(cues: Mapping[str, bool]) -> Iterator[str]:
    return (name for name, holds in cues.items() if holds)
