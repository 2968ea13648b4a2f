"""`corefdesk errors`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, say
from corefdesk._cli.figures import print_figures
from corefdesk._cli.reading_flags import read_key_and_response, reading_flags

app = typer.Typer()


@app.command()
@reading_flags
def errors(
    key: Annotated[Path, typer.Argument(metavar="KEY", help="The gold labels: a file, a folder or a zip.")],
    response: Annotated[Path, typer.Argument(metavar="RESPONSE", help="A system's answers for those documents.")],
    options: ReadOptions,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="Whether chains of one mention count, on both sides.")
    ] = "keep",
    parse: Annotated[
        bool, typer.Option("--parse", help="Add verb mentions, forms, distances and hashtag syntax. Needs spaCy.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show where a response goes wrong: mentions and pairs by slice, mention lengths, and chain errors by type.

    A correct mention has a gold span, and a linked one is in the right entity too.

    Example: corefdesk errors gold.conll predicted.jsonl --parse
    """
    from core.evaluation.analysis import summary
    from core.evaluation.analysis.results import Results
    from core.evaluation.analysis.scored import scored_files

    documents = scored_files(*read_key_and_response(key, response, options), singletons=singletons == "keep")
    if parse:
        from core.text.parsing import parse_documents

        parses = parse_documents(scored.key for scored in documents)
        documents = [replace(scored, parse=parsed) for scored, parsed in zip(documents, parses, strict=True)]
    else:
        say("Verb mentions, forms, distances and hashtag syntax need --parse.")
    results = Results("Response", tuple(documents))
    if not results.with_chains:
        say("The key or the response has no chains, so only pairs are analysed.")
    if as_json:
        print_json(summary.to_record(results))
        return
    print_figures(summary.all_tables([results], {}))
