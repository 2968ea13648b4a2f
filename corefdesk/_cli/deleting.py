"""`corefdesk delete`."""

import sys
from typing import Annotated

import typer

from core.errors import InputError
from corefdesk._cli.console import say
from corefdesk._cli.projects import ProjectFlag, open_member

app = typer.Typer()
delete = typer.Typer(help="Delete documents or a person's data for good.", no_args_is_help=True)
app.add_typer(delete, name="delete")

_YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def _confirm(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise InputError("This cannot be undone, and nothing was deleted. Add --yes to go ahead.")
    if not yes:
        typer.confirm(f"{question} This cannot be undone.", abort=True, err=True)


@delete.command()
def documents(
    ids: Annotated[list[str], typer.Argument(help="The documents' ids, as imported.")],
    project: ProjectFlag = None,
    yes: _YesFlag = False,
) -> None:
    """Delete documents, with their labels and every copy that the workspace holds.

    Example: corefdesk delete documents r17 r18 --project Kettles
    """
    _confirm("Delete these documents and their labels?", yes)
    from annotations.erasing import WHAT_STAYS, erase_documents

    say(f"Documents deleted: {erase_documents(open_member(project), ids):,}. {WHAT_STAYS}")


@delete.command()
def person(name: str, yes: _YesFlag = False) -> None:
    """Delete an account or an annotator's name, with its labels, notes and decisions in every project.

    Example: corefdesk delete person ann
    """
    from annotations.erasing import WHAT_STAYS, erase_person
    from annotations.people.accounts import operator
    from annotations.storage.workspace import Workspace

    _confirm(f"Delete {name} and all their labels?", yes)
    erase_person(operator(Workspace()), name)
    say(f"Deleted. {WHAT_STAYS}")


@delete.command()
def traces() -> None:
    """Rewrite the database's files without what has been deleted. Every deletion ends with this.

    Example: corefdesk delete traces
    """
    from annotations.storage.scrubbing import scrub
    from annotations.storage.workspace import Workspace

    scrub(Workspace())
    say("The database's files hold no deleted rows.")
