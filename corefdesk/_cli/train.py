"""`corefdesk train pairs` and `train chains`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from core.corpora.splits import with_splits
from core.formats.io.options import ReadOptions
from corefdesk._cli.chain_steps import print_chain_metrics, train_chains
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.reading import Files, read_files, reading_flags
from corefdesk._cli.training_flags import (
    OutputFolder,
    PresetFlag,
    RunFlags,
    TrainingFlags,
    configure,
    configure_chains,
    run_flags,
    train_all,
    training_flags,
)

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
    start: Annotated[Path | None, typer.Option(metavar="DIR", help="Begin with this chain run's weights.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a resolver that finds mentions and chains in raw text and threads.

    It learns from the train split's documents with chains, selects on dev and reports on dev and test. To train on
    some genres or on so many tokens of a corpus, write a mix first with `corefdesk mix`.

    Example: corefdesk train chains ontogum threads.jsonl --splits ontogum-splits.csv --output run
    """
    config = configure_chains(preset, flags)
    metrics = train_chains(with_splits(read_files(files, options)), config, output, flags.cluster, start)
    if as_json:
        print_json(metrics)
    else:
        print_chain_metrics(metrics)


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    columns = ("precision", "recall", "f1", "pairs", "positive")
    rows: list[tuple[object, ...]] = []
    for split in ("dev", "test"):
        if own := metrics[split]:
            rows += [(split, domain, *(scores[name] for name in columns)) for domain, scores in own["domains"].items()]
            if len(own["domains"]) > 1:
                rows.append((split, "(mean)", "", "", own["f1"], own["pooled"]["pairs"], own["pooled"]["positive"]))
    if rows:
        print_table(("split", "domain", *columns), rows)
    if not metrics["test"]:
        say("The run is saved. No labelled document is in the test split, so it has no test score.")
