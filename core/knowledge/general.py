"""General knowledge: triples such as (kettle, UsedFor, boil water), and the phrases that they give a word."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.knowledge.phrases import head_distances
from core.knowledge.records import check_stamp, stamp
from core.text.words import fold, keys_of, word_set

PHRASES_PER_WORD = 12

_FORMAT = "general knowledge"
_LONGEST_PHRASE = 6
_FUNCTION_WORDS = word_set("a an the to of in on at for and or with be it you your i my not from by")
# ConceptNet's relations whose first or second entity is an action.
_ACTION_FIRST = frozenset({"hassubevent", "hasfirstsubevent", "haslastsubevent", "hasprerequisite", "motivatedbygoal"})
_ACTION_SECOND = _ACTION_FIRST | {"usedfor", "capableof", "receivesaction", "causesdesire"}
_KIND_RELATIONS = frozenset({"isa", "instanceof", "definedas", "synonym"})


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str


class GeneralPhrase(NamedTuple):
    text: str
    verbal: bool


@dataclass(frozen=True)
class GeneralKnowledge:
    """Triples, the most trusted first."""

    triples: tuple[Triple, ...]

    @property
    def summary(self) -> str:
        relations = len({triple.relation for triple in self.triples})
        return f"Triples: {len(self.triples):,}. Relations: {relations:,}."

    @cached_property
    def by_word(self) -> dict[str, list[GeneralPhrase]]:
        """For each folded word of an entity, the entities at the other end of its triples (section 3.1).

        A common word is in thousands, so the best are kept: from entities that are the word, then that it heads, then
        that contain it; within each, what the word is a kind of comes first, and then the more trusted triple.
        """
        ranked: defaultdict[str, dict[GeneralPhrase, tuple[int, bool, int]]] = defaultdict(dict)
        for trust, (subject, relation, other) in enumerate(self.triples):
            name = relation_key(relation)
            if name.startswith("not") or name in ("antonym", "distinctfrom"):
                continue  # The model sees no relation, so it would read a denial as a fact.
            first, second = GeneralPhrase(subject, name in _ACTION_FIRST), GeneralPhrase(other, name in _ACTION_SECOND)
            for entity, phrase, is_kind in ((first, second, name in _KIND_RELATIONS), (second, first, False)):
                if len(phrase.text.split()) <= _LONGEST_PHRASE:
                    for key, closeness in _closeness(entity).items():
                        rank = (closeness, not is_kind, trust)
                        ranked[key][phrase] = min(rank, ranked[key].get(phrase, rank))
        return {
            key: heapq.nsmallest(PHRASES_PER_WORD, (p for p in ranks if fold(p.text) != key), key=ranks.__getitem__)
            for key, ranks in ranked.items()
        }

    def to_record(self) -> dict[str, Any]:
        return stamp(_FORMAT, triples=self.triples)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "GeneralKnowledge":
        check_stamp(_FORMAT, record)
        return cls(tuple(map(Triple._make, record["triples"])))


def relation_key(relation: str) -> str:
    """The same for "/r/IsA", "IsA" and "is a"."""
    return "".join(filter(str.isalpha, relation.removeprefix("/r/").lower()))


def _closeness(entity: GeneralPhrase) -> dict[str, int]:
    """0 for a word that is the whole entity, 1 for its head, 2 for the rest."""
    keys = [key for key in keys_of(entity.text) if key not in _FUNCTION_WORDS]
    if len(keys) <= 1:
        return dict.fromkeys(keys, 0)
    head = fold(entity.text.split()[head_distances(entity.text, entity.verbal).index(0)])
    return {key: 1 if key == head else 2 for key in keys}
