"""`corefdesk setup`."""

from typing import Annotated

import typer

from core.pipeline import PIPELINE, install_pipeline
from corefdesk._cli.console import say

app = typer.Typer()


@app.command()
def setup(pipeline: Annotated[str, typer.Option(help="The spaCy pipeline to get.")] = PIPELINE) -> None:
    """Get spaCy's English pipeline, unless it is already there.

    Example: corefdesk setup
    """
    say(f"spaCy's pipeline is ready: {install_pipeline(pipeline, say)}")
