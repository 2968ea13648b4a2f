"""`corefdesk fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from corefdesk._cli.console import say, stderr

app = typer.Typer()


@app.command()
def fetch(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="ontogum or conceptnet. Omit it to list them.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to put it in.")] = Path(),
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Use this in place of the publisher's address.")
    ] = None,
) -> None:
    """Download an open corpus or knowledge base from its publisher, and show its licence.

    Example: corefdesk fetch ontogum --output corpora
    """
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from core.resources import RESOURCES, fetch_resource, find_resource

    if name is None:
        for known, listed in RESOURCES.items():
            typer.echo(
                f"{known} ({listed.size})\n  {listed.title}\n  Licence: {listed.licence}\n  From: {listed.address}"
            )
        return
    resource = find_resource(name)
    say(f"{resource.title}\nLicence: {resource.licence}\nFetching {resource.size} from {mirror or resource.address}")
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn())
    with Progress(*columns, console=stderr) as progress:
        task = progress.add_task("", total=None)

        def show(unit: str, done: int, total: int) -> None:
            progress.update(task, description=unit, completed=done, total=total or None)

        example = fetch_resource(resource, output, show, mirror)
    say(f"Done. To use it: {example}")
