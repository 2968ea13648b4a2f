"""`corefdesk tokens`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from corefdesk._cli.console import print_table, say

if TYPE_CHECKING:
    from annotations.people.rights import Person

app = typer.Typer()
tokens = typer.Typer(help="Manage tokens for the REST API.", no_args_is_help=True)
app.add_typer(tokens, name="tokens")

_UserFlag = Annotated[
    str | None, typer.Option(metavar="NAME", help="The owner. Not needed while the workspace has no accounts.")
]


def _owner(name: str | None) -> "Person":
    from annotations.people.tokens import token_owner
    from annotations.storage.workspace import Workspace

    return token_owner(Workspace(), name)


@tokens.command()
def create(name: str, user: _UserFlag = None) -> None:
    """Print a new token, which has its owner's rights. It cannot be shown again.

    Example: corefdesk tokens create nightly-export --user YOUR-NAME
    """
    from annotations.people.tokens import create_token

    typer.echo(create_token(_owner(user), name))


@tokens.command("list")
def list_(user: _UserFlag = None) -> None:
    """List the names of a person's tokens.

    Example: corefdesk tokens list --user YOUR-NAME
    """
    from annotations.people.tokens import list_tokens

    held = list_tokens(_owner(user))
    print_table(["Name", "Created"], [(t.name, datetime.fromtimestamp(t.created, UTC).date()) for t in held])


@tokens.command()
def revoke(name: str, user: _UserFlag = None) -> None:
    """Make a token stop working.

    Example: corefdesk tokens revoke nightly-export --user YOUR-NAME
    """
    from annotations.people.tokens import revoke_token

    revoke_token(_owner(user), name)
    say(f"The token {name} no longer works.")
