"""The steps that the commands which train a chain resolver share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.documents import Document
from core.text.parses import Parse
from corefdesk._cli.console import print_table, say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.training_flags import parse_all, parse_for_mining

if TYPE_CHECKING:
    from core.models.chains.config import ChainConfig


def train_chains(
    documents: list[Document], config: "ChainConfig", folder: Path, cluster: str | None, start: Path | None = None
) -> dict[str, Any]:
    from core.models.chains.datasets import choose_splits
    from core.models.runs import check_folder

    chosen, notes = choose_splits(documents, from_pairs=config.adapt)
    for note in notes:
        say(f"Note: {note}")
    check_folder(folder)

    from core.models.chains.training import check_requirements, train

    check_requirements(config, start)
    if not config.knowledge:
        return train(chosen, parse_all(chosen, cluster), config, folder, start, ProgressLines())

    from core.knowledge.lookup import build_knowledge

    parses: list[Parse] = []
    knowledge = build_knowledge(documents, parse_for_mining(documents, cluster, parses))
    labelled = [document for document in documents if document.is_labelled]
    return train(labelled, parses, config, folder, start, ProgressLines(), knowledge=knowledge)


def print_chain_metrics(metrics: Mapping[str, Any]) -> None:
    from core.models.chains.measuring import SCORE_COLUMNS, score_rows

    if rows := list(score_rows(metrics)):
        print_table(SCORE_COLUMNS, rows, "F1 with predicted mentions, singletons dropped")
    if not metrics["test"]:
        say("The run is saved. No document with chains is in the test split, so it has no test score.")
