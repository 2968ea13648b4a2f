"""The built-in opinion head on ASTE-Data-V2, from raw text: `python -m benchmarks.opinion_triplets [dev|test]`."""

import argparse
from collections.abc import Iterable, Sequence, Set

from benchmarks.opinion_corpora import ASTE_DOMAINS, Labelled, encode, read_aste
from core.documents import Document, Span
from core.evaluation.metrics.pair_metrics import PairCounts
from core.opinions.cues import find_cues
from core.opinions.extraction import Review, gather_findings
from core.opinions.findings import Findings
from core.opinions.learnt.judging import with_rules
from core.opinions.learnt.network import cut_sentences
from core.opinions.learnt.triplets import Triplet, find_triplets, load_head
from core.opinions.products import is_any_product
from core.text.parses import Parse
from core.text.words import fold, keys_of, word_set

# ASTE labels no opinion on the product as a whole.
_WHOLE_PRODUCT = word_set("computer laptop mac macbook netbook notebook pc restaurant")


def triplet_counts(parse: Parse, triplets: Iterable[Triplet], gold: Iterable[Labelled]) -> PairCounts:
    """Target, opinion words and polarity must match exactly. Triplets on a pronoun or the product are left out."""

    def characters(words: range) -> Span:
        return Span(parse.tokens[words[0]].start, parse.tokens[words[-1]].end)

    def is_attribute(last: int) -> bool:
        word = fold(parse.word(last))
        return parse.tokens[last].pos not in ("PRON", "DET") and not is_any_product(word) and word not in _WHOLE_PRODUCT

    predicted = {
        Labelled(characters(target), characters(opinion), polarity)
        for target, opinion, polarity, _ in triplets
        if is_attribute(target[-1])
    }
    return _counts(predicted, set(gold))


def aspect_counts(findings: Findings, sentences: Sequence[tuple[Document, list[Labelled]]]) -> PairCounts:
    """Over (sentence, aspect's last word, polarity), without neutrals and what the sentence does not name."""
    predicted = {
        (opinion.document, keys_of(opinion.naming.of(findings.texts[opinion.document]))[-1:], opinion.polarity)
        for opinion in findings.opinions
        if opinion.polarity and opinion.naming
    }
    gold = {
        (document.id, keys_of(label.target.of(document.text))[-1:], label.polarity)
        for document, labels in sentences
        for label in labels
        if label.polarity
    }
    return _counts(predicted, gold)


def _counts(predicted: Set[object], gold: Set[object]) -> PairCounts:
    return PairCounts(len(predicted & gold), len(predicted - gold), len(gold - predicted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=("dev", "test"), default="test")
    split = parser.parse_args().split
    for domain in ASTE_DOMAINS:
        sentences, exact, learnt, ruled = read_aste(domain, split), PairCounts(), [], []
        encoded = encode([document for document, _ in sentences], None)
        for (document, gold), (parse, states) in zip(sentences, encoded, strict=True):
            triplets = [
                triplet for part in cut_sentences(parse, states) for triplet in find_triplets(load_head(), part)
            ]
            exact += triplet_counts(parse, triplets, gold)
            learnt.append(Review(document, parse, with_rules(parse, triplets)))
            ruled.append(Review(document, parse, find_cues(parse)))
        measures = {
            "exact triplets, learnt": exact,
            "aspect and polarity, learnt": aspect_counts(gather_findings(learnt), sentences),
            "aspect and polarity, rules": aspect_counts(gather_findings(ruled), sentences),
        }
        for name, counts in measures.items():
            precision, recall, f1 = (100 * (score or 0) for score in (counts.precision, counts.recall, counts.f1))
            print(f"{domain}, {name}: precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}", end=" ")
            print(f"(n {counts.tp + counts.fn} in {len(sentences)} sentences)")


if __name__ == "__main__":
    main()
