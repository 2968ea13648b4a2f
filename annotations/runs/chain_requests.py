"""Asking for a chain resolver's training: on one mix of the project's corpora, or on those of experiments A to E."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annotations.jobs.requests import submit
from annotations.labelling.gold_counts import chain_documents
from annotations.people.rights import Member
from annotations.runs.finished import Run, model_row
from annotations.runs.training_requests import freeze, require_listed_encoder, stream_gold
from core.corpora.mixes import EXPERIMENTS, Entry, Part, choose_mix, experiment_entries
from core.documents import SPLITS
from core.errors import InputError
from core.models.chains.config import TASK, ChainConfig
from core.models.chains.datasets import require_links
from core.models.folds.experiments import plan_runs

KIND = "train_chains"


def mix_entries(member: Member) -> list[Entry]:
    """Every document with complete gold chains. A corpus is what one import brought."""
    return list(_document_ids(member))


def check_mix(entries: Iterable[Entry]) -> None:
    """Raises InputError if there is too little to learn from."""
    train = [entry for entry in entries if entry.split == "train"]
    require_links(len(train), sum(entry.mentions - entry.chains for entry in train))


def start_mix(member: Member, parts: Sequence[Part], config: ChainConfig, start: int | None = None) -> int:
    """`start` is the run whose weights this one begins with."""
    if start is None:
        require_listed_encoder(member, config)
    else:
        with member.reading("adjudicator") as session:
            earlier = model_row(session, member, start).manifest or {}
        if earlier["task"] != TASK:
            raise InputError(f"Run {start} is a pair model. A chain resolver can start only from another.")
        config = config.after(earlier["config"])
    ids = _document_ids(member)
    chosen = [entry for split in SPLITS for entry in choose_mix(list(ids), parts, split)]
    title = f"Chain resolver on {' + '.join(part.title for part in parts)}" + (f", after run {start}" if start else "")
    return _submit(member, title, config, _snapshot(member, ids, chosen), start=start)


def start_experiments(member: Member, plan: dict[str, list[Part]], config: ChainConfig) -> list[int]:
    """Too little data in any of them raises an error before one is queued."""
    require_listed_encoder(member, config)
    ids = _document_ids(member)
    snapshots = {name: _snapshot(member, ids, experiment_entries(list(ids), plan, name)) for name in plan}
    return [
        _submit(
            member,
            f"Experiment {name}: {EXPERIMENTS[name]}" + ("" if verbs else ", without verb mentions"),
            own,
            snapshots[name],
            experiment={"name": name, "snapshots": list(snapshots.values())},
        )
        for (name, verbs), own in plan_runs(config).items()
    ]


def experiment_sets(runs: Iterable[Run]) -> list[dict[tuple[str, bool], Run]]:
    """The runs that share mixes and settings, newest first, by experiment and whether verb mentions stay."""
    sets: dict[str, dict[tuple[str, bool], Run]] = {}
    for run in sorted(runs, key=lambda run: -run.id):
        if (experiment := run.manifest.get("experiment")) and run.metrics.get("test"):
            config = run.manifest["config"]
            shared = repr([experiment["snapshots"], sorted((config | {"verbs": None}).items())])
            sets.setdefault(shared, {}).setdefault((experiment["name"], config["verbs"]), run)
    return list(sets.values())


def _document_ids(member: Member) -> dict[Entry, int]:
    return {
        Entry(d.name, d.corpus, d.genre, d.group, d.split, d.tokens, d.chains, d.mentions): d.id
        for d in chain_documents(member)
    }


def _snapshot(member: Member, ids: Mapping[Entry, int], entries: Sequence[Entry]) -> int:
    check_mix(entries)
    return freeze(member, stream_gold(member, document_ids=map(ids.__getitem__, entries))).id


def _submit(member: Member, title: str, config: ChainConfig, snapshot_id: int, **more: Any) -> int:
    return submit(member, "adjudicator", KIND, title, config=config.to_record(), snapshot_id=snapshot_id, **more)
