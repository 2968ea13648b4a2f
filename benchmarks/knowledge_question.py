"""What each source of knowledge adds to the review paper's model: overall, and where a name meets a common noun.

`python -m benchmarks.knowledge_question DATA RESULTS --encoder FOLDER` trains; without `--encoder` it prints the table.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.question_data import read_parsed
from benchmarks.question_parts import Options, Part, main, read_options, read_outcomes
from core.documents import Document
from core.evaluation.analysis.facets import FACETS, Link
from core.evaluation.analysis.scored import Scored
from core.evaluation.papers.review_tables import review_tables
from core.knowledge.lookup import Knowledge
from core.models.folds.outcomes import FoldOutcome
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.folds.pooling import pooled_metrics
from core.models.pairs.config import PairConfig
from core.models.pairs.variants import VARIANTS
from core.text.parses import Parse

_NAMES = ("paper", "no-domain", "no-omcs", "no-senticnet", "no-knowledge")
_load_knowledge = cache(Knowledge.load)


@cache
def _reviews(options: Options) -> tuple[list[Document], list[Parse]]:
    documents, parses = read_parsed(options.data, "reviews")
    return documents[:: options.every], parses[:: options.every]


def train(options: Options, part: Part, folder: Path) -> FoldOutcome:
    from core.models.folds.training import train_fold

    documents, parses = _reviews(options)
    config = PairConfig.from_record(
        {"variant": part.name, "encoder": options.encoder, "epochs": 0, "seed": part.seed, "device": options.device}
        | ({"frozen_epochs": options.epochs} if options.epochs else {})
    )
    fold = deal_folds(documents, options.folds)[part.fold]
    return train_fold(fold, parses, config, folder, lambda *_: _load_knowledge(options.data))


def print_tables(options: Options) -> None:
    documents, parses = _reviews(options)
    outcomes = read_outcomes(options)

    @cache
    def meets(position: int, link: Link) -> bool:
        return "name_and_noun" in FACETS["nouns"].of(Scored(documents[position], parse=parses[position]), link)

    def show(title: str, scored: Sequence[Document]) -> None:
        plan = FoldPlan(options.folds)
        metrics = {name: pooled_metrics("pairs", scored, plan, by_seed) for name, by_seed in outcomes.items()}
        table, size = review_tables(metrics, VARIANTS)[1], metrics["paper"]["test"]["pooled"]
        print(f"{title}: {size['pairs']:,} pairs, {size['positive']:,} positive", table.to_markdown(), sep="\n\n")
        print(f"\n{table.note}\n")

    show("All pairs", documents)
    for outcome in (outcome for by_seed in outcomes.values() for folds in by_seed for outcome in folds):
        for held in outcome.held_out:
            held.answers = [a for a in held.answers if meets(held.position, Link(a.mention, a.anaphor, a[:2]))]
    show("A name and a common noun, domains pooled", [replace(document, domain="all") for document in documents])


if __name__ == "__main__":
    main(read_options(__doc__, _NAMES), train, print_tables)
