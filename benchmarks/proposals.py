"""How many positive pairs are proposed from raw text, by head words: `python -m benchmarks.proposals [SPLIT...]`."""

import sys
from collections import Counter

from benchmarks.labelled_corpora import REVIEWS, THREADS, Parsed, labelled
from core.evaluation.metrics.pair_metrics import head_words
from core.proposals.candidates import labelled_pairs, propose_pairs
from core.proposals.mentions import propose_mentions
from core.text.mention_traits import nominal_head


def measure(documents: Parsed) -> Counter[str]:
    counts = Counter(documents=len(documents))
    for document, parse in documents:
        pairs = propose_pairs(document, parse)
        proposed = {head_words(parse, pair) for pair in pairs}
        positives = [pair for pair in labelled_pairs(document, parse) if pair.label]
        found = [pair for pair in positives if head_words(parse, pair) in proposed]
        counts.update(pairs=len(pairs), positives=len(positives), found=len(found))
        spans = set(propose_mentions(document, parse))
        heads = {nominal_head(parse, span) for span in spans}
        for span in (span for chain in document.chains or () for span in chain.mentions):
            counts.update(mentions=1, exact=int(span in spans), by_head=int(nominal_head(parse, span) in heads))
    return counts


def main() -> None:
    splits = sys.argv[1:] or ["test"]
    rows = {domain: measure(labelled(domain, splits)) for domain in REVIEWS}
    rows["all reviews"] = sum(rows.values(), Counter())
    rows |= {domain: measure(labelled(domain, splits)) for domain in THREADS}
    print(f"{'+'.join(splits):<12} positives  proposed  pairs/document  mentions by head  mentions exactly")
    for name, c in rows.items():
        print(
            f"{name:<12}{c['positives']:>10}{c['found'] / c['positives']:>10.1%}{c['pairs'] / c['documents']:>16.1f}"
            f"{c['by_head'] / c['mentions']:>18.1%}{c['exact'] / c['mentions']:>18.1%}"
        )


if __name__ == "__main__":
    main()
