"""F1 of the positive class for the rule-based resolver: `python -m benchmarks.rules [SPLIT...]`."""

import sys
from collections.abc import Callable, Sequence

from benchmarks.labelled_corpora import REVIEWS, THREADS, labelled, review_knowledge
from core.documents import Document, Pair
from core.evaluation.metrics.pair_metrics import PairCounts, count_by_heads, count_pairs
from core.evaluation.significance import intervals
from core.knowledge.lookup import Knowledge
from core.models.rules import resolver as rules
from core.proposals.candidates import labelled_pairs, propose_pairs
from core.text.parses import Parse


def same_last_word(document: Document, parse: Parse) -> PairCounts:
    pairs = labelled_pairs(document, parse)
    guesses = (len({span.of(document.text).lower().split()[-1] for span in pair.spans}) == 1 for pair in pairs)
    return count_pairs((pair.label for pair in pairs), guesses)


def on_labelled_pairs(document: Document, parse: Parse, knowledge: Knowledge | None = None) -> PairCounts:
    pairs = labelled_pairs(document, parse)
    predictions = rules.predict(document, parse, pairs, knowledge)
    return count_pairs((pair.label for pair in pairs), (prediction.label for prediction in predictions))


def from_raw_text(document: Document, parse: Parse, knowledge: Knowledge) -> PairCounts:
    predictions = rules.predict(document, parse, propose_pairs(document, parse), knowledge)
    predicted = [Pair(prediction.mention, prediction.anaphor, prediction.label) for prediction in predictions]
    return count_by_heads(parse, labelled_pairs(document, parse), predicted)


def report(domains: Sequence[str], splits: Sequence[str], knowledge: Knowledge) -> None:
    systems: dict[str, Callable[[Document, Parse], PairCounts]] = {
        "same last word": same_last_word,
        "rules": on_labelled_pairs,
        "rules + knowledge": lambda document, parse: on_labelled_pairs(document, parse, knowledge),
        "  from raw text": lambda document, parse: from_raw_text(document, parse, knowledge),
    }
    documents = {domain: labelled(domain, splits) for domain in domains}
    print(f"{'+'.join(splits):<18}", *(f"{domain:>10}" for domain in domains), "  mean (95% interval)")
    for name, system in systems.items():
        counts = {domain: [system(*item) for item in items] for domain, items in documents.items()}
        scores = (100 * (sum(each, PairCounts()).f1 or 0) for each in counts.values())
        mean, low, high = (100 * (value or 0) for value in intervals(counts)["f1"])
        print(f"{name:<18}", *(f"{score:>10.1f}" for score in scores), f"  {mean:.1f} ({low:.1f} to {high:.1f})")


def main() -> None:
    knowledge = review_knowledge()
    for domains in (REVIEWS, THREADS):
        report(domains, sys.argv[1:] or ["test"], knowledge)


if __name__ == "__main__":
    main()
