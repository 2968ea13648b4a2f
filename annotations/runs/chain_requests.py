"""Asking for a chain resolver's training: on one mix of the project's corpora, or on those of experiments A to E."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotations.jobs.requests import submit
from annotations.labelling.gold_counts import chain_documents
from annotations.people.rights import Member
from annotations.runs.choices import Choice
from annotations.runs.finished import Run, model_row
from annotations.runs.training_requests import AS_USUAL, TrainingOptions, freeze, require_listed_encoder, stream_gold
from core.corpora.mixes import EXPERIMENTS, Entry, Part, choose_mix
from core.documents import SPLITS
from core.errors import InputError
from core.models import builtin
from core.models.chains.config import TASK, ChainConfig
from core.models.chains.datasets import choose_splits, require_links
from core.models.folds.experiments import fold_mix, plan_runs
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.manifest import finished_run
from core.models.names import BUILTIN, name_title

KIND = "train_chains"


def mix_entries(member: Member) -> list[Entry]:
    """Every document with complete gold chains. A corpus is what one import brought."""
    return list(_document_ids(member))


def check_mix(entries: Iterable[Entry], positive_pairs: int = 0, adapts: bool = False) -> None:
    """Raises InputError if the train split has too little to learn from."""
    train = [entry for entry in entries if entry.split == "train"]
    require_links(len(train), positive_pairs + sum(entry.mentions - entry.chains for entry in train), adapts)


def start_mix(
    member: Member,
    parts: Sequence[Part],
    config: ChainConfig,
    start: Choice | None = None,
    options: TrainingOptions = AS_USUAL,
    with_pairs: bool = False,
) -> int:
    """`start` is the run, or the built-in model, whose weights this one begins with.

    A run that adapts one can learn `with_pairs`: also from the documents that have labelled pairs and no complete
    chains. A release is used whole, whatever the `parts`.
    """
    if start is not None:
        config = config.after(_start_config(member, start))
    elif config.adapt:
        raise InputError("Adapting needs a model to start from. Choose one, or another preset.")
    else:
        require_listed_encoder(member, config)
    if released := options.released(member):
        documents, data = released.documents, f"the release {released.name}"
    else:
        ids = _document_ids(member)
        chosen = {ids[entry] for split in SPLITS for entry in choose_mix(list(ids), parts, split)}
        documents, names = list(stream_gold(member, document_ids=chosen)), [part.title for part in parts]
        if with_pairs and config.adapt:
            partial = [document for document in stream_gold(member) if document.chains is None]
            documents, names = documents + partial, [*names, "labelled pairs"] if partial else names
        data = " + ".join(names)
    usable = [document for document in documents if config.adapt or document.chains is not None]
    for fold in deal_folds(usable, options.plan.folds):
        choose_splits(fold, from_pairs=config.adapt)
    snapshot = released.snapshot if released else freeze(member, documents)
    after = "" if start is None else f", after {name_title(start) if isinstance(start, str) else f'run {start}'}"
    title = options.title("Chain resolver", f" on {data}{after}")
    return _submit(member, title, config, snapshot.id, start=start, **options.arguments)


def _start_config(member: Member, start: Choice) -> dict[str, Any]:
    if start == BUILTIN:
        return finished_run(builtin.folder()).config
    if isinstance(start, str):
        raise InputError(f"Training can start from a run or from the built-in model, and not from {start!r}.")
    with member.reading("adjudicator") as session:
        earlier = model_row(session, member, start).manifest or {}
    if earlier["task"] != TASK:
        raise InputError(f"Run {start} is a pair model. A chain resolver can start only from another.")
    return earlier["config"]


def start_experiments(
    member: Member, plan: dict[str, list[Part]], config: ChainConfig, repeats: FoldPlan = AS_USUAL.plan
) -> list[int]:
    """Too little data in any of them raises an error before one is queued."""
    require_listed_encoder(member, config)
    ids = _document_ids(member)
    wanted = {entry for parts in plan.values() for split in SPLITS for entry in choose_mix(list(ids), parts, split)}
    by_name = {document.id: document for document in stream_gold(member, document_ids=map(ids.__getitem__, wanted))}
    documents = {entry: by_name[entry.name] for entry in ids if entry.name in by_name}
    mixes = {name: fold_mix(documents, plan, name, repeats.folds) for name in plan}
    for mix in mixes.values():
        choose_splits(deal_folds(mix.documents, mix.folds, mix.rotates)[0])
    snapshots = {name: freeze(member, mix.documents).id for name, mix in mixes.items()}
    jobs = []
    for (name, verbs), variant in plan_runs(config).items():
        title = f"Experiment {name}: {EXPERIMENTS[name]}" + ("" if verbs else ", without verb mentions")
        experiment = {"name": name, "snapshots": list(snapshots.values()), "folds": repeats.folds}
        arguments: dict[str, Any] = {"experiment": experiment}
        if repeats.trainings > 1:
            title += f" ({repeats.title})"
            arguments["plan"] = {"folds": mixes[name].folds, "seeds": repeats.seeds}
            arguments["rotating"] = [document.id for document in filter(mixes[name].rotates, mixes[name].documents)]
        jobs.append(_submit(member, title, variant, snapshots[name], **arguments))
    return jobs


def experiment_sets(runs: Iterable[Run]) -> list[dict[tuple[str, bool], Run]]:
    """The runs that share mixes, settings and test documents, newest first, by experiment and whether verbs stay."""
    sets: dict[str, dict[tuple[str, bool], Run]] = {}
    for run in sorted(runs, key=lambda run: -run.id):
        if (experiment := run.manifest.get("experiment")) and run.metrics.get("test"):
            config = run.manifest["config"]
            settings = sorted((config | {"verbs": None, "folds": experiment.get("folds")}).items())
            tested = sorted(counts["id"] for counts in run.metrics["test"]["documents"])
            shared = repr([experiment["snapshots"], settings, tested])
            sets.setdefault(shared, {}).setdefault((experiment["name"], config["verbs"]), run)
    return list(sets.values())


def _document_ids(member: Member) -> dict[Entry, int]:
    return {
        Entry(d.name, d.corpus, d.genre, d.group, d.split, d.tokens, d.chains, d.mentions): d.id
        for d in chain_documents(member)
    }


def _submit(member: Member, title: str, config: ChainConfig, snapshot_id: int, **more: Any) -> int:
    return submit(member, "adjudicator", KIND, title, config=config.to_record(), snapshot_id=snapshot_id, **more)
