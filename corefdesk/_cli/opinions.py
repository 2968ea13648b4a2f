"""`corefdesk opinions`."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import Annotated

import typer

from core.documents import Document
from core.formats.io.options import ReadOptions
from core.models.progress import Progress
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading import Files, read_files, reading_flags

app = typer.Typer()

_ROWS_SHOWN = 25
_PRODUCT_WIDTH = 22


@app.command()
@reading_flags
def opinions(
    files: Files,
    options: ReadOptions,
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A trained run, in place of the rule-based resolver.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for summary.csv, opinions.csv and rewritten.csv.")
    ] = None,
    product_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A table's column with the product, in place of the detected one."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Count what reviews praise and blame, by product and attribute, with pronouns resolved.

    Example: corefdesk opinions reviews.csv --output opinions
    """
    from core.models.resolving import RULES_TITLE, load_run, resolve_documents
    from core.opinions.extraction import find_opinions
    from core.opinions.tables import summarise, write_tables

    if output:
        output.mkdir(parents=True, exist_ok=True)
    findings = find_opinions(resolve_documents(load_run(run), _counted(read_files(files, options))), product_column)
    say(f"{findings.summary} Pronouns were resolved by {f'the run in {run}' if run else RULES_TITLE}.")
    if output:
        write_tables(findings, output)
    rows = summarise(findings.opinions)
    if as_json:
        counts = {"documents": len(findings.texts), "opinions": len(findings.opinions)}
        print_json(
            counts | {"through_coreference": findings.bases["coreference"], "rows": [r.to_record() for r in rows]}
        )
        return
    cells = (
        (
            shorten(row.product, _PRODUCT_WIDTH, placeholder="…"),
            row.attribute,
            row.count(1),
            row.count(-1),
            row.through_coreference,
            row.opinions[0].words,
        )
        for row in rows[:_ROWS_SHOWN]
    )
    print_table(("Product", "Attribute", "Praise", "Blame", "Coreference", "Such as"), cells)
    if len(rows) > _ROWS_SHOWN:
        say(f"These are the first {_ROWS_SHOWN} of {len(rows):,} rows. --output and --json give them all.")


def _counted(documents: Iterator[Document]) -> Iterator[Document]:
    report = ProgressLines()
    for number, document in enumerate(documents):
        report(Progress("Reading documents", number))
        yield document
