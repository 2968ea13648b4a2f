"""The records that every layer passes around. Offsets are half-open and count code points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

Split = Literal["train", "dev", "test"]
Answer = Literal["yes", "no", "unsure"]

SPLITS: tuple[Split, ...] = get_args(Split)
DEFAULT_DOMAIN = "general"


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def crosses(self, other: "Span") -> bool:
        return self.overlaps(other) and not self.contains(other) and not other.contains(self)


# A pair's mention and anaphor.
Spans = tuple[Span, Span]

# In every record below, `extra` holds the fields of the native format that Corefdesk does not know.


@dataclass(frozen=True)
class Turn:
    """One post of a thread."""

    start: int
    end: int
    speaker: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True)
class Chain:
    """The mentions of one entity. `kind` is object, attribute, person, other, or a corpus's own type."""

    mentions: tuple[Span, ...]
    kind: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Pair:
    """Does `anaphor` refer to `mention`? Without a label it is a candidate; a prediction also has a probability."""

    mention: Span
    anaphor: Span
    label: int | None = None
    probability: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def spans(self) -> tuple[Span, Span]:
        return self.mention, self.anaphor


@dataclass(frozen=True)
class Judgement:
    """One annotator's answer about a pair.

    `time` is ISO 8601. `hinted` says that a model's hint or suggestions had been on screen, `suggested_by` whose
    suggestions those were, and `check` that the document was served as a check item. `basis` is the act that gave the
    answer: "pair" (asked directly), "chains" (read off the annotator's chains), "shared" (given in a thread with the
    same first posts) or, from format 1, "entity", "new", "not_referring" (a choice for the anaphor) and "implied".
    """

    annotator: str
    mention: Span
    anaphor: Span
    answer: Answer
    note: str = ""
    hinted: bool = False
    time: str | None = None
    basis: str = "pair"
    check: bool = False
    suggested_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class ChainJudgement:
    """All of one annotator's mentions and chains at one time. Only `finished` ones claim to be complete.

    `unsure` are the mentions that they marked so, and `note` is about the document.
    """

    annotator: str
    chains: tuple[Chain, ...]
    finished: bool = True
    hinted: bool = False
    time: str | None = None
    check: bool = False
    suggested_by: tuple[str, ...] = ()
    unsure: tuple[Span, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Adjudication:
    """A decision that settles a pair's label."""

    adjudicator: str
    mention: Span
    anaphor: Span
    label: int
    reason: str
    time: str | None = None


@dataclass(frozen=True)
class ChainAdjudication:
    """A decision that settles a document's chains."""

    adjudicator: str
    chains: tuple[Chain, ...]
    reason: str
    time: str | None = None


@dataclass(frozen=True)
class Document:
    """A review or a thread.

    `chains` is None when the document is unlabelled and empty when it is labelled and has none. `singletons` says
    whether one-mention chains were labelled. `tokens` and `sentences` are a corpus's own. Threads that share a
    `conversation` share a split. The judgements and adjudications are histories, oldest first.
    """

    id: str
    text: str
    domain: str | None = None
    genre: str | None = None
    split: Split | None = None
    turns: tuple[Turn, ...] = ()
    chains: tuple[Chain, ...] | None = None
    pairs: tuple[Pair, ...] = ()
    tokens: tuple[Span, ...] | None = None
    sentences: tuple[Span, ...] | None = None
    conversation: str | None = None
    singletons: bool | None = None
    judgements: tuple[Judgement, ...] = ()
    adjudications: tuple[Adjudication, ...] = ()
    chain_judgements: tuple[ChainJudgement, ...] = ()
    chain_adjudications: tuple[ChainAdjudication, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def is_thread(self) -> bool:
        return bool(self.turns)

    @property
    def is_labelled(self) -> bool:
        return self.chains is not None or any(pair.label is not None for pair in self.pairs)

    @property
    def domain_name(self) -> str:
        """The domain under which knowledge is mined and looked up."""
        return self.domain or DEFAULT_DOMAIN


def shared_end(first: Document, second: Document) -> int:
    """Where the posts end that two threads both begin with."""
    end = 0
    for turn, other in zip(first.turns, second.turns, strict=False):
        is_same_post = (turn.span, turn.speaker) == (other.span, other.speaker)
        if not is_same_post or first.text[end : turn.end] != second.text[end : turn.end]:
            break
        end = turn.end
    return end
