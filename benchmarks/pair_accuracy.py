"""A trained pair model on the test reviews, from labelled mentions and from raw text.

`python -m benchmarks.pair_accuracy RUN`
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.labelled_corpora import REVIEWS, labelled
from core.documents import Document, Pair
from core.evaluation.metrics.pair_metrics import PairCounts, count_by_heads, count_pairs, head_words
from core.evaluation.significance import intervals
from core.models.pairs.resolver import load_resolver
from core.proposals.candidates import propose_pairs
from core.text.parses import Parse

_BINS = 10


def against_chains(document: Document, parse: Parse, predicted: Sequence[Pair]) -> PairCounts:
    """Every proposed pair, judged by whether its two head words head mentions of one labelled chain."""
    chains = [{parse.head(mention) for mention in chain.mentions} for chain in document.chains or ()]
    gold = (any(chain.issuperset(head_words(parse, pair)) for chain in chains) for pair in predicted)
    return count_pairs(gold, (pair.label for pair in predicted))


def calibration_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def main() -> None:
    resolver = load_resolver(Path(sys.argv[1]))
    counts: dict[str, dict[str, list[PairCounts]]] = defaultdict(lambda: defaultdict(list))
    scored = []
    for domain in REVIEWS:
        for document, parse in labelled(domain, ["test"]):
            gold = [pair.label for pair in document.pairs]
            given = resolver.predict(document, parse, document.pairs)
            proposed = resolver.predict(document, parse, propose_pairs(document, parse))
            raw = [Pair(prediction.mention, prediction.anaphor, prediction.label) for prediction in proposed]
            counts["labelled mentions"][domain].append(count_pairs(gold, (prediction.label for prediction in given)))
            counts["raw text, labelled pairs"][domain].append(count_by_heads(parse, document.pairs, raw))
            counts["raw text, all proposals"][domain].append(against_chains(document, parse, raw))
            scored += zip((prediction.probability for prediction in given), gold, strict=True)
    print(f"{'F1(+)':<26}", *(f"{domain:>10}" for domain in REVIEWS), "  mean (95% interval)")
    for name, by_domain in counts.items():
        scores = (100 * (sum(domain_counts, PairCounts()).f1 or 0) for domain_counts in by_domain.values())
        mean, low, high = (100 * (value or 0) for value in intervals(by_domain)["f1"])
        print(f"{name:<26}", *(f"{score:>10.1f}" for score in scores), f"  {mean:.1f} ({low:.1f} to {high:.1f})")
    print(f"Expected calibration error on {len(scored):,} pairs: {calibration_error(*np.array(scored).T):.3f}")


if __name__ == "__main__":
    main()
