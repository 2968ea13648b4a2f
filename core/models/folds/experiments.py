"""The runs that the Twitter paper's experiments A to E need."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from core.corpora.mixes import EXPERIMENTS, Entry, Part, choose_mix, experiment_entries
from core.documents import SPLITS, Document
from core.models.chains.config import ChainConfig


def plan_runs(config: ChainConfig) -> dict[tuple[str, bool], ChainConfig]:
    """By experiment and whether verb mentions stay. Nothing is repeated, since a part's share is what is tested.

    As in the paper, B has no run without verbs: it is the out-of-domain scheme that marks them.
    """
    kinds = [(name, verbs) for verbs in (True, False) for name in EXPERIMENTS if verbs or name != "B"]
    return {(name, verbs): replace(config, verbs=verbs, most_repeats=1) for name, verbs in kinds}


class Mix(NamedTuple):
    """What one experiment is trained with: its documents, how many folds to deal, and which of them rotate."""

    documents: list[Document]
    folds: int | None
    rotates: Callable[[Document], bool]


def fold_mix(documents: Mapping[Entry, Document], plan: dict[str, list[Part]], name: str, folds: int | None) -> Mix:
    """With `folds`, every in-domain document is tested, and the out-of-domain ones are trained on in each fold.

    A learns from no in-domain document, so its one model is tested on them all, and selects on its own corpus.
    """
    entries = list(documents)
    inside = [entry for split in SPLITS for entry in choose_mix(entries, plan["B"], split)]
    keys = {(documents[entry].id, documents[entry].text) for entry in inside}
    chosen = [documents[entry] for entry in experiment_entries(entries, plan, name)]
    if folds and name == "A":
        tested = [replace(documents[entry], split="test") for entry in inside]
        chosen, folds = [*(documents[entry] for entry in choose_mix(entries, plan[name])), *tested], None
    return Mix(chosen, folds, lambda document: (document.id, document.text) in keys)
