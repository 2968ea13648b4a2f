"""Several versions of a document's chains as one: what they all agree on, and each difference as one choice.

Taking one version's side of every difference gives exactly that version's chains.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.documents import Chain, Span
from core.labels.partition import HeadFinder, no_heads

About = Literal["link", "boundary", "mention", "kind", "unsure"]


class Placement(NamedTuple):
    """`entity` is a number that means the same entity in every version."""

    span: Span
    entity: int


@dataclass(frozen=True)
class Option:
    """What the versions named in `who` say: where the mentions belong, if they have them, or else the kind."""

    who: tuple[str, ...]
    mentions: tuple[Placement, ...] = ()
    kind: str | None = None


@dataclass(frozen=True)
class Difference:
    """`spans` are where to look. `entity` is the one whose kind differs, and `unsure` names who had a doubt."""

    about: About
    spans: tuple[Span, ...]
    options: tuple[Option, ...]
    entity: int | None = None
    unsure: tuple[str, ...] = ()

    def option_of(self, name: str) -> Option | None:
        """None for the kind of an entity that this version does not have."""
        return next((option for option in self.options if name in option.who), None)


@dataclass(frozen=True)
class Comparison:
    """`agreed` are the mentions that need no choice, and `kinds` the kinds that need none."""

    agreed: tuple[Placement, ...]
    kinds: Mapping[int, str | None]
    differences: tuple[Difference, ...]
    keeps_singletons: bool = False

    def resolved(self, choices: Iterable[Option | None]) -> tuple[Chain, ...]:
        """The chains that one choice for each difference gives."""
        placements, kinds = list(self.agreed), dict(self.kinds)
        for difference, option in zip(self.differences, choices, strict=True):
            if option is not None:
                placements += option.mentions
                if difference.entity is not None:
                    kinds[difference.entity] = option.kind
        members = defaultdict(list)
        for span, entity in sorted(placements):
            members[entity].append(span)
        chains = (Chain(tuple(spans), kinds.get(entity)) for entity, spans in members.items())
        return tuple(chain for chain in chains if len(chain.mentions) > 1 or chain.kind or self.keeps_singletons)


@dataclass(eq=False)
class _Slot:
    """One mention, with its span and its entity in each version that has it."""

    spans: dict[str, Span]
    first: Span
    entities: dict[str, int] = field(default_factory=dict)
    unsure: list[str] = field(default_factory=list)

    def placement(self, name: str) -> Placement | None:
        return Placement(self.spans[name], self.entities[name]) if name in self.spans else None


# Each version's chain for one entity.
_Entity = dict[str, Chain]


def compare(
    versions: Mapping[str, Sequence[Chain]],
    head: HeadFinder = no_heads,
    unsure: Mapping[str, Collection[Span]] | None = None,
    keeps_singletons: bool = False,
) -> Comparison:
    """A mention that someone was `unsure` of is a difference even where all versions agree."""
    slot_at = _slots(versions, head)
    entities = _match_entities(versions, slot_at)
    for name, spans in (unsure or {}).items():
        for span in spans:
            slot_at.setdefault(span, _Slot({}, span)).unsure.append(name)
    slots = sorted(set(slot_at.values()), key=lambda slot: slot.first)
    names = list(versions)
    disputed = [slot for slot in slots if slot.unsure or len({slot.placement(name) for name in names}) > 1]
    groups = _group_whole_chains(disputed, entities, names)
    if not keeps_singletons:
        groups = [group for group in groups if len(group) > 1 or not _only_holds_a_place(group[0], entities)]
    differences = [_difference(group, names) for group in groups]
    kinds = {}
    for number, chains in entities.items():
        if len(given := {chain.kind for chain in chains.values()}) == 1:
            kinds[number] = given.pop()
        else:
            differences.append(_kind_difference(number, chains))
    chosen = {slot for group in groups for slot in group}
    agreed = (slot.placement(next(iter(slot.spans))) for slot in slots if slot not in chosen)
    differences.sort(key=lambda difference: (difference.spans[0], difference.about == "kind"))
    return Comparison(tuple(filter(None, agreed)), kinds, tuple(differences), keeps_singletons)


def _slots(versions: Mapping[str, Sequence[Chain]], head: HeadFinder) -> dict[Span, _Slot]:
    """Two spans are one mention if no version has both, and they share their head word or cross."""
    holders: defaultdict[Span, dict[str, Span]] = defaultdict(dict)
    for name, chains in versions.items():
        for span in (span for chain in chains for span in chain.mentions):
            holders[span][name] = span
    slot_at: dict[Span, _Slot] = {}
    near: list[Span] = []
    for span, spans in sorted(holders.items()):
        near = [other for other in near if other.end > span.start]
        free = (other for other in near if slot_at[other].spans.keys().isdisjoint(spans))
        same = (
            other for other in free if other.crosses(span) or (head(span) is not None and head(span) == head(other))
        )
        slot_at[span] = slot_at[other] if (other := next(same, None)) else _Slot({}, span)
        slot_at[span].spans.update(spans)
        near.append(span)
    return slot_at


def _match_entities(versions: Mapping[str, Sequence[Chain]], slot_at: Mapping[Span, _Slot]) -> dict[int, _Entity]:
    """Gives each chain the entity with which it shares the most mentions, and numbers the entities in text order.

    One shared mention is enough only if it opens one of the two. Otherwise it is just a disputed anaphor.
    """
    entities: list[_Entity] = []
    held_by: defaultdict[_Slot, set[int]] = defaultdict(set)
    openers: list[_Slot] = []
    for name, given in versions.items():
        chains = [chain for chain in given if chain.mentions]
        slots = [[slot_at[span] for span in sorted(chain.mentions)] for chain in chains]
        shared = Counter((at, entity) for at, some in enumerate(slots) for slot in some for entity in held_by[slot])
        matches: dict[int, int] = {}
        for (at, entity), count in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
            opens = entity in held_by[slots[at][0]] or openers[entity] in slots[at]
            if (count > 1 or opens) and at not in matches and name not in entities[entity]:
                matches[at], entities[entity][name] = entity, chains[at]
        for at, chain in enumerate(chains):
            if at not in matches:
                matches[at] = len(entities)
                entities.append({name: chain})
                openers.append(slots[at][0])
            for slot in slots[at]:
                held_by[slot].add(matches[at])
    numbered = dict(enumerate(sorted(entities, key=lambda e: min(min(c.mentions) for c in e.values())), 1))
    for number, chains_by_name in numbered.items():
        for name, chain in chains_by_name.items():
            for span in chain.mentions:
                slot_at[span].entities[name] = number
    return numbered


def _group_whole_chains(
    disputed: Sequence[_Slot], entities: Mapping[int, _Entity], names: Sequence[str]
) -> list[list[_Slot]]:
    """Mentions that differ in the same way are one difference if they make up someone's whole chain."""
    alike = defaultdict(list)
    for slot in disputed:
        alike[tuple(map(slot.entities.get, names))].append(slot)
    groups = []
    for slots in alike.values():
        sizes = (len(entities[number][name].mentions) for name, number in slots[0].entities.items())
        groups += [slots] if len(slots) in sizes else [[slot] for slot in slots]
    return groups


