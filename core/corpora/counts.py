"""How much a corpus holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.documents import SPLITS, Document
from core.formats.corpora.tokens import count_tokens


@dataclass(frozen=True)
class Counts:
    """Tokens are a corpus's own, or else those that an export would have."""

    documents: int = 0
    tokens: int = 0
    chains: int = 0
    mentions: int = 0
    pairs: int = 0
    positive_pairs: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class CorpusCounts:
    """A document without a split, a genre or a domain is in none of those parts."""

    total: Counts
    splits: dict[str, Counts]
    genres: dict[str, Counts]
    domains: dict[str, Counts]


def count_document(document: Document) -> Counts:
    chains = document.chains or ()
    return Counts(
        documents=1,
        tokens=count_tokens(document),
        chains=len(chains),
        mentions=sum(len(chain.mentions) for chain in chains),
        pairs=len(document.pairs),
        positive_pairs=sum(pair.label == 1 for pair in document.pairs),
    )


def count_corpus(documents: Iterable[Document]) -> CorpusCounts:
    total = Counts()
    splits, genres, domains = (dict[str, Counts]() for _ in range(3))
    for document in documents:
        counts = count_document(document)
        total += counts
        for parts, name in ((splits, document.split), (genres, document.genre), (domains, document.domain)):
            if name:
                parts[name] = parts.get(name, Counts()) + counts
    in_order: dict[str, Counts] = {split: splits[split] for split in SPLITS if split in splits}
    return CorpusCounts(total, in_order, dict(sorted(genres.items())), dict(sorted(domains.items())))
