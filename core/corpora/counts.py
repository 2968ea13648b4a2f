"""How much a corpus holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from core.documents import DEFAULT_DOMAIN, SPLITS, Document
from core.formats.corpora.token_offsets import count_tokens
from core.labels.links import partial_chains


@dataclass(frozen=True)
class Counts:
    """Tokens are a corpus's own, or else those that an export would have.

    `entities` are the review paper's: chains marked as an object or an attribute or, in a document that has only
    pairs, the groups that its positive pairs join.
    """

    documents: int = 0
    tokens: int = 0
    chains: int = 0
    mentions: int = 0
    pairs: int = 0
    positive_pairs: int = 0
    negative_pairs: int = 0
    entities: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class CorpusCounts:
    """A document without a split, a genre or a domain is in none of those parts.

    `domain_splits` has every document, under its domain's name and its split, or "" without one.
    """

    total: Counts
    splits: dict[str, Counts]
    genres: dict[str, Counts]
    domains: dict[str, Counts]
    domain_splits: dict[str, dict[str, Counts]]


class Part(NamedTuple):
    """The counts of some documents that have these three in common."""

    split: str | None
    genre: str | None
    domain: str | None
    counts: Counts


class CorpusTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


def count_document(document: Document) -> Counts:
    chains = document.chains or ()
    return Counts(
        documents=1,
        tokens=count_tokens(document),
        chains=len(chains),
        mentions=sum(len(chain.mentions) for chain in chains),
        pairs=len(document.pairs),
        positive_pairs=sum(pair.label == 1 for pair in document.pairs),
        negative_pairs=sum(pair.label == 0 for pair in document.pairs),
        entities=_count_entities(document),
    )


def count_corpus(documents: Iterable[Document]) -> CorpusCounts:
    return add_parts(Part(d.split, d.genre, d.domain, count_document(d)) for d in documents)


def add_parts(parts: Iterable[Part]) -> CorpusCounts:
    total = Counts()
    splits, genres, domains = (dict[str, Counts]() for _ in range(3))
    cells: dict[str, dict[str, Counts]] = {}
    for split, genre, domain, counts in parts:
        total += counts
        for sums, name in ((splits, split), (genres, genre), (domains, domain)):
            if name:
                sums[name] = sums.get(name, Counts()) + counts
        by_split = cells.setdefault(domain or DEFAULT_DOMAIN, {})
        by_split[split or ""] = by_split.get(split or "", Counts()) + counts
    in_order: dict[str, Counts] = {split: splits[split] for split in SPLITS if split in splits}
    return CorpusCounts(
        total, in_order, dict(sorted(genres.items())), dict(sorted(domains.items())), dict(sorted(cells.items()))
    )


def corpus_tables(counts: CorpusCounts) -> list[CorpusTable]:
    """Lays the counts out as the review paper's Table 2, and as the Twitter paper's Tables 1 and 2."""
    return [_pair_table(counts), _chain_table(counts)]


def _pair_table(counts: CorpusCounts) -> CorpusTable:
    splits = [split for split in (*SPLITS, "") if any(split in cells for cells in counts.domain_splits.values())]
    everything = {s: sum((cells.get(s, Counts()) for cells in counts.domain_splits.values()), Counts()) for s in splits}
    rows = []
    for domain, cells in (*counts.domain_splits.items(), ("All", everything)):
        whole, parts = sum(cells.values(), Counts()), [cells.get(split, Counts()) for split in splits]
        pairs = (number for part in parts for number in (part.positive_pairs, part.negative_pairs))
        rows.append(_row(domain, whole.documents, whole.entities, *pairs))
    signed = (f"{split.capitalize() or 'No split'} {sign}" for split in splits for sign in ("positive", "negative"))
    return CorpusTable("Documents, entities and labelled pairs", ["Domain", "Documents", "Entities", *signed], rows)


def _chain_table(counts: CorpusCounts) -> CorpusTable:
    parts = [(f"Split: {name}", part) for name, part in counts.splits.items()]
    parts += [(f"Genre: {name}", part) for name, part in counts.genres.items()]
    rows = [_row(name, c.documents, c.tokens, c.chains, c.mentions) for name, c in (*parts, ("All", counts.total))]
    return CorpusTable("Tokens, chains and mentions", ["Part", "Documents", "Tokens", "Chains", "Mentions"], rows)


def _row(name: str, *numbers: int) -> list[str]:
    return [name, *(f"{number:,}" for number in numbers)]


def _count_entities(document: Document) -> int:
    if document.chains is not None:
        return sum(chain.kind in ("object", "attribute") for chain in document.chains)
    return len(partial_chains(pair.spans for pair in document.pairs if pair.label == 1))