def _only_holds_a_place(slot: _Slot, entities: Mapping[int, _Entity]) -> bool:
    """Whether it opens an entity that the other versions lack. It then counts only if something is linked to it."""
    if slot.unsure or len({slot.placement(name) for name in slot.spans}) > 1:
        return False
    chains = entities[next(iter(slot.entities.values()))]
    return chains.keys() == slot.spans.keys() and all(
        len(chain.mentions) > 1 and not chain.kind and min(chain.mentions) == slot.spans[name]
        for name, chain in chains.items()
    )


def _difference(slots: Sequence[_Slot], names: Sequence[str]) -> Difference:
    sides = defaultdict(list)
    for name in names:
        sides[tuple(filter(None, (slot.placement(name) for slot in slots)))].append(name)
    about: About = "unsure"
    if len(set(slots[0].entities.values())) > 1:
        about = "link"
    elif any(len(set(slot.spans.values())) > 1 for slot in slots):
        about = "boundary"
    elif len(sides) > 1:
        about = "mention"
    options = tuple(Option(tuple(who), placements) for placements, who in sides.items())
    unsure = tuple(dict.fromkeys(name for slot in slots for name in slot.unsure))
    return Difference(about, tuple(slot.first for slot in slots), options, unsure=unsure)


def _kind_difference(number: int, chains: _Entity) -> Difference:
    sides = defaultdict(list)
    for name, chain in chains.items():
        sides[chain.kind].append(name)
    first = min(min(chain.mentions) for chain in chains.values())
    return Difference("kind", (first,), tuple(Option(tuple(who), kind=kind) for kind, who in sides.items()), number)
