"""`corefdesk agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from core.evaluation.metrics.agreement import measure_agreement
from core.formats.tables.ratings import read_ratings
from corefdesk._cli.console import JsonFlag, print_json, print_table, say

app = typer.Typer()


@app.command()
def agreement(
    table: Annotated[Path, typer.Argument(help="A table with the columns item, annotator and label.")],
    as_json: JsonFlag = False,
) -> None:
    """Cohen's kappa for each pair of annotators, and Fleiss' kappa and Krippendorff's alpha for all.

    Example: corefdesk agreement labels.csv
    """
    ratings = read_ratings(table)
    measured = measure_agreement(ratings.counted)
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
