"""The entry point. Command modules import heavy libraries inside their functions, so that start-up stays quick."""

import importlib
import io
import pkgutil
import sys

import typer

from core.errors import CorefdeskError
from corefdesk import _cli
from corefdesk._cli.console import say

app = typer.Typer(
    help="Annotate coreference, train a model and analyse its errors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for found in pkgutil.iter_modules(_cli.__path__):
    if found.name != "main" and (
        commands := getattr(importlib.import_module(f"{_cli.__name__}.{found.name}"), "app", None)
    ):
        app.add_typer(commands)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Users' text must not crash a console that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except CorefdeskError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(1)
