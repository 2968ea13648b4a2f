"""The flags and messages of every command that reads documents."""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from core.documents import Document
from core.errors import InputError, SetupError
from core.formats.corpora.heads import HEADS, needs_parse
from core.formats.corpora.key_tokens import match_keys
from core.formats.io.options import ReadOptions
from core.formats.reading import Report, read_documents
from core.formats.writing import Export, output_format, write_documents
from core.text.pipeline import require_pipeline
from corefdesk._cli.console import say
from corefdesk._cli.flags import shared_flags

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips; any may be gzipped.")]
ToFlag = Annotated[
    str | None, typer.Option("--to", metavar="FORMAT", help="The format to write, if the extension does not tell.")
]
TokensFromFlag = Annotated[
    Path | None,
    typer.Option(
        metavar="KEY", help="Write in this gold file's tokens, sentences and order, as official scorers need."
    ),
]
_BAD_ROWS_SHOWN = 20
_PARSED_TOGETHER = 64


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
    relation: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A relation of an annotation tool's export that means coreference."),
    ] = None,
) -> ReadOptions:
    columns = {role: name or None for role, name in (("text", text_column), ("id", id_column)) if name is not None}
    for choice in column or ():
        role, equals, name = choice.partition("=")
        if not equals:
            raise InputError(f"--column {choice} needs a role and a name, as in --column parent={choice}.")
        columns[role.strip().lower()] = name or None
    return ReadOptions(from_format, columns, domain, genre, splits, encoding, skip_bad_rows, relations=relation or ())


reading_flags = shared_flags(_options, "options")


@reading_flags
def _importing_options(
    options: ReadOptions,
    keep_markup: Annotated[
        bool, typer.Option("--keep-markup", help="Keep HTML entities and line-break tags as they are typed.")
    ] = False,
) -> ReadOptions:
    return replace(options, decode_markup=not keep_markup)


importing_flags = shared_flags(_importing_options, "options")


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


def write_file(documents: Iterable[Document], output: Path, to: str | None, tokens_from: Path | None = None) -> None:
    """Writes the documents and prints what the format left out."""
    wants_heads = HEADS in output_format(output, to).holds
    exports = map(Export, documents) if tokens_from is None else _with_keys(documents, tokens_from)
    if left_out := write_documents(_with_parses(exports) if wants_heads else exports, output, to):
        say(f"Left out of {output.name}, because the format cannot hold them:")
        for line in left_out:
            say(f"  {line}")


def _with_keys(documents: Iterable[Document], path: Path) -> Iterator[Export]:
    keys = list(read_documents(path))
    matched = match_keys(keys, documents)
    if missing := len(keys) - len(matched):
        say(f"Warning: {path.name} has {missing:,} more documents. An official scorer needs the same on both sides.")
    return (Export(response, key=key) for key, response in matched)


def _with_parses(exports: Iterator[Export]) -> Iterator[Export]:
    """Parses only the documents whose heads need it, so that most corpora are converted without loading spaCy."""
    while batch := list(islice(exports, _PARSED_TOGETHER)):
        if headless := [index for index, export in enumerate(batch) if needs_parse(export.document)]:
            try:
                require_pipeline()
            except SetupError as error:
                say(f"Warning: mentions' heads cannot be found. {error}")
                yield from (*batch, *exports)
                return
            from core.text.parsing import parse_documents

            for index, parse in zip(
                headless, parse_documents(batch[index].document for index in headless), strict=True
            ):
                batch[index] = batch[index]._replace(parse=parse)
        yield from batch
