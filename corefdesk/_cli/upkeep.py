"""`corefdesk doctor` and `corefdesk clean`."""

from itertools import chain
from typing import Annotated

import typer

from corefdesk._cli.console import JsonFlag, print_json, say, stdout

app = typer.Typer()


@app.command()
def doctor(
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="Check this encoder, not the default.")] = None,
    train: Annotated[
        bool, typer.Option("--train", help="Also train both models for a few steps, and compare with the CPU.")
    ] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="For --train: auto, cuda, mps or cpu.")] = "auto",
    as_json: JsonFlag = False,
) -> None:
    """Check the database, the artefact store, the workers, the parser, the built-in model and the device.

    It says how to mend what it finds, and exits with 1 if anything failed.

    Example: corefdesk doctor --train
    """
    from annotations.worker.checkup import check_everything, check_training

    findings = []
    for finding in chain(check_everything(encoder), check_training(device, encoder) if train else ()):
        findings.append(finding)
        if not as_json:
            stdout.print(f"{finding.state:<8}{finding.part:<10}{finding.message}", soft_wrap=True)
    if as_json:
        print_json({finding.part: {"state": finding.state, "message": finding.message} for finding in findings})
    if any(finding.state == "failed" for finding in findings):
        raise typer.Exit(1)


@app.command()
def clean(
    checkpoints: Annotated[
        bool, typer.Option("--checkpoints", help="Also what failed jobs have kept. They can then not be resumed.")
    ] = False,
) -> None:
    """Free this machine's disk of abandoned checkpoints, drafts, uploads and copies of remote artefacts.

    It is safe while the app runs, and never deletes a document, a label or a finished run.

    Example: corefdesk clean --checkpoints
    """
    from annotations.jobs.clearing import clear_workspace
    from annotations.storage.workspace import Workspace

    cleared = clear_workspace(Workspace(), checkpoints)
    say(f"Freed {cleared.freed_bytes / 2**20:,.1f} MB on this machine.")
    if cleared.resumable:
        fate = "deleted." if checkpoints else "kept, so that they can be resumed. --checkpoints deletes them."
        say(f"Failed jobs with checkpoints or uploads: {cleared.resumable:,}. Their files were {fate}")
    if cleared.kept_cache:
        say("A job is running, so the copies of remote artefacts were kept.")
