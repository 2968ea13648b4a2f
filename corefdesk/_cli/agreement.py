"""`corefdesk agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from core.evaluation.metrics.agreement import Rating, measure_agreement
from core.formats.tables.ratings import RatingColumns, read_ratings
from corefdesk._cli.console import JsonFlag, print_json, print_table, say

app = typer.Typer()


@app.command()
def agreement(
    table: Annotated[Path, typer.Argument(help="A table with a row for each label, or a column for each annotator.")],
    item_column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The item's column. Repeat it where several tell an item.")
    ] = None,
    annotator_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The column of annotators' names. Or repeat it, for each annotator's column."
        ),
    ] = None,
    label_column: Annotated[str | None, typer.Option(metavar="NAME", help="The label's column.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the detected encoding.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Cohen's kappa for each pair of annotators, and Fleiss' kappa and Krippendorff's alpha for all.

    Example: corefdesk agreement labels.csv
    """
    ratings = read_ratings(table, RatingColumns(item_column or (), annotator_column or (), label_column), encoding)
    measured = measure_agreement(map(Rating._make, ratings.counted))
    for warning in (*ratings.warnings, *measured.warnings):
        say(f"Warning: {warning}")
    if as_json:
        pairs = [
            {"annotators": names, "n": kappa.n, "observed": kappa.observed, "kappa": kappa.kappa}
            | {"interval": kappa.interval, "why_undefined": kappa.why_undefined}
            for names, kappa in measured.pairs.items()
        ]
        print_json({"pairs": pairs, "n": measured.n, "fleiss": measured.fleiss, "alpha": measured.alpha})
        return
    rows = [
        (
            *names,
            kappa.n,
            kappa.observed,
            kappa.kappa,
            kappa.why_undefined or "{:.3f} to {:.3f}".format(*kappa.interval or ()),
        )
        for names, kappa in measured.pairs.items()
    ]
    print_table(["Annotator", "Annotator", "n", "Observed", "Kappa", "95% interval"], rows)
    print_table(
        ["Shared items", "Fleiss' kappa", "Krippendorff's alpha"], [(measured.n, measured.fleiss, measured.alpha)]
    )
