"""`corefdesk compare`."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from core.corpora.splits import with_splits
from core.errors import InputError
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, print_table
from corefdesk._cli.reading import Files, read_files, reading_flags
from corefdesk._cli.training_flags import OutputFolder, PresetFlag, TrainingFlags, configure, train_all, training_flags

if TYPE_CHECKING:
    from core.models.pairs.comparison import Table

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
    as_json: JsonFlag = False,
) -> None:
    """Train the review paper's baselines and ablations, and print its Tables 3 and 4.

    Each run gets a folder inside the output, and finished runs are not repeated. Intervals come from a bootstrap over
    the test documents.

    Example: corefdesk compare reviews.jsonl --output runs --general omcs.tsv --affect senticnet.tsv
    """
    from core.models.pairs.comparison import compare_runs
    from core.models.pairs.variants import VARIANTS

    config, cutoff = configure(preset, flags)
    runs = {output / name: replace(config, variant=name) for name in ("paper", *(variant or VARIANTS))}
    documents = with_splits(read_files(files, options))
    if config.split == "document" and not any(d.split == "test" and d.is_labelled for d in documents):
        raise InputError("No labelled document is in the test split, so there is nothing to compare on. Add some.")
    results = train_all(documents, runs, cutoff, flags)
    baselines, ablations = compare_runs({metrics["variant"]: metrics for metrics in results})
    if as_json:
        print_json({"baselines": asdict(baselines), "ablations": asdict(ablations)})
    else:
        by_domain = [
            (row.variant, *(_points(row.by_domain[name]) for name in baselines.domains)) for row in baselines.rows
        ]
        print_table(("model", *baselines.domains), by_domain, "F1 by domain")
        _print_comparison(baselines)
        _print_comparison(ablations)


def _points(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{100 * value:{sign}.1f}"


def _print_comparison(table: "Table") -> None:
    rows = [
        (
            row.variant,
            _points(row.f1),
            " to ".join(map(_points, row.interval or ())),
            _points(row.difference, "+") + "*" * row.resolved,
            " to ".join(map(_points, row.difference_interval or ())),
        )
        for row in table.rows
    ]
    title = f"{table.title} (* the interval excludes 0)"
    print_table(("model", "F1", "95%", "less paper's", "95%"), rows, title)
