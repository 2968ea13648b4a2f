"""`corefdesk opinions`."""

from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

from core.documents import Document
from core.formats.io.options import ReadOptions
from core.models.progress import Progress
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading_flags import Files, read_files, reading_flags

if TYPE_CHECKING:
    from core.opinions.indexed import Tally

app = typer.Typer()

_ROWS_SHOWN = 25
_PRODUCT_WIDTH = 22


@app.command()
@reading_flags
def opinions(
    files: Files,
    options: ReadOptions,
    run: Annotated[
        Path | None, typer.Option(metavar="RUN", help="`builtin` or a trained run's folder, in place of the rules.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder for report.html, summary.csv, opinions.csv and rewritten.csv."),
    ] = None,
    product_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A table's column with the product, in place of the detected one."),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to break the report down by. Can be repeated.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Count what reviews praise and blame, by product and attribute, with pronouns resolved.

    Example: corefdesk opinions reviews.csv --run builtin --output opinions --by Rating
    """
    from core.models.loading import load_model, model_title
    from core.opinions import exported_tables, report
    from core.opinions.finding_opinions import read_opinions
    from core.opinions.indexed import index_in_memory
    from core.text.parsing import parse_documents

    if by and not output:
        raise typer.BadParameter("It shapes the report, so give --output as well.", param_hint="--by")
    if output:
        output.mkdir(parents=True, exist_ok=True)
    documents, to_parse = tee(_counted(read_files(files, options)))
    findings = read_opinions(load_model(run), zip(documents, parse_documents(to_parse), strict=True), product_column)
    method = f"Pronouns were resolved by {findings.method(model_title(run))}."
    say(f"{findings.summary} {method}")
    with index_in_memory(findings) as index:
        if output:
            exported_tables.write_summary(index, output / exported_tables.SUMMARY)
            exported_tables.write_opinions(index, output / exported_tables.OPINIONS)
            exported_tables.write_rewritten(findings.rewritten, output / exported_tables.REWRITTEN)
            title = f"Opinions: {', '.join(path.name for path in files)}"
            page = report.report_html(index, title, method, [report.named_field(index, name) for name in by or ()])
            (output / report.REPORT).write_text(page, "utf-8", "replace")
        tallies, reviews = index.tallies(), index.reviews()
    if as_json:
        counts = {"documents": len(findings.texts), "reviews": reviews, "opinions": len(findings.opinions)}
        rows = list(map(exported_tables.summary_record, tallies))
        print_json(counts | {"through_coreference": findings.bases["coreference"], "rows": rows})
    else:
        _print(tallies)


def _print(tallies: Sequence["Tally"]) -> None:
    cells = (
        (
            shorten(tally.product, _PRODUCT_WIDTH, placeholder="…"),
            tally.attribute,
            tally.verdict.praising,
            tally.verdict.blaming,
            tally.verdict.n or "",
            tally.words.most_common(1)[0][0],
        )
        for tally in tallies[:_ROWS_SHOWN]
    )
    print_table(("Product", "Attribute", "Praise", "Blame", "Of reviews", "Such as"), cells)
    if len(tallies) > _ROWS_SHOWN:
        say(f"These are the first {_ROWS_SHOWN} of {len(tallies):,} rows. --output and --json give them all.")


def _counted(documents: Iterator[Document]) -> Iterator[Document]:
    report = ProgressLines()
    for number, document in enumerate(documents):
        report(Progress("Reading documents", number))
        yield document
