"""Folds and seeds, for the commands that train."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.documents import Document
from corefdesk._cli.console import say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.training_flags import TrainingFlags, parse_all

if TYPE_CHECKING:
    from core.knowledge.ranking import Cutoff
    from core.models.chains.config import ChainConfig
    from core.models.folds.plans import FoldPlan
    from core.models.folds.training import KnowledgeOf
    from core.models.pairs.config import PairConfig
    from core.text.parses import Parse

FoldsFlag = Annotated[
    int | None,
    typer.Option(metavar="K", min=2, help="Cross-validate by conversation, so that every labelled document is tested."),
]
SeedsFlag = Annotated[int, typer.Option(metavar="N", min=1, help="Repeat with so many seeds, and report their mean.")]

_PREDICTIONS = "predictions.jsonl"


def measure_pairs(
    documents: Sequence[Document],
    runs: Mapping[Path, "PairConfig"],
    cutoff: "Cutoff",
    flags: TrainingFlags,
    plan: "FoldPlan",
) -> list[dict[str, Any]]:
    """Gives each run's metrics. The runs share their parses, their knowledge and a frozen encoder's states."""
    from core.knowledge.mining import may_feed_mining
    from core.knowledge.readers import read_affect, read_general
    from core.knowledge.shards import mine_documents
    from core.models.folds.knowledge import FoldKnowledge, outside_folds
    from core.models.folds.plans import deal_folds
    from core.models.folds.shared_states import sharing_states
    from core.models.pairs.datasets import check_trainable
    from core.models.pairs.training import check_requirements

    labelled = [document for document in documents if document.is_labelled]
    for config in runs.values():
        for fold in deal_folds(labelled, plan.folds):
            check_trainable(fold, config)
        check_requirements(config)
    general = read_general(flags.general, flags.min_confidence) if flags.general else None
    affect = read_affect(flags.affect) if flags.affect else None
    apart = zip(documents, outside_folds(documents, labelled), strict=True)
    background = [document for document, is_apart in apart if is_apart and may_feed_mining(document)]
    say(f"Parsing and mining. Unlabelled documents: {len(background):,}")
    knowledge = FoldKnowledge(mine_documents(background, flags.cluster), general, affect, cutoff=cutoff)
    parses, results = list(parse_all(labelled, flags.cluster)), []
    with sharing_states():
        for folder, config in runs.items():
            say(f"Run {config.variant} in {folder}")
            results.append(measure(labelled, parses, config, plan, folder, knowledge=knowledge))
    return results


def measure(
    documents: Sequence[Document],
    parses: Sequence["Parse"],
    config: "PairConfig | ChainConfig",
    plan: "FoldPlan",
    folder: Path,
    knowledge: "KnowledgeOf | None" = None,
    start: Path | None = None,
    rotates: Callable[[Document], bool] | None = None,
) -> dict[str, Any]:
    """Cross-validates, writes the held-out predictions into the folder, and gives the metrics."""
    from core.formats.writing import write_documents
    from core.models.folds.training import cross_validate
    from core.models.training.processes import on_main

    manifest, predicted = cross_validate(
        documents,
        parses,
        config,
        plan,
        folder,
        knowledge=knowledge,
        start=start,
        rotates=rotates,
        on_progress=ProgressLines(),
    )
    on_main(lambda: write_documents(predicted, folder / _PREDICTIONS))
    for note in manifest["metrics"]["notes"]:
        say(f"Note: {note}")
    say(f"The held-out predictions are in {folder / _PREDICTIONS}")
    return manifest["metrics"]
