"""`corefdesk train pairs` and `train chains`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.corpora.splits import with_splits
from core.documents import Document
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.models.folds.plans import FoldPlan, deal_folds
from corefdesk._cli.chain_steps import print_chain_metrics, train_chains
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.folds import FoldsFlag, SeedsFlag, measure, measure_pairs
from corefdesk._cli.reading_flags import Files, read_files, reading_flags
from corefdesk._cli.training_flags import (
    OutputFolder,
    PresetFlag,
    RunFlags,
    TrainingFlags,
    configure,
    configure_chains,
    parse_all,
    run_flags,
    train_all,
    training_flags,
)

if TYPE_CHECKING:
    from core.models.chains.config import ChainConfig

app = typer.Typer()
train_app = typer.Typer(
    help="Train a model.\n\nExample: corefdesk train pairs reviews.jsonl --output run", no_args_is_help=True
)
app.add_typer(train_app, name="train")


@train_app.command()
@reading_flags
@training_flags
def pairs(
    files: Files,
    options: ReadOptions,
    flags: TrainingFlags,
    output: OutputFolder,
    preset: PresetFlag = "default",
    variant: Annotated[
        str | None, typer.Option(metavar="NAME", help="default, paper, rules, or a baseline or ablation such as c2f.")
    ] = None,
    folds: FoldsFlag = None,
    seeds: SeedsFlag = 1,
    as_json: JsonFlag = False,
) -> None:
    """Train a model that says whether an anaphor refers to a mention.

    It learns from the train split, selects on dev and reports on dev and test. Unlabelled documents feed knowledge
    mining. A document with chains and no labelled pairs gives the pairs that its chains imply.

    Example: corefdesk train pairs reviews.jsonl unlabelled.jsonl.gz --output run --general omcs.tsv
    """
    config, cutoff = configure(preset, flags)
    config = replace(config, variant=variant) if variant else config
    documents = with_splits(read_files(files, options))
    if (plan := FoldPlan(folds, seeds)).trainings > 1:
        (metrics,) = measure_pairs(documents, {output: config}, cutoff, flags, plan)
    else:
        (metrics,) = train_all(documents, {output: config}, cutoff, flags)
    if as_json:
        print_json(metrics)
    else:
        _print_metrics(metrics)


@train_app.command()
@reading_flags
@run_flags
def chains(
    files: Files,
    options: ReadOptions,
    flags: RunFlags,
    output: OutputFolder,
    preset: PresetFlag = "default",
    start: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Begin with builtin, or a chain run's folder.")
    ] = None,
    folds: FoldsFlag = None,
    seeds: SeedsFlag = 1,
    as_json: JsonFlag = False,
) -> None:
    """Train a resolver that finds mentions and chains in raw text and threads.

    It learns from the train split's documents with chains, selects on dev and reports on dev and test. To train on
    some genres or on so many tokens of a corpus, write a mix first with `corefdesk mix`.

    Example: corefdesk train chains labelled.jsonl --start builtin --preset adapt --output run
    """
    from core.models.loading import run_folder

    config, earlier = configure_chains(preset, flags), start and run_folder(start)
    if config.adapt and earlier is None:
        raise InputError("Adapting needs a model to start from. Add --start builtin, or a run's folder.")
    documents = with_splits(read_files(files, options))
    if (plan := FoldPlan(folds, seeds)).trainings > 1:
        metrics = _measure_chains(documents, config, plan, output, flags.cluster, earlier)
    else:
        metrics = train_chains(documents, config, output, flags.cluster, earlier)
    if as_json:
        print_json(metrics)
    else:
        print_chain_metrics(metrics)


def _measure_chains(
    documents: list[Document],
    config: "ChainConfig",
    plan: FoldPlan,
    folder: Path,
    cluster: str | None,
    start: Path | None,
) -> dict[str, Any]:
    from core.models.chains.datasets import choose_splits
    from core.models.chains.training import check_requirements

    usable = [one for one in documents if (one.is_labelled if config.adapt else one.chains is not None)]
    for fold in deal_folds(usable, plan.folds):
        choose_splits(fold, from_pairs=config.adapt)
    check_requirements(config, start)
    return measure(usable, list(parse_all(usable, cluster)), config, plan, folder, start=start)


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    columns = ("precision", "recall", "f1", "pairs", "positive")
    rows: list[tuple[object, ...]] = []
    for split in ("dev", "test"):
        if record := metrics[split]:
            rows += [
                (split, domain, *(scores[name] for name in columns)) for domain, scores in record["domains"].items()
            ]
            if len(record["domains"]) > 1:
                rows.append(
                    (split, "(mean)", "", "", record["f1"], record["pooled"]["pairs"], record["pooled"]["positive"])
                )
    if rows:
        print_table(("split", "domain", *columns), rows)
    if not metrics["test"]:
        say("The run is saved. No labelled document is in the test split, so it has no test score.")
