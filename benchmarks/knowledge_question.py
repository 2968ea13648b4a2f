"""What each source of knowledge adds to the review paper's model: overall, and where a name meets a common noun.

`python -m benchmarks.knowledge_question DATA RESULTS --encoder FOLDER` trains; without `--encoder` it prints the table.
"""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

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

_NAMES = ("paper", "no-domain", "no-omcs", "no-senticnet", "no-knowledge", "shuffled")
# Without knowledge the model also loses layers. This control keeps them, and takes away only what the knowledge says.
_ROWS = VARIANTS | {"shuffled": replace(VARIANTS["paper"], title="With knowledge of the wrong words", table=4)}


@cache
def _knowledge(folder: Path, shuffled: bool) -> Knowledge:
    known = Knowledge.load(folder)
    if not shuffled:
        return known
    mined, kinds = ({domain: _shuffle(table) for domain, table in both.items()} for both in (known.mined, known.kinds))
    return replace(known, mined=mined, kinds=kinds, general=_shuffle(known.general), vectors=_shuffle(known.vectors))


def _shuffle(by_word: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """Gives each word the entry of a random word that has as long a one."""
    by_length = defaultdict(list)
    for word, entry in by_word.items():
        by_length[len(entry)].append(word)
    choose = random.Random(0)
    swaps = (zip(words, choose.sample(words, len(words)), strict=True) for words in by_length.values())
    return {word: by_word[other] for swapped in swaps for word, other in swapped}


@cache
def _reviews(options: Options) -> tuple[list[Document], list[Parse]]:
    documents, parses = read_parsed(options.data, "reviews")
    return documents[:: options.every], parses[:: options.every]


def train(options: Options, part: Part, folder: Path) -> FoldOutcome:
    from core.models.folds.training import train_fold

    documents, parses = _reviews(options)
    shuffled = part.name == "shuffled"
    config = PairConfig.from_record(
        {
            "variant": "paper" if shuffled else part.name,
            "encoder": options.encoder,
            "epochs": 0,
            "seed": part.seed,
            "device": options.device,
        }
        | ({"frozen_epochs": options.epochs} if options.epochs else {})
    )
    fold = deal_folds(documents, options.folds)[part.fold]
    return train_fold(fold, parses, config, folder, lambda *_: _knowledge(options.data, shuffled))


def print_tables(options: Options) -> None:
    documents, parses = _reviews(options)
    outcomes = read_outcomes(options)

    @cache
    def meets(position: int, link: Link) -> bool:
        return "name_and_noun" in FACETS["nouns"].of(Scored(documents[position], parse=parses[position]), link)

    def show(title: str, scored: Sequence[Document]) -> None:
        plan = FoldPlan(options.folds)
        metrics = {name: pooled_metrics("pairs", scored, plan, by_seed) for name, by_seed in outcomes.items()}
        table, size = review_tables(metrics, _ROWS)[1], metrics["paper"]["test"]["pooled"]
        print(f"{title}: {size['pairs']:,} pairs, {size['positive']:,} positive", table.to_markdown(), sep="\n\n")
        print(f"\n{table.note}\n")

    show("All pairs", documents)
    for outcome in (outcome for by_seed in outcomes.values() for folds in by_seed for outcome in folds):
        for held in outcome.held_out:
            held.answers = [a for a in held.answers if meets(held.position, Link(a.mention, a.anaphor, a[:2]))]
    show("A name and a common noun, domains pooled", [replace(document, domain="all") for document in documents])


if __name__ == "__main__":
    main(read_options(__doc__, _NAMES), train, print_tables)
