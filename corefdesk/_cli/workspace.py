"""`corefdesk backup`, `restore` and `move-database`."""

from pathlib import Path
from typing import Annotated

import typer

from core.settings import read_settings
from corefdesk._cli.console import say

app = typer.Typer()


@app.command()
def backup(output: Annotated[Path, typer.Argument(metavar="FILE", help="The zip file to write.")]) -> None:
    """Write the workspace's database and artefacts to one file. The app can stay in use.

    Example: corefdesk backup monday.zip
    """
    from annotations.backups import back_up
    from annotations.storage.workspace import Workspace

    workspace = Workspace()
    for key in back_up(workspace, output):
        say(f"Warning: the artefact {key} is missing from the workspace, and so from the backup.")
    say(f"{workspace.home} is backed up in {output}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")]) -> None:
    """Fill an empty workspace from a backup, whichever kind of database and artefact store either has.

    Example: COREFDESK_HOME=~/restored corefdesk restore monday.zip
    """
    from annotations import backups
    from annotations.storage.workspace import Workspace

    workspace = Workspace()
    for key in backups.restore(workspace, file):
        say(f"Warning: the artefact {key} is neither in the backup nor in {workspace.artefacts.place}.")
    say(f"Restored to {workspace.home}.")


@app.command()
def move_database(
    url: Annotated[
        str,
        typer.Argument(envvar=["COREFDESK_DATABASE_URL", "DATABASE_URL"], help="An empty PostgreSQL database."),
    ],
) -> None:
    """Copy the workspace's SQLite database to PostgreSQL. Stop the app first.

    Example: corefdesk move-database postgresql://corefdesk@localhost/corefdesk
    """
    from annotations import backups
    from annotations.storage.workspace import Workspace

    settings = read_settings()
    if not (settings.database_url or "").startswith("sqlite"):
        settings = settings.model_copy(update={"database_url": None})
    source = Workspace(settings)
    backups.move_database(source, url)
    say(
        "Moved. Start the app and its workers with DATABASE_URL set to that address. "
        f"Once they work, delete {source.engine.url.database}, which has been left as it was."
    )
