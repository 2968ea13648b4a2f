"""Keeps "he" and "she", or two people's names, out of one chain.

The network scores one link at a time, so in a long text a single wrong pronoun can join two people.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

from core.documents import Span
from core.models.chains.inputs import Inputs
from core.models.chains.quotations import NONE
from core.models.chains.speakers import NOBODY
from core.models.chains.word_features import Kind
from core.predictions import MentionChoice
from core.text.words import word_set

# What is known of an entity. Two clash if they have a key in common, and none of its values.
Facts = dict[str, frozenset[Hashable]]

_GENDERED = {
    Kind.HE: word_set(
        "mr sir lord master man boy gentleman father dad son brother husband uncle nephew king prince boyfriend"
    ),
    Kind.SHE: word_set(
        "mrs ms miss madam madame lady mistress woman girl mother mom mum daughter sister wife aunt niece queen "
        "princess girlfriend"
    ),
}
_GENDER = {word: gender for gender, words in _GENDERED.items() for word in words}
_TITLES = _GENDER.keys() | word_set("dr doctor captain colonel professor")


def facts_of(inputs: Inputs, last: int, head: int) -> Facts:
    """For the span with this last word and head."""
    parse, words = inputs.parse, inputs.words
    kind, children = words.kind[head], parse.children[head]
    if any(parse.tokens[child].dep == "conj" and child <= last for child in children):
        return {"number": frozenset({2})}
    name = [head, *(child for child in children if parse.tokens[child].dep == "compound" and kind == Kind.PERSON)]
    said = {parse.word(index).lower().rstrip(".") for index in name}
    gender = {kind} & {Kind.HE, Kind.SHE, Kind.IT} or {_GENDER[word] for word in said & _GENDER.keys()}
    is_participant = kind == Kind.USERNAME or (kind == Kind.SPEAKER and words.quotes.number[head] == NONE)
    facts: dict[str, Iterable[Hashable]] = {
        "gender": gender,
        "number": {2} if kind in (Kind.WE, Kind.THEY, Kind.NOUNS) else {1} if gender - {Kind.IT} else (),
        "name": said - _TITLES if kind == Kind.PERSON else (),
        "participant": {words.participant[head]} - {NOBODY} if is_participant else (),
    }
    return {key: frozenset(values) for key, values in facts.items() if values}


def agreeing(
    entity: Mapping[Span, Span], choices: Iterable[MentionChoice], facts: Mapping[Span, Facts]
) -> dict[Span, Span]:
    """Makes the links of `entity` again, surest first, but for those that clash.

    A span whose link is refused joins its likeliest other entity, if that beats having none.
    """
    links = [
        (link, choice)
        for choice in choices
        if choice.span in entity
        and (link := next((one for one in choice.antecedents if entity.get(one.span) == entity[choice.span]), None))
    ]
    entities, refused = _Entities(facts), []
    for link, choice in sorted(links, key=lambda pair: -pair[0].probability):
        if entities.agree(choice.span, link.span):
            entities.join(choice.span, link.span)
        else:
            refused.append(choice)
    for span, _, antecedents in refused:
        chances: defaultdict[Span, float] = defaultdict(float)
        for one in antecedents:
            if entities.agree(span, one.span):
                chances[entities.first(one.span)] += one.probability
        if chances and max(chances.values()) > 1 - sum(one.probability for one in antecedents):
            entities.join(span, max(chances, key=chances.__getitem__))
    return {span: entities.first(span) for span in entities.linked}


class _Entities:
    def __init__(self, facts: Mapping[Span, Facts]) -> None:
        self._facts = dict(facts)
        self.linked: dict[Span, Span] = {}

    def first(self, span: Span) -> Span:
        while (earlier := self.linked.get(span, span)) != span:
            self.linked[span] = self.linked[earlier]
            span = earlier
        return span

    def agree(self, one: Span, other: Span) -> bool:
        a, b = self._facts[self.first(one)], self._facts[self.first(other)]
        return all(a[key] & b[key] for key in a.keys() & b.keys())

    def join(self, one: Span, other: Span) -> None:
        first, later = sorted((self.first(one), self.first(other)))
        a, b = self._facts[first], self._facts[later]
        self._facts[first] = a | b | {key: a[key] | b[key] for key in a.keys() & b.keys()}
        self.linked[first] = self.linked[later] = first
