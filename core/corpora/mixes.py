"""Training mixes (the Twitter paper's Table 3): parts of corpora, chosen by genre and capped by tokens."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.corpora.counts import count_document
from core.documents import Document
from core.errors import InputError
from core.formats.io.values import text_digest

EXPERIMENTS = {
    "A": "Out of domain only",
    "B": "In domain only",
    "C": "Both",
    "D": "In domain and spoken genres",
    "E": "In domain and as many tokens of written genres",
}
# OntoNotes' genres, as the paper takes them.
_GROUPS = {"bc": "spoken", "tc": "spoken", "nw": "written", "mz": "written"}


class Entry(NamedTuple):
    """All that a mix needs to know of a document with chains. `group` is that of its genre, such as spoken."""

    name: str
    corpus: str
    genre: str | None
    group: str | None
    split: str
    tokens: int
    chains: int
    mentions: int

    @classmethod
    def of(cls, document: Document, corpus: str) -> "Entry":
        size, group = count_document(document), document.extra.get("genre_group")
        split = document.split or "train"
        return cls(document.id, corpus, document.genre, group, split, size.tokens, size.chains, size.mentions)

    @property
    def genre_group(self) -> str | None:
        """As a side table or OntoNotes has it."""
        return self.group.lower() if self.group else _GROUPS.get(self.genre or "")


@dataclass(frozen=True)
class Part:
    """No `genres` means all of them."""

    corpora: tuple[str, ...]
    genres: tuple[str, ...] = ()
    max_tokens: int | None = None

    @property
    def title(self) -> str:
        return ", ".join(self.corpora) + (f" ({', '.join(self.genres)})" if self.genres else "")

    def choose(self, entries: Iterable[Entry], split: str = "train") -> list[Entry]:
        """Whole documents, taken in an order that is random but always the same. Only train is capped."""
        in_split = [e for e in entries if e.corpus in self.corpora and e.split == split]
        in_split = [entry for entry in in_split if not self.genres or entry.genre in self.genres]
        if self.max_tokens is None or split != "train":
            return in_split
        room, taken = self.max_tokens, set()
        for entry in sorted(in_split, key=lambda entry: text_digest(entry.name)):
            if entry.tokens <= room:
                room -= entry.tokens
                taken.add(entry)
        return [entry for entry in in_split if entry in taken]


class Size(NamedTuple):
    """A row of Table 3. `share` is of the mix's tokens."""

    title: str
    documents: int
    tokens: int
    chains: int
    mentions: int
    share: float | None

    def cells(self) -> tuple[str, ...]:
        return self.title, *(f"{count:,}" for count in self[1:5]), "–" if self.share is None else f"{self.share:.1%}"


def choose_mix(entries: Sequence[Entry], parts: Iterable[Part], split: str = "train") -> list[Entry]:
    return list(dict.fromkeys(entry for part in parts for entry in part.choose(entries, split)))


def mix_sizes(entries: Sequence[Entry], parts: Sequence[Part]) -> list[Size]:
    """Each part, and last the whole mix."""
    whole = choose_mix(entries, parts)
    tokens = sum(entry.tokens for entry in whole)
    return [*(_size(part.title, part.choose(entries), tokens) for part in parts), _size("All", whole, tokens)]


def genres_in_group(entries: Iterable[Entry], group: str) -> list[str]:
    return sorted({entry.genre for entry in entries if entry.genre and entry.genre_group == group})


def plan_experiments(
    entries: Sequence[Entry], inside: Part, outside: Part, spoken: Collection[str], written: Collection[str]
) -> dict[str, list[Part]]:
    """The parts of experiments A to E. D and E get as many tokens as the smaller of their two kinds of genre has."""
    if both := set(inside.corpora) & set(outside.corpora):
        raise InputError(f"{min(both)} cannot be both in domain and out of domain.")
    if not inside.choose(entries) or not inside.choose(entries, "test"):
        raise InputError("The in-domain corpus needs documents with chains in its train and in its test split.")
    kinds = {"spoken": tuple(sorted(spoken)), "written": tuple(sorted(written))}
    tokens = []
    for kind, genres in kinds.items():
        chosen = Part(outside.corpora, genres, outside.max_tokens).choose(entries) if genres else []
        if not chosen:
            have = ", ".join(sorted({e.genre for e in entries if e.genre and e.corpus in outside.corpora})) or "none"
            raise InputError(f"No out-of-domain training document is of a {kind} genre. Name some of these: {have}.")
        tokens.append(sum(entry.tokens for entry in chosen))
    d, e = (Part(outside.corpora, genres, min(tokens)) for genres in kinds.values())
    return dict(zip(EXPERIMENTS, ([outside], [inside], [inside, outside], [inside, d], [inside, e]), strict=True))


def experiment_entries(entries: Sequence[Entry], plan: dict[str, list[Part]], name: str) -> list[Entry]:
    """An experiment's training documents, and the in-domain dev and test."""
    held_out = (entry for split in ("dev", "test") for entry in choose_mix(entries, plan["B"], split))
    return [*choose_mix(entries, plan[name]), *held_out]


def experiment_sizes(entries: Sequence[Entry], plan: dict[str, list[Part]]) -> list[Size]:
    """Table 3. Here `share` is that of the in-domain tokens."""
    inside = sum(entry.tokens for entry in choose_mix(entries, plan["B"]))
    sizes = [_size(f"{name}: {EXPERIMENTS[name]}", choose_mix(entries, parts), 0) for name, parts in plan.items()]
    return [
        size._replace(share=(inside if name != "A" else 0) / size.tokens if size.tokens else None)
        for name, size in zip(plan, sizes, strict=True)
    ]


def _size(title: str, entries: Sequence[Entry], of_tokens: int) -> Size:
    tokens, chains, mentions = (sum(getattr(entry, name) for entry in entries) for name in Size._fields[2:5])
    return Size(title, len(entries), tokens, chains, mentions, tokens / of_tokens if of_tokens else None)
