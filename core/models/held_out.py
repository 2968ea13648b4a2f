"""Scoring any model on held-out documents, each resolved once. Needs no torch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from core.documents import Document
from core.evaluation.metrics.pair_metrics import PairCounts, count_pairs
from core.models.chains.measuring import split_record
from core.models.contract import Model, Parsed
from core.models.manifest import HELD_OUT, Kind
from core.models.progress import OnProgress, Progress
from core.predictions import Resolved
from core.text.parses import Parse

OnResolved = Callable[[Document, Parse, Resolved], None]


def score_held_out(
    model: Model,
    parsed: Iterable[Parsed],
    kind: Kind,
    report: OnProgress | None = None,
    on_resolved: OnResolved | None = None,
) -> dict[str, Any]:
    """Gives the scores of dev and of test, on gold of that `kind`. Documents of the train split are passed over.

    `on_resolved` gets each document's explained result, so that a caller who keeps those need not resolve it again.
    """
    parsed, scores = list(parsed), dict[str, Any]()
    is_kept = on_resolved is not None
    for split in HELD_OUT:
        chosen = [(document, parse) for document, parse in parsed if document.split == split]
        results = model.resolve(chosen, explain=is_kept, from_asked=kind == "pairs" and not is_kept)
        scored = []
        for (document, parse), resolved in zip(chosen, results, strict=True):
            if on_resolved:
                on_resolved(document, parse, resolved)
            scored.append((document, Resolved(resolved.chains, answers=resolved.answers)))
            if report:
                report(Progress(f"Scoring {split}", len(scored), len(chosen)))
        scores[split] = split_scores(kind, scored)
    return scores


def split_scores(kind: Kind, scored: Sequence[tuple[Document, Resolved]]) -> dict[str, Any] | None:
    """Gives None if no document has gold of that kind. Each document's counts are kept for the bootstrap."""
    if kind == "pairs":
        return _pair_record(scored)
    complete = [(document, resolved) for document, resolved in scored if document.chains is not None]
    return split_record([document for document, _ in complete], [resolved.chains for _, resolved in complete])


def _pair_record(scored: Sequence[tuple[Document, Resolved]]) -> dict[str, Any] | None:
    """The top-level F1 is the mean over domains."""
    domains: defaultdict[str, PairCounts] = defaultdict(PairCounts)
    documents = []
    for document, resolved in scored:
        answered = zip(document.pairs, resolved.answers, strict=True)
        if labels := [(pair.label, answer.label) for pair, answer in answered if pair.label is not None]:
            counts = count_pairs(*zip(*labels, strict=True))
            domains[document.domain_name] += counts
            documents.append({"id": document.id, "domain": document.domain_name, **asdict(counts)})
    if not documents:
        return None
    defined = [counts.f1 for counts in domains.values() if counts.f1 is not None]
    return {
        "f1": fmean(defined) if defined else None,
        "pooled": _pair_scores(sum(domains.values(), PairCounts())),
        "domains": {domain: _pair_scores(domains[domain]) for domain in sorted(domains)},
        "documents": documents,
    }


def _pair_scores(counts: PairCounts) -> dict[str, float | None]:
    scores = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return scores | {"pairs": counts.n, "positive": counts.tp + counts.fn}
