"""The flags and messages of every command that reads documents."""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from core.documents import Document
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.formats.reading import Report, read_documents
from core.formats.writing import write_documents
from corefdesk._cli.console import say
from corefdesk._cli.flags import shared_flags

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips; any may be gzipped.")]
ToFlag = Annotated[
    str | None, typer.Option("--to", metavar="FORMAT", help="The format to write, if the extension does not tell.")
]
_BAD_ROWS_SHOWN = 20


def _column_flag(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"A table's column with {what}.")


def _options(
    from_format: Annotated[
        str | None, typer.Option("--from", metavar="FORMAT", help="The format to read, in place of the detected one.")
    ] = None,
    splits: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="A table of document ids with their splits and genres.")
    ] = None,
    skip_bad_rows: Annotated[bool, typer.Option("--skip-bad-rows", help="Report bad rows and go on.")] = False,
    domain: Annotated[str | None, typer.Option(metavar="NAME", help="The domain of documents that have none.")] = None,
    genre: Annotated[str | None, typer.Option(metavar="NAME", help="The genre of documents that have none.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the detected encoding.")] = None,
    text_column: Annotated[str | None, _column_flag("the text")] = None,
    id_column: Annotated[str | None, _column_flag("the id")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="A table's column for another role, such as domain, author, parent or label. ROLE= means none.",
        ),
    ] = None,
) -> ReadOptions:
    columns = {role: name or None for role, name in (("text", text_column), ("id", id_column)) if name is not None}
    for choice in column or ():
        role, equals, name = choice.partition("=")
        if not equals:
            raise InputError(f"--column {choice} needs a role and a name, as in --column parent={choice}.")
        columns[role.strip().lower()] = name or None
    return ReadOptions(from_format, columns, domain, genre, splits, encoding, skip_bad_rows)


reading_flags = shared_flags(_options, "options")


def read_files(files: Iterable[Path], options: ReadOptions) -> Iterator[Document]:
    """Streams the documents, and after the last one prints what was skipped or looked odd."""
    report = Report()
    yield from read_documents(files, options, report)
    print_report(report)


def read_key_and_response(key: Path, response: Path, options: ReadOptions) -> tuple[list[Document], list[Document]]:
    gc.disable()  # Every token is kept to the end, and searching them for cycles takes a quarter of the time.
    keys, responses = (list(read_files([path], options)) for path in (key, response))
    # A file that gives its one document no id lends it its own name, which the other file does not share.
    sides = ((keys, key), (responses, response))
    if all(len(documents) == 1 and path.name.startswith(f"{documents[0].id}.") for documents, path in sides):
        responses = [replace(responses[0], id=keys[0].id)]
    return keys, responses


def print_report(report: Report) -> None:
    for row in report.bad_rows[:_BAD_ROWS_SHOWN]:
        say(f"Skipped {row}")
    if report.bad_row_count:
        say(f"Bad rows skipped: {report.bad_row_count:,}")
    for warning in report.warnings:
        say(f"Warning: {warning}")


def write_file(documents: Iterable[Document], output: Path, to: str | None) -> None:
    """Writes the documents and prints what the format left out."""
    if left_out := write_documents(documents, output, to):
        say(f"Left out of {output.name}, because the format cannot hold them:")
        for line in left_out:
            say(f"  {line}")
