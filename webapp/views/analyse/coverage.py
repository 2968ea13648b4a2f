"""Choosing what an analysis covers."""

from collections.abc import Collection, Sequence

from streamlit.delta_generator import DeltaGenerator

from annotations.analysis.results import EVERY_SPLIT, results_of, scored_splits, shared_documents
from annotations.labelling.gold_counts import assisted_gold
from annotations.people.rights import Member
from annotations.runs.finished import Run
from webapp.components import address
from webapp.components.runs import scored_runs
from webapp.components.text import counted, notice, quiet
from webapp.navigation import empty_state
from webapp.views.analyse.examples import LISTED, OPENED, Source

# What the address says about one set of results, and so must forget when the set changes.
OF_THE_RESULTS = ("group", "within", "slice", "threshold", OPENED, *LISTED)
OF_THE_RUN = ("split", "labels", "sample", "singletons", *OF_THE_RESULTS)

# An analysis holds its documents in memory, and takes some milliseconds for each.
_ALWAYS_WHOLE = 500
_SAMPLES = (150, 500, 2000, 10_000)
_SPLITS = {"dev": "Dev", "train": "Train", "test": "Test", EVERY_SPLIT: "All splits"}


def choose_scored_run(member: Member, controls: DeltaGenerator, resets: Collection[str]) -> Run | None:
    """Draws the choice into `controls`, or else says that there is no run."""
    runs = {run.id: run for run in scored_runs(member)}
    if not runs:
        empty_state(
            "There is no run yet. The built-in model is scored here as soon as some documents have gold labels. "
            "You can also train a model, or import another system's predictions.",
            go_to="Train",
        )
        return None
    with controls:
        return runs[address.choose("Run", "run", {key: run.title for key, run in runs.items()}, resets=resets)]


def choose_sources(member: Member, runs: Sequence[Run], controls: DeltaGenerator) -> list[Source]:
    """Draws its choices into `controls`. Empty, with the reason shown, if there is nothing to analyse."""
    by_run = [scored_splits(member, run.id) for run in runs]
    splits = {split: title for split, title in _SPLITS.items() if all(split in scored for scored in by_run)}
    if not all(by_run):
        notice("No dev or test document had gold labels when this run was scored. Label more, and score it again.")
        return []
    if not splits:
        notice("These runs were not scored on the same split.")
        return []
    with controls:
        by_folds = all(run.metrics.get("folds") for run in runs)
        resets = ("labels", "sample", *OF_THE_RESULTS)
        split = address.choose("Split", "split", splits, EVERY_SPLIT if by_folds else None, resets, width=130)
        names, assisted = set(shared_documents(member, runs, split).values()), assisted_gold(member)
        names = _choose_labels(names, assisted.keys())
        most = _choose_sample(len(names))
        singletons = address.choose(
            "Single mentions",
            "singletons",
            {"drop": "Left out", "keep": "Counted"},
            "drop" if any(run.kind for run in runs) else "keep",
            OF_THE_RESULTS,
            help="Whether chains of one mention count, in gold and in the run's answers alike.",
            width=140,
        )
    results = results_of(member, list(runs), split, singletons == "keep", most, names)
    if not results[0].documents:
        notice("These runs have no document in common." if len(runs) > 1 else "This split has no labelled pair.")
        return []
    if most is not None:
        notice("Every figure and export here is of this sample. The Train page has the scores on all documents.")
    if any((run.config or {}).get("split") == "paper" for run in runs):
        quiet(f"Pairs were split at random, so only the run's own {split} pairs count here, and its chains do not.")
    _warn_of_assistance(runs, [assisted[name] for name in names if name in assisted])
    return [Source(member, *both) for both in zip(runs, results, strict=True)]


def _choose_labels(names: set[str], assisted: Collection[str]) -> set[str]:
    """People accept some of a model's mistakes, so labels made with its help are mixed in only on request."""
    groups = {"blind": names.difference(assisted), "assisted": names.intersection(assisted), "both": names}
    if not groups["assisted"] and address.get("labels") is None:
        return names
    titles = {"blind": "Made blind", "assisted": "Made with a model's help", "both": "Both together"}
    options = {key: f"{titles[key]} ({len(group):,})" for key, group in groups.items() if group}
    hint = "Imported labels count as blind. The numbers are of documents."
    return groups[address.choose("Gold labels", "labels", options, None, ("sample", *OF_THE_RESULTS), help=hint)]


def _warn_of_assistance(runs: Sequence[Run], suggesters: Sequence[Collection[str]]) -> None:
    """`suggesters` has, for each assisted document, the models that suggested its labels."""
    suggested = {
        run.id: sum(f"run:{run.id}" in models or (run.is_builtin and "builtin" in models) for models in suggesters)
        for run in runs
    }
    for run_id, documents in suggested.items():
        if documents:
            notice(
                f"Run {run_id} suggested the labels of {counted(documents, 'document')} here. People accept some of a "
                "model's mistakes, so its scores are too high. Judge it on labels that were made blind.",
                "warning",
            )
    if suggesters and not any(suggested.values()):
        quiet("These labels were made with a model's help, which favours runs that resemble that model.")


def _choose_sample(documents: int) -> int | None:
    if documents <= _ALWAYS_WHOLE:
        return None
    titles = {str(size): f"A sample of {size:,} of {documents:,}" for size in _SAMPLES if size < documents}
    titles["all"] = f"All {documents:,} (slow)"
    chosen = address.choose("Documents", "sample", titles, resets=OF_THE_RESULTS)
    return None if chosen == "all" else int(chosen)


def chain_origin(runs: Sequence[Run]) -> str:
    """Says so if any of the runs has chains only by way of its pairs."""
    clustered = ", ".join(str(run.id) for run in runs if run.kind == "pairs")
    return clustered and (
        f"The chains of a pair model (run {clustered}) come from scoring the app's own proposed pairs, and joining "
        "each anaphor to its likeliest accepted mention. What is never proposed, like a reviewer's “I”, is missed."
    )


def has_chains(sources: Sequence[Source]) -> bool:
    """Shows why not, or where the chains come from."""
    if not sources[0].results.with_chains:
        notice("Chains can be analysed only where a run has predicted chains and the documents have gold chains.")
    elif origin := chain_origin([source.run for source in sources]):
        quiet(origin)
    return bool(sources[0].results.with_chains)
