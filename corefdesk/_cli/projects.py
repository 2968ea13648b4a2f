"""`corefdesk import` and `export`: between files and a project in the workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn

from core.errors import InputError
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, say, stderr
from corefdesk._cli.reading_flags import Files, ToFlag, importing_flags

if TYPE_CHECKING:
    from annotations.people.rights import Member

app = typer.Typer()

_DIFFERENCES_SHOWN = 10

ProjectFlag = Annotated[str | None, typer.Option(metavar="NAME", help="Not needed if the workspace has only one.")]


def open_member(name: str | None, create: bool = False) -> "Member":
    from annotations.people.accounts import operator
    from annotations.projects import open_project
    from annotations.storage.workspace import Workspace

    return open_project(operator(Workspace()), name, create)


@app.command("import")
@importing_flags
def import_(
    files: Files,
    options: ReadOptions,
    project: ProjectFlag = None,
    queue: Annotated[bool, typer.Option(help="Queue unlabelled documents for annotators.")] = True,
    update: Annotated[
        bool, typer.Option("--update", help="Give known documents the file's labels, domain, split and columns.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Import documents into a project, which is created if it is not there.

    Example: corefdesk import reviews.csv --project Kettles --domain kettle
    """
    from annotations.worker.importing import import_files

    member, name = open_member(project, create=True), ", ".join(path.name for path in files)
    columns = TextColumn("{task.description}", markup=False), BarColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        task = progress.add_task("Reading", total=1)
        imported = import_files(
            member,
            files,
            options,
            name,
            queue,
            lambda step, done: progress.update(task, description=step, completed=done),
            update_known=update,
        )
    for note in imported.notes:
        say(f"Warning: {note}")
    say(imported.summary)
    if imported.differences.names and not update:
        for name, part, before, after in imported.differences.examples[:_DIFFERENCES_SHOWN]:
            say(f"  {name}, {part}: {before!r} in the project, {after!r} in the file")
        say("Those documents were left as they are. Add --update to apply the file.")
    if as_json:
        counts = {"added": imported.added, "already_there": imported.already_there, "skipped": imported.skipped}
        known = {"different": len(imported.differences.names), "updated": imported.updated}
        print_json(counts | known if imported.differences.names else counts)


@app.command()
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    project: ProjectFlag = None,
    to: ToFlag = None,
    judgements: Annotated[
        bool, typer.Option("--judgements", help="With every annotator's labels and every decision.")
    ] = False,
    unlabelled: Annotated[bool, typer.Option(help="With the documents that nobody has labelled.")] = True,
    run: Annotated[int | None, typer.Option(metavar="NUMBER", help="This run's predictions in place of gold.")] = None,
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="This release's gold. In a .zip, with its data card.")
    ] = None,
) -> None:
    """Write a project's documents with their gold labels.

    Example: corefdesk export --project Kettles --judgements --output kettles.jsonl
    """
    from annotations.documents.data_card import write_release
    from annotations.documents.exports import Contents, export_project
    from annotations.documents.releases import find_release

    member = open_member(project)
    if release is None:
        left_out = export_project(member, output, to, Contents(judgements, unlabelled, run))
    elif judgements or run is not None:
        raise InputError("A release holds only gold, so --release goes with neither --judgements nor --run.")
    elif output.suffix.lower() == ".zip":
        left_out = write_release(member, find_release(member, release).id, output, to)
    else:
        left_out = export_project(member, output, to, Contents(release=find_release(member, release).id))
    for line in left_out:
        say(f"Left out, because the format cannot hold it. {line}")
