"""`corefdesk users`."""

import sys
from typing import Annotated

import typer

from corefdesk._cli.console import print_table, say

app = typer.Typer()
users = typer.Typer(help="Manage accounts.", no_args_is_help=True)
app.add_typer(users, name="users")


def _password() -> str:
    """Never a flag, which other users of the machine could read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


@users.command()
def add(
    name: str, admin: Annotated[bool, typer.Option("--admin", help="Admin of the whole workspace.")] = False
) -> None:
    """Create an account; the first is always an admin. The password is asked for, or read from standard input.

    Example: corefdesk users add YOUR-NAME
    """
    from annotations.people.accounts import add_account, operator
    from annotations.storage.workspace import Workspace

    add_account(operator(Workspace()), name, _password(), admin)
    say(f"{name} can now sign in.")


@users.command()
def reset_password(name: str) -> None:
    """Set a new password, end the account's sign-ins, and lift its limit on failed ones.

    Example: corefdesk users reset-password YOUR-NAME
    """
    from annotations.people import accounts
    from annotations.storage.workspace import Workspace

    accounts.reset_password(accounts.operator(Workspace()), name, _password())
    say(f"{name} has a new password.")


@users.command("list")
def list_() -> None:
    """List the accounts, and the names that only have labels filed under them.

    Example: corefdesk users list
    """
    from annotations.people.accounts import list_accounts, operator
    from annotations.storage.workspace import Workspace

    accounts = list_accounts(operator(Workspace()))
    print_table(
        ["Name", "Admin", "Can sign in"], [(a.name, "yes" * a.is_admin, "yes" * a.can_sign_in) for a in accounts]
    )
