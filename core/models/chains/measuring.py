"""A run's scores on held-out documents: predicted mentions, singletons dropped. Needs no torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from statistics import fmean
from typing import Any

from core.documents import Chain, Document
from core.evaluation.metrics.chain_metrics import ChainCounts, count_chains
from core.text.lexicon import pronoun_person

CONLL_PARTS = ("muc", "bcub", "ceafe")
SCORE_COLUMNS = ("Split", "Domain", "MUC", "B³", "CEAFe", "Mentions", "CoNLL", "Gold mentions")


def count_found(document: Document, predicted: Sequence[Chain], participants: bool = True) -> ChainCounts:
    """Without `participants`, both sides lose the chains of only first and second person pronouns (the paper's F1¹)."""

    def counts(chain: Chain) -> bool:
        return participants or any(pronoun_person(span.of(document.text)) not in (1, 2) for span in chain.mentions)

    key, response = ([chain.mentions for chain in side if counts(chain)] for side in (document.chains or (), predicted))
    return count_chains(key, response, singletons=False)


def sum_by_domain(documents: Iterable[Document], counts: Iterable[ChainCounts]) -> dict[str, ChainCounts]:
    domains: defaultdict[str, ChainCounts] = defaultdict(ChainCounts)
    for document, counted in zip(documents, counts, strict=True):
        domains[document.domain_name] += counted
    return dict(sorted(domains.items()))


def mean_conll(documents: Iterable[Document], counts: Iterable[ChainCounts]) -> float | None:
    """Over domains, so that a large corpus does not choose the epoch for a small one."""
    scores = [total.conll for total in sum_by_domain(documents, counts).values() if total.conll is not None]
    return fmean(scores) if scores else None


def split_record(documents: Sequence[Document], predicted: Sequence[Sequence[Chain]]) -> dict[str, Any] | None:
    """The top-level scores are of all documents together. Each one's counts are kept for the bootstrap."""
    if not documents:
        return None
    counts = list(map(count_found, documents, predicted))
    each = [
        {
            "id": document.id,
            "all": _parts(counted),
            "without_participants": _parts(count_found(document, chains, False)),
        }
        for document, chains, counted in zip(documents, predicted, counts, strict=True)
    ]
    domains = {domain: _record(total) for domain, total in sum_by_domain(documents, counts).items()}
    return _record(sum(counts, ChainCounts())) | {"domains": domains, "documents": each}


def score_rows(metrics: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    """A run's F1 scores, under SCORE_COLUMNS."""
    for split in ("dev", "test"):
        if record := metrics[split]:
            overall = [("(all)", record)] if len(record["domains"]) > 1 else []
            for name, part in (*record["domains"].items(), *overall):
                scores = (part[metric]["f1"] for metric in (*CONLL_PARTS, "mentions"))
                yield split, name, *scores, part["conll"], part["gold_mentions"]


def _record(counts: ChainCounts) -> dict[str, Any]:
    return counts.to_record() | {"gold_mentions": counts.mentions.in_key}


def _parts(counts: ChainCounts) -> list[tuple[float, ...]]:
    return [astuple(getattr(counts, name)) for name in CONLL_PARTS]
