"""One person's labelling of one document, and the edits that change it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from core.documents import Chain, ChainJudgement, Judgement, Span, Spans

State = Literal["passed", "unsure", "not_referring"]


class Mention(NamedTuple):
    """`entity` is an id, or None for a mention that stands alone. Without a `state` it has not been passed yet."""

    entity: str | None = None
    state: State | None = None


@dataclass(frozen=True)
class Entity:
    """`number` gives it its key and colour."""

    number: int
    kind: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Edit:
    """A change to some mentions and entities. Its size does not depend on the edits before it.

    What is dropped is remembered, so that it is not proposed again; what is restored is forgotten altogether.
    """

    annotator: str
    put: Mapping[Span, Mention] = field(default_factory=dict)
    drop: tuple[Span, ...] = ()
    restore: tuple[Span, ...] = ()
    kinds: Mapping[str, str | None] = field(default_factory=dict)
    numbers: Mapping[str, int] = field(default_factory=dict)
    complete: bool | None = None
    note: str | None = None
    hinted: bool = False
    time: str | None = None
    check: bool = False
    suggested_by: tuple[str, ...] = ()


Operation = Judgement | ChainJudgement | Edit


@dataclass(frozen=True)
class Labelling:
    """What a person's operations add up to.

    `answers` are those that they gave and those that follow from their chains. It is `complete` once they have passed
    every mention, and `edited` once they have done more than answer pairs. `changed` is the time of the last change to
    a label. `hinted` says that some label was given after a model's help had been on screen.
    """

    annotator: str
    mentions: Mapping[Span, Mention] = field(default_factory=dict)
    entities: Mapping[str, Entity] = field(default_factory=dict)
    dropped: frozenset[Span] = frozenset()
    answers: Mapping[Spans, Judgement] = field(default_factory=dict)
    complete: bool = False
    edited: bool = False
    note: str = ""
    changed: str | None = None
    hinted: bool = False
    suggested_by: tuple[str, ...] = ()
    check: bool = False

    @cached_property
    def all_chains(self) -> tuple[Chain, ...]:
        """Every mention, the lone ones too, in text order."""
        members = defaultdict(list)
        chains = []
        for span, mention in sorted(self.mentions.items()):
            if mention.entity is not None:
                members[mention.entity].append(span)
            elif mention.state != "not_referring":
                chains.append(Chain((span,)))
        for key, spans in members.items():
            chains.append(Chain(tuple(spans), self.entities[key].kind, self.entities[key].extra))
        return tuple(sorted(chains, key=lambda chain: chain.mentions))

    @cached_property
    def chains(self) -> tuple[Chain, ...]:
        """Those that count as labels."""
        return counted_chains(self.all_chains)

    @property
    def unsure(self) -> tuple[Span, ...]:
        return tuple(sorted(span for span, mention in self.mentions.items() if mention.state == "unsure"))

    @property
    def doubted(self) -> set[Span]:
        """The mentions marked as unsure, and the anaphors of the pairs that were answered so."""
        return {*self.unsure, *(said.anaphor for said in self.answers.values() if said.answer == "unsure")}

    @property
    def help(self) -> frozenset[str]:
        """The sources of the suggestions that the person saw, or "hints" if they saw only those."""
        return frozenset(self.suggested_by or (["hints"] if self.hinted else []))


def counted_chains(chains: Iterable[Chain]) -> tuple[Chain, ...]:
    """In text order, without the lone mentions that nobody gave a kind: those are proposals left unused."""
    kept = (
        Chain(tuple(sorted(chain.mentions)), chain.kind) for chain in chains if len(chain.mentions) > 1 or chain.kind
    )
    return tuple(sorted(kept, key=lambda chain: chain.mentions))
