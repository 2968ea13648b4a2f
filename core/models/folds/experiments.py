"""The runs that the Twitter paper's experiments A to E need."""

from dataclasses import replace

from core.corpora.mixes import EXPERIMENTS
from core.models.chains.config import ChainConfig


def plan_runs(config: ChainConfig) -> dict[tuple[str, bool], ChainConfig]:
    """By experiment and whether verb mentions stay. Nothing is repeated, since a part's share is what is tested.

    As in the paper, B has no run without verbs: it is the out-of-domain scheme that marks them.
    """
    kinds = [(name, verbs) for verbs in (True, False) for name in EXPERIMENTS if verbs or name != "B"]
    return {(name, verbs): replace(config, verbs=verbs, most_repeats=1) for name, verbs in kinds}
