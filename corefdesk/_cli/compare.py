"""`corefdesk compare`."""

from dataclasses import replace
from typing import Annotated

import typer

from core.corpora.splits import with_splits
from core.errors import InputError
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json
from corefdesk._cli.figures import print_figures
from corefdesk._cli.folds import FoldsFlag, SeedsFlag, measure_pairs
from corefdesk._cli.reading_flags import Files, read_files, reading_flags
from corefdesk._cli.training_flags import OutputFolder, PresetFlag, TrainingFlags, configure, train_all, training_flags

_JSON_NAMES = ("baselines", "ablations")

app = typer.Typer()


@app.command()
@reading_flags
@training_flags
def compare(
    files: Files,
    options: ReadOptions,
    flags: TrainingFlags,
    output: OutputFolder,
    preset: PresetFlag = "quick",
    variant: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only these, beside the paper's model. Repeatable.")
    ] = None,
    folds: FoldsFlag = None,
    seeds: SeedsFlag = 1,
    as_json: JsonFlag = False,
) -> None:
    """Train the review paper's baselines and ablations, and print its Tables 3 and 4.

    Each run gets a folder inside the output, and finished runs are not repeated. Intervals come from a bootstrap over
    the test documents, and over the seeds if there are several.

    Example: corefdesk compare reviews.jsonl --output runs --general omcs.tsv --affect senticnet.tsv
    """
    from core.evaluation.papers.review_tables import review_record, review_tables
    from core.models.folds.plans import FoldPlan
    from core.models.pairs.variants import VARIANTS

    config, cutoff = configure(preset, flags)
    runs = {output / name: replace(config, variant=name) for name in ("paper", *(variant or VARIANTS))}
    documents = with_splits(read_files(files, options))
    if not folds and config.split == "document" and not any(d.split == "test" and d.is_labelled for d in documents):
        raise InputError("No labelled document is in the test split, so there is nothing to compare on. Add some.")
    if (plan := FoldPlan(folds, seeds)).trainings > 1:
        results = measure_pairs(documents, runs, cutoff, flags, plan)
    else:
        results = train_all(documents, runs, cutoff, flags)
    tables = review_tables({metrics["variant"]: metrics for metrics in results}, VARIANTS)
    if as_json:
        print_json({name: review_record(table, VARIANTS) for name, table in zip(_JSON_NAMES, tables, strict=True)})
    else:
        print_figures(tables)
