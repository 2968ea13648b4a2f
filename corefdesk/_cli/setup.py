"""`corefdesk setup`."""

from typing import Annotated

import typer

from core.errors import SetupError
from corefdesk._cli.console import say
from corefdesk._cli.progress import ProgressLines

app = typer.Typer()


@app.command()
def setup(pipeline: Annotated[str | None, typer.Option(help="Get only this spaCy pipeline.")] = None) -> None:
    """Get spaCy's English pipeline and the built-in model's encoder, unless they are already there.

    Example: corefdesk setup
    """
    from core.models import builtin
    from core.text.pipeline import PIPELINE, install_pipeline

    say(f"spaCy's pipeline is ready: {install_pipeline(pipeline or PIPELINE, say)}")
    if pipeline is None:
        try:
            say(f"The built-in model's encoder is ready: {builtin.fetch_encoder(ProgressLines())}")
        except SetupError as error:
            say(f"Warning: {error} Until then, the app uses the rules in place of the built-in model.")
