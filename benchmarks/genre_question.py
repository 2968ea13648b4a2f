"""Whether spoken genres help threads more than written ones: the Twitter paper's mixes, from an untrained head.

`python -m benchmarks.genre_question DATA RESULTS --encoder FOLDER` trains; without `--encoder` it prints the tables.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.question_data import read_parsed
from benchmarks.question_parts import Options, Part, main, read_options, read_outcomes
from core.corpora import mixes
from core.evaluation.papers.twitter_tables import genre_table, twitter_tables
from core.models.chains.config import PRESETS, ChainConfig
from core.models.folds.experiments import Mix, fold_mix, plan_runs
from core.models.folds.outcomes import FoldOutcome
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.folds.pooling import pooled_metrics
from core.text.parses import Parse


@cache
def _mixes(options: Options) -> tuple[dict[str, Mix], dict[str, Parse]]:
    """Gives the mixes, and the parses by document id."""
    documents, parses = {}, {}
    for corpus in ("threads", "ontogum"):
        for document, parse in list(zip(*read_parsed(options.data, corpus), strict=True))[:: options.every]:
            documents[mixes.Entry.of(document, corpus)], parses[document.id] = document, parse
    entries = list(documents)
    genres = (mixes.genres_in_group(entries, group) for group in ("spoken", "written"))
    plan = mixes.plan_experiments(entries, mixes.Part(("threads",)), mixes.Part(("ontogum",)), *genres)
    return {name: fold_mix(documents, plan, name, options.folds) for name in plan}, parses


def train(options: Options, part: Part, folder: Path) -> FoldOutcome:
    from core.models.folds.training import train_fold

    by_name, parses = _mixes(options)
    quick = PRESETS["quick"].config
    settings = {"encoder": options.encoder, "seed": part.seed, "device": options.device}
    config = ChainConfig.from_record(quick.to_record() | settings)
    config = replace(plan_runs(config)[part.name, True], frozen_epochs=options.epochs or quick.frozen_epochs)
    fold = deal_folds(*by_name[part.name])[part.fold]
    return train_fold(fold, [parses[document.id] for document in fold], config, folder)


def print_tables(options: Options) -> None:
    by_name, plan = _mixes(options)[0], FoldPlan(options.folds)
    metrics = {
        (name, True): pooled_metrics("chains", by_name[name].documents, plan, by_seed)
        for name, by_seed in read_outcomes(options).items()
    }
    for (name, _), run in metrics.items():
        print(f"Mix {name}, first fold: {run['train']}. Processor minutes: {run['cpu_seconds'] / 60:.0f}")
    for table in (*twitter_tables(metrics).values(), genre_table(metrics)):
        print("", table.title, "", table.to_markdown(), "", table.note, sep="\n")


if __name__ == "__main__":
    main(read_options(__doc__, ("D", "E", "B")), train, print_tables)
