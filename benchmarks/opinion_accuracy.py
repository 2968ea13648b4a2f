"""Opinions on Hu and Liu's reviews: `python -m benchmarks.opinion_accuracy [FOLDER] [--run RUN]`.

The rules and the learnt head were tuned on product_reviews_1. The default, product_reviews_2, is for reporting.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.hu_liu import Aspect, read_reviews
from benchmarks.labelled_corpora import data_folder
from core.evaluation.metrics.pair_metrics import PairCounts
from core.evaluation.significance import difference
from core.models.loading import load_model
from core.opinions.extraction import Review, gather_findings
from core.opinions.finding_opinions import resolved_reviews
from core.opinions.findings import WHOLE, Opinion
from core.opinions.products import gather_clues, is_any_product, name_products
from core.text.parsing import parse_documents
from core.text.words import keys_of

# Whether chains are used, and which opinions are kept.
SYSTEMS = {
    "no coreference": (False, ("stated",)),
    "coreference": (True, ("stated", "coreference")),
    "no coreference + assumed": (False, ("stated", "assumed")),
    "coreference + assumed": (True, ("stated", "coreference", "assumed")),
}
_COMPARED = (("coreference", "no coreference"), ("coreference + assumed", "no coreference + assumed"))

Counts = dict[tuple[str, str], list[PairCounts]]


def matches(opinion: Opinion, aspect: Aspect, kinds: set[str]) -> bool:
    """The same sentence and polarity, and the aspect's last word. All the nouns for the whole product count as one."""
    words = keys_of(aspect.name)
    if opinion.polarity != aspect.polarity or not aspect.sentence.contains(opinion.cue[0]) or not words:
        return False
    if opinion.attribute == WHOLE:
        return words[-1] in kinds or is_any_product(words[-1])
    return words[-1] in keys_of(opinion.attribute)


def count_review(
    opinions: Sequence[Opinion], aspects: Sequence[Aspect], kinds: set[str]
) -> tuple[PairCounts, PairCounts]:
    """All aspects, and those marked [p]. Opinions that repeat an attribute and polarity in a sentence count once."""
    matched = [aspect for aspect in aspects if any(matches(opinion, aspect, kinds) for opinion in opinions)]
    wrong = {
        (opinion.sentence, opinion.attribute, opinion.polarity)
        for opinion in opinions
        if not any(matches(opinion, aspect, kinds) for aspect in aspects)
    }
    hits, marked = (sum(aspect.needs_pronoun for aspect in some) for some in (matched, aspects))
    return PairCounts(len(matched), len(wrong), len(aspects) - len(matched)), PairCounts(tp=hits, fn=marked - hits)


def count_product(resolved: list[Review], gold: list[list[Aspect]], counts: Counts) -> None:
    """A file is read as an analyst would upload it: nothing says what its product is."""
    kinds = [product.kind for product in name_products([gather_clues(*review[:2]) for review in resolved])]
    usual = max(set(kinds), key=kinds.count)
    unlinked = [review._replace(document=replace(review.document, chains=())) for review in resolved]
    for system, (with_chains, bases) in SYSTEMS.items():
        reviews = resolved if with_chains else unlinked
        kept = defaultdict(list)
        for opinion in gather_findings(reviews).opinions:
            if opinion.polarity and opinion.basis in bases and not opinion.rival:
                kept[opinion.document].append(opinion)
        for (document, *_), aspects, kind in zip(resolved, gold, kinds, strict=True):
            overall, marked = count_review(kept[document.id], aspects, {kind or "", usual or ""})
            counts[system, "all"].append(overall)
            counts[system, "[p]"].append(marked)


def report(counts: Counts) -> None:
    totals = {key: sum(each, PairCounts()) for key, each in counts.items()}
    overall, marked = (totals["coreference", part] for part in ("all", "[p]"))
    reviews = len(counts["coreference", "all"])
    print(f"{reviews} reviews, {overall.tp + overall.fn} aspects, {marked.n} marked [p]")
    print(f"{'':<26}precision  recall      F1   recall on [p]")
    for system in SYSTEMS:
        overall, marked = totals[system, "all"], totals[system, "[p]"]
        scores = (100 * (score or 0) for score in (overall.precision, overall.recall, overall.f1, marked.recall))
        print(f"{system:<27}" + "".join(f"{score:>8.1f}" for score in scores) + f" ({marked.tp})")
    for first, second in _COMPARED:
        gap = difference({"": counts[first, "all"]}, {"": counts[second, "all"]})
        value, low, high = (100 * (part or 0) for part in gap[:3])
        print(f"F1, {first} less {second}: {value:+.1f} (95% interval {low:+.1f} to {high:+.1f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="product_reviews_2")
    parser.add_argument("--run", help="builtin or a trained run, in place of the rules")
    arguments = parser.parse_args()
    model = load_model(arguments.run)
    counts: Counts = defaultdict(list)
    for path in sorted((data_folder() / "hu-liu-reviews" / arguments.folder).glob("*.txt")):
        if path.stem != "README":
            documents, gold = zip(*read_reviews(path), strict=True)
            parsed = zip(documents, parse_documents(documents), strict=True)
            count_product(list(resolved_reviews(model, parsed)), list(gold), counts)
    report(counts)


if __name__ == "__main__":
    main()
