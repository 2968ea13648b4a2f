"""How many positive pairs are proposed from raw text, by head words: `python -m benchmarks.proposals [SPLIT...]`."""

import sys
from collections import Counter
from collections.abc import Sequence

from benchmarks.labelled_corpora import REVIEWS, THREADS, labelled
from core.documents import Document, Pair, Span
from core.evaluation.metrics.pair_metrics import head_words
from core.models.loading import load_named
from core.models.names import BUILTIN
from core.proposals.candidates import labelled_pairs, propose_pairs
from core.proposals.from_model import model_mentions, model_pairs
from core.proposals.mentions import propose_mentions
from core.text.parses import Parse


def measure(document: Document, parse: Parse, mentions: Sequence[Span], pairs: Sequence[Pair]) -> Counter[str]:
    proposed, heads = {head_words(parse, pair) for pair in pairs}, set(map(parse.head, mentions))
    positives = [pair for pair in labelled_pairs(document, parse) if pair.label]
    gold = [span for chain in document.chains or () for span in chain.mentions]
    return Counter(
        documents=1,
        pairs=len(pairs),
        positives=len(positives),
        proposed=sum(head_words(parse, pair) in proposed for pair in positives),
        mentions=len(gold),
        exact=sum(span in mentions for span in gold),
        by_head=sum(parse.head(span) in heads for span in gold),
    )


def main() -> None:
    splits, model = sys.argv[1:] or ["test"], load_named(BUILTIN)
    by_parser, by_model = ({name: Counter[str]() for name in (*REVIEWS, "all reviews", *THREADS)} for _ in range(2))
    for domain in (*REVIEWS, *THREADS):
        documents = labelled(domain, splits)
        for parsed, resolved in zip(documents, model.resolve(documents), strict=True):
            parsers = measure(*parsed, propose_mentions(*parsed), propose_pairs(*parsed))
            models = measure(*parsed, model_mentions(*parsed, resolved), model_pairs(*parsed, resolved))
            for name in (domain, "all reviews") if domain in REVIEWS else (domain,):
                by_parser[name] += parsers
                by_model[name] += models
    for title, rows in {"parser": by_parser, "model": by_model}.items():
        print(f"{title:<12} positives  proposed  pairs/document  mentions by head  mentions exactly")
        for name, c in rows.items():
            print(
                f"{name:<12}{c['positives']:>10}{c['proposed'] / c['positives']:>10.1%}"
                f"{c['pairs'] / c['documents']:>16.1f}"
                f"{c['by_head'] / c['mentions']:>18.1%}{c['exact'] / c['mentions']:>18.1%}"
            )


if __name__ == "__main__":
    main()
