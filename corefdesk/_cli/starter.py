"""`corefdesk starter`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from core.corpora.splits import with_splits
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.models.progress import Progress
from corefdesk._cli.chain_steps import print_chain_metrics, train_chains
from corefdesk._cli.console import say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading_flags import read_files, reading_flags
from corefdesk._cli.training_flags import PresetFlag, RunFlags, configure_chains, run_flags

app = typer.Typer()


@app.command()
@reading_flags
@run_flags
def starter(
    options: ReadOptions,
    flags: RunFlags,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help="In place of a download.")] = None,
    run: Annotated[Path | None, typer.Option(metavar="DIR", help="Share this finished run, and train nothing.")] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What projects call it.")] = "Starter model",
    preset: PresetFlag = "default",
) -> None:
    """Train a chain resolver on OntoGUM, which it downloads, and offer it to every project of the workspace.

    Run it again to resume.

    Example: corefdesk starter
    """
    from annotations.people.accounts import operator
    from annotations.runs.shared_models import share_model, training_folder
    from annotations.storage.workspace import Workspace

    if run and files:
        raise InputError("Give files to train on, or --run, and not both.")
    config, workspace = configure_chains(preset, flags), Workspace()
    if run:
        share_model(operator(workspace), run, name)
    else:
        if not files:
            files, options = _download(workspace.home / "corpora", options)
        documents = with_splits(read_files(files, options))
        with training_folder(workspace, config, documents) as folder:
            print_chain_metrics(train_chains(documents, config, folder, flags.cluster))
            share_model(operator(workspace), folder, name)
    say(f"Every project can now add {name!r} on its Train page, under Runs.")


def _download(folder: Path, options: ReadOptions) -> tuple[list[Path], ReadOptions]:
    from core.resources import RESOURCES, fetch_resource, ontogum_files

    resource, report = RESOURCES["ontogum"], ProgressLines()
    say(f"{resource.title}\nLicence: {resource.licence}")
    folder.mkdir(exist_ok=True)
    fetch_resource(resource, folder, lambda unit, done, total: report(Progress(f"Fetching {unit}", done, total)))
    corpus, splits = ontogum_files(folder)
    return [corpus], replace(options, splits=splits)
