"""`corefdesk setup`."""

from typing import Annotated

import typer

from corefdesk._cli.console import say

app = typer.Typer()


@app.command()
def setup(pipeline: Annotated[str | None, typer.Option(help="Another spaCy pipeline to get.")] = None) -> None:
    """Get spaCy's English pipeline, unless it is already there.

    Example: corefdesk setup
    """
    from core.text.pipeline import PIPELINE, install_pipeline

    say(f"spaCy's pipeline is ready: {install_pipeline(pipeline or PIPELINE, say)}")
