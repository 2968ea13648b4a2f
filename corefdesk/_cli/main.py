"""The entry point. Command modules import heavy libraries inside their functions, so that start-up stays quick."""

import importlib
import io
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import typer

from core.errors import CorefdeskError
from core.models.training.processes import process_number
from corefdesk import _cli
from corefdesk._cli.console import say, stderr

app = typer.Typer(
    help="Annotate coreference, train a model and analyse its errors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(_cli.__path__):
    if module.name != "main" and (
        commands := getattr(importlib.import_module(f"{_cli.__name__}.{module.name}"), "app", None)
    ):
        app.add_typer(commands)


@contextmanager
def _one_voice() -> Iterator[None]:
    """Of the processes that a launcher starts, only the first prints anything but errors."""
    stderr.quiet = process_number() > 0
    try:
        with redirect_stdout(io.StringIO() if stderr.quiet else sys.stdout):
            yield
    finally:
        stderr.quiet = False


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Users' text must not crash a console that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _one_voice():
            app()
    except CorefdeskError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(1)
